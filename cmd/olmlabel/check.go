package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/batch"
	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/source"
)

// checkFlags decide what check looks for.
type checkFlags struct {
	labelFlags
	client   *image.Client
	require  []string
	previous string
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.labelFlags.register(cmd)
	f.client = registryFlags(cmd)
	cmd.Flags().StringSliceVar(&f.require, "require", nil, "every object that the bundle can label must have `KEY`; repeatable")
	cmd.Flags().StringVar(&f.previous, "previous", "", "compare the Deployments' selectors with those of the release before, `BUNDLE`")
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	var report reportFlags
	cmd := &cobra.Command{
		Use:   "check BUNDLE...",
		Short: "Validate bundles in CI",
		Long: `Check that a bundle is expanded and up to date, that its stand-ins are what OLM would generate, and
that it would install and upgrade. Nothing is written.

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
	settings, err := f.settings()
	if err != nil {
		return []findings.Bundle{{Path: args[0], Findings: findings.FromError(findings.CannotRun, args[0], err)}}, err
	}
	refs := source.Find(args)
	batch.Run(len(refs), progress(f.cmd), func(i int) findings.Bundle {
		files, err := f.files(refs[i])
		if err != nil {
			return findings.Bundle{Path: refs[i].Name, Findings: findings.FromError(findings.CannotRun, refs[i].Name, err)}
		}
		return findings.Bundle{Path: refs[i].Name, Findings: enabled(f.check, check.Run(files, settings))}
	}, func(b findings.Bundle) { bundles = append(bundles, b) })
	return bundles, nil
}

func (f *checkFlags) files(ref source.Ref) (*source.Files, error) {
	src, err := ref.Open(f.cmd.Context(), f.client)
	if err != nil {
		return nil, err
	}
	return src.Files()
}

func (f *checkFlags) settings() (s check.Settings, err error) {
	errs := []error{f.read(), notEmpty(f.cmd, "previous")}
	s = check.Settings{Options: f.over, Require: f.require, Configured: f.config != nil}
	for _, key := range f.require {
		errs = append(errs, label.CheckKey(diag.Pos{File: "--require"}, key))
	}
	for _, key := range f.check.Require {
		s.Require = append(s.Require, key.Value)
	}
	if f.previous != "" {
		if refs := source.Find([]string{f.previous}); len(refs) > 1 {
			err = diag.Errorf(diag.Pos{File: "--previous"}, "name one of them", "%s holds %d bundles", f.previous, len(refs))
		} else {
			s.Previous, err = f.files(refs[0])
		}
	}
	return s, errors.Join(append(errs, err)...)
}
