package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/checks"
)

func explainCommand() *cobra.Command {
	names := slices.Sorted(maps.Keys(finding.Checks))
	return &cobra.Command{
		Use:   "explain [CHECK]",
		Short: "List the checks, or explain one",
		Long: `Without an argument, list the checks by family. With a check's name, say what the check finds, why that
matters on each OLM, and how to fix or accept it. Every finding ends in the name of its check.`,
		Example: `  # List the checks
  olmlabel explain
  # Learn what a finding means, and how to fix it
  olmlabel explain selector-changed`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return printOut(cmd, checks.List())
			}
			if check := finding.Checks[args[0]]; check != nil {
				return printOut(cmd, checks.Explain(check))
			}
			fix := `run "olmlabel explain" for the list`
			if finding.Nearest(args[0], names) != "" {
				fix = finding.Suggest(args[0], names)
			}
			return fmt.Errorf("there is no check %q\n  fix: %s", args[0], fix)
		},
	}
}
