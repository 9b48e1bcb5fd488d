package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
)

// validatorOrHelp handles a call without a command. operator-sdk runs an external validator with the bundle's
// folder as its only argument, and reads the result only if it exits with 0.
func validatorOrHelp(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return root.Help()
	}
	if info, err := os.Stat(args[0]); err != nil || !info.IsDir() || len(args) > 1 {
		var names []string
		for _, cmd := range root.Commands() {
			names = append(names, cmd.Name())
		}
		return fmt.Errorf("unknown command %q\n  fix: %s", args[0], diag.Suggest(args[0], names))
	}
	var flags checkFlags
	defaults := &cobra.Command{}
	defaults.SetContext(root.Context())
	flags.register(defaults)
	bundles, err := flags.run(args)
	if err != nil {
		bundles = []findings.Bundle{{Path: args[0], Findings: findings.FromError(findings.CannotRun, args[0], err)}}
	}
	text, err := findings.Validator(findings.Report{Bundles: bundles})
	if err != nil {
		return err
	}
	return printOut(root, text)
}
