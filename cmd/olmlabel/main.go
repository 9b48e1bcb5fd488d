// Command olmlabel puts an operator author's labels on everything that OLM installs from a bundle.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// exitFailed means that the command could not do its job. 1 is kept for checks that find errors.
const exitFailed = 2

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "olmlabel",
		Short:         "Put your labels on everything that OLM installs from a bundle",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(expandCommand(), planCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n  fix: see \"%s --help\"", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		root.PrintErrln("error:", err)
		return exitFailed
	}
	return 0
}
