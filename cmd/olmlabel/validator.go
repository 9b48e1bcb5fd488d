package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

// validatorOrHelp handles a call without a command. operator-sdk runs an external validator with the bundle's
// folder as its only argument, and reads the result only if it exits with 0.
func validatorOrHelp(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return root.Help()
	}
	if _, err := os.Stat(args[0]); len(args) > 1 || (err != nil && filepath.Base(args[0]) == args[0]) {
		var names []string
		for _, cmd := range root.Commands() {
			names = append(names, cmd.Name())
		}
		return fmt.Errorf("unknown command %q\n  fix: %s", args[0], finding.Suggest(args[0], names))
	}
	var flags checkFlags
	defaults := &cobra.Command{}
	defaults.SetContext(root.Context())
	flags.register(defaults)
	report, _ := flags.run(args) // the error is among the findings
	text, err := findings.Validator(findings.Report{Result: report})
	if err != nil {
		return err
	}
	return printOut(root, text)
}
