package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

// checkFlags decide what check looks for.
type checkFlags struct {
	labelFlags
	packages packageFlag
	request  check.Request
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.labelFlags.register(cmd)
	f.request.Registry = registryFlags(cmd)
	f.packages.register(cmd, f.request.Registry)
	cmd.Flags().StringSliceVar(&f.request.Require, "require", nil,
		"every object that the bundle can label must have `KEY`; repeatable")
	cmd.Flags().StringVar(&f.request.Previous, "previous", "", "check the upgrade from the release before, `BUNDLE`")
	cmd.Flags().Bool("portable", false,
		"the bundle is for a public catalog, and must be right in any namespace and on any OLM")
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	report := reportFlags{countsUpgrades: true}
	cmd := &cobra.Command{
		Use:   "check BUNDLE...",
		Short: "Validate bundles in CI",
		Long: `Check that a bundle is expanded and up to date, that its stand-ins are what OLM would generate, and
that it would install and upgrade. Nothing is written.

The upgrade is checked from --previous, and from the earlier releases in the same tree or catalog.

It takes its inputs from the config file, and what that leaves open from the lock file.
It exits with 0 if all is fine, 1 if it found errors, and 2 if it could not run.`,
		Example: `  olmlabel check ./bundle
  olmlabel check --require example.com/team --previous docker://example.com/my/bundle:v1 ./bundle
  olmlabel check --strict -o sarif operators/... > olmlabel.sarif`,
		Args: needBundles,
	}
	flags.register(cmd)
	report.register(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		bundles, err := flags.run(args)
		if err != nil && report.format.value == "text" {
			return err
		}
		return report.print(bundles)
	}
	return cmd
}

// run also returns its error as a finding, for the reader of a report.
func (f *checkFlags) run(args []string) (bundles []findings.Bundle, err error) {
	f.request.Portable = given(f.cmd, "portable")
	f.request.Inputs, err = f.read()
	err = errors.Join(err, notEmpty(f.cmd, "previous"), f.request.Prepare(f.cmd.Context()))
	if err != nil {
		return []findings.Bundle{findings.Failed(args[0], err)}, err
	}
	return f.request.Run(f.cmd.Context(), f.packages.find(args, f.request.Inputs), progress(f.cmd)), nil
}
