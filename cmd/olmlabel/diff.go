package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/report/review"
	"github.com/olmlabel/olmlabel/internal/since"
	"github.com/olmlabel/olmlabel/internal/source"
)

// diffFlags say what to compare, and how to print it.
type diffFlags struct {
	labelFlags
	request diff.Request
	since   string
	format  *choice
}

func diffCommand() *cobra.Command {
	var flags diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a release changes on a cluster",
		Long: `Compare two releases of an operator: what would make the upgrade fail, what deserves a second look, the access
that is gained and lost, and every value that an OLM or a catalog reads. Nothing is written.

With --since, the arguments are bundles or trees, and each new or changed bundle is compared with the release before it.
Settings are found as for "check". It exits with 0 whatever it finds: to fail a build, use "check".
It exits with 2 if it cannot compare, as when OLM v1 refuses the new bundle outright.`,
		Example: `  olmlabel diff docker://example.com/my/bundle:v1 ./bundle
  olmlabel diff --olm v1 -o markdown operators/shop/1.0.0 operators/shop/1.1.0
  olmlabel diff --since origin/main ./bundle`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("since") {
				return needBundles(cmd, args)
			}
			if len(args) != 2 {
				return fmt.Errorf("%s takes two bundles\n  fix: name the earlier release, then the new one", cmd.CommandPath())
			}
			return nil
		},
	}
	flags.register(cmd)
	flags.request.Registry = registryFlags(cmd)
	flags.request.Faults = check.Faults
	cmd.Flags().Bool("portable", false, "also show what would fail on the other OLM")
	cmd.Flags().StringVar(&flags.since, "since", "", "compare the bundles that changed since the git commit `REF`")
	flags.format = choose(cmd, "output", "o", "`format`", review.Formats...)
	showFirst(cmd, "olm")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		flags.request.Portable = given(cmd, "portable")
		flags.request.Inputs, err = flags.read()
		if err := errors.Join(err, notEmpty(cmd, "since")); err != nil {
			return err
		}
		if flags.since != "" {
			return flags.printChanged(args)
		}
		return flags.printPair(args[0], args[1])
	}
	return cmd
}

func (f *diffFlags) printPair(oldArg, newArg string) error {
	was, oldErr := source.FindOne(oldArg)
	now, err := source.FindOne(newArg)
	if err := errors.Join(oldErr, err); err != nil {
		return err
	}
	d, err := f.request.Compare(f.cmd.Context(), was, now)
	if err != nil {
		return err
	}
	text, err := review.Render(d, f.format.value, isVerbose(f.cmd))
	if err != nil {
		return err
	}
	return printOut(f.cmd, text)
}

// printChanged prints the pairs that it could compare, and then fails if it could not compare all.
func (f *diffFlags) printChanged(args []string) error {
	ctx := f.cmd.Context()
	reader := &lineage.Reader{Registry: f.request.Registry, Inputs: f.request.Inputs, CRDs: &crd.Cache{Outlines: true}}
	work, err := since.Open(ctx, f.since, args, reader)
	if err != nil {
		return err
	}
	defer work.Close()
	var diffs []*diff.Diff
	errs := work.Broken
	pairs, alone := work.Pairs()
	for _, pair := range pairs {
		d, err := f.request.Compare(ctx, pair[0], pair[1])
		errs = append(errs, err)
		if err == nil {
			d.Old.Path = work.Shown(d.Old.Path)
			diffs = append(diffs, d)
		}
	}
	for _, p := range work.Unread {
		f.cmd.PrintErrln(string(p.Level())+":", &p)
	}
	for _, ref := range alone {
		f.cmd.PrintErrln(finding.Printable(finding.OneLine(ref.Name)) + ": there is no earlier release to compare it with")
	}
	f.cmd.PrintErrln(finding.Printable(finding.OneLine(work.Scope())))
	text, err := review.RenderAll(diffs, f.format.value, isVerbose(f.cmd))
	return errors.Join(append(errs, err, printOut(f.cmd, text))...)
}
