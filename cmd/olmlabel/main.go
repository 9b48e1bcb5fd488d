// Command olmlabel puts labels on the objects that OLM installs from a bundle.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/interrupt"
)

// exitCode is an error that has been reported already.
type exitCode int

const (
	// exitFindings means that a check found errors.
	exitFindings = 1
	// exitFailed means that the command could not do its job.
	exitFailed = 2
)

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// The heap is mostly short-lived, and small enough for Go's default to collect it very often.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(700 << 20)
	}
}

func main() {
	tuneCollector()
	interrupt.Watch()
	root := rootCommand()
	err := root.Execute()
	interrupt.Postpone() // after a signal, the command may have failed only because of that signal
	if code, reported := errors.AsType[exitCode](err); reported {
		os.Exit(int(code))
	} else if err != nil {
		root.PrintErrln("error:", finding.Printable(err.Error()))
		os.Exit(exitFailed)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "olmlabel",
		Short: "Put your labels on the objects that OLM installs, and learn of broken upgrades before they ship",
		Long:  `A BUNDLE is a folder, a tree (operators/...), an image (docker://REF) or an OCI layout (oci:DIR[:TAG]).`,
		Example: `  # Label your operator's bundle, and check that it installs
  olmlabel init ./bundle && olmlabel expand ./bundle && olmlabel check ./bundle
  # Label every operator on your cluster
  olmlabel policy --all --label example.com/cost-centre=4711 | kubectl apply -f -`,
		Version:       version(),
		Args:          cobra.ArbitraryArgs,
		RunE:          validatorOrHelp,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		initCommand(), expandCommand(), revertCommand(), planCommand(), checkCommand(), diffCommand(), graphCommand(),
		renderCommand(), catalogCommand(), policyCommand(), verifyCommand(), explainCommand(), versionCommand(),
	)
	root.PersistentFlags().Bool("verbose", false, "print every finding and change, and not only a few of each sort")
	addCompletion(root)
	root.SetUsageFunc(func(cmd *cobra.Command) error { return printHelp(cmd, cmd.OutOrStderr()) })
	// Cobra takes no error.
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { _ = printHelp(cmd, cmd.OutOrStdout()) })
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n  fix: see \"%s --help\"", err, cmd.CommandPath())
	})
	return root
}
