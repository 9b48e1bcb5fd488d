package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/report"
)

func diffCommand() *cobra.Command {
	var flags labelFlags
	var request check.Request
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a release changes on a cluster",
		Long: `Compare two releases of an operator: what would make the upgrade fail, the access that is gained and lost,
and the changes to APIs, webhooks, install modes, objects and labels. Nothing is written.

It takes its inputs as "check" does. It exits with 0 whatever it finds: to fail a build, use "check --previous".`,
		Example: `  olmlabel diff docker://example.com/my/bundle:v1 ./bundle
  olmlabel diff --olm v1 -o markdown operators/shop/1.0.0 operators/shop/1.1.0`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("%s takes two bundles\n  fix: name the earlier release, then the new one", cmd.CommandPath())
			}
			return nil
		},
	}
	flags.register(cmd)
	request.Registry = registryFlags(cmd)
	cmd.Flags().Bool("portable", false, "the bundle is for a public catalog, so every OLM counts")
	format := choose(cmd, "output", "o", "`format`", report.ReleaseFormats...)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		request.Portable = given(cmd, "portable")
		request.Inputs, err = flags.read()
		if err != nil {
			return err
		}
		diff, err := request.Compare(cmd.Context(), args[0], args[1])
		if err != nil {
			return err
		}
		text, err := report.Release(diff, format.value)
		if err != nil {
			return err
		}
		return printOut(cmd, text)
	}
	return cmd
}
