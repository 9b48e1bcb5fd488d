package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/report/review"
)

// diffFlags say what to compare, and how to print it.
type diffFlags struct {
	labelFlags
	request check.Request
	format  *choice
}

func diffCommand() *cobra.Command {
	var flags diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a release changes on a cluster",
		Long: `Compare two releases of an operator: what would make the upgrade fail, what deserves a second look, the access
that is gained and lost, and every value that an OLM or a catalog reads. Nothing is written.

OLD is a bundle, a tree, a catalog, or git:REF for the same path at a commit or a tag.
With --since, the arguments are bundles or trees, and each new or changed bundle is compared with the release before it.
Settings are found as for "check". It exits with 0 whatever it finds: to fail a build, use "check".
It exits with 2 if it cannot compare, as when OLM v1 refuses the new bundle outright.`,
		Example: `  # Review what has changed since the last tag
  olmlabel diff 'git:v*' ./bundle
  # Write the same for a pull request
  olmlabel diff -o markdown --since origin/main operators`,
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
	cmd.Flags().StringVar(&flags.request.Bundles, "bundles", "",
		"if OLD is a catalog, take its bundles from the tree `DIR`")
	cmd.Flags().Bool("portable", false, "also show what would fail on the other OLM")
	cmd.Flags().StringVar(&flags.request.Since, "since", "", "compare the bundles that changed since the git commit `REF`")
	flags.format = choose(cmd, "output", "o", "`format`", review.Formats...)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		flags.request.Portable = given(cmd, "portable")
		flags.request.Inputs, err = flags.read()
		if err := errors.Join(err, notEmpty(cmd, "since", "bundles")); err != nil {
			return err
		}
		if flags.request.Since != "" {
			return flags.printChanged(args)
		}
		return flags.printPair(args[0], args[1])
	}
	return cmd
}

func (f *diffFlags) printPair(oldArg, newArg string) error {
	f.request.Previous = []string{oldArg}
	f.request.Pull = true // there is nothing to show without the files
	reviews, err := f.request.Review(f.cmd.Context(), []string{newArg})
	finding.Each(err, func(p *finding.Problem) {
		if p.Pos.File == "--previous" {
			p.Pos.File = "OLD"
		}
	})
	f.tellOfAlone(reviews)
	if err != nil || len(reviews.All) == 0 {
		return err
	}
	text, err := review.Render(reviews.All[0], f.format.value, isVerbose(f.cmd))
	if err != nil {
		return err
	}
	return printOut(f.cmd, text)
}

// printChanged prints the pairs that it could compare, and then fails if it could not compare all.
func (f *diffFlags) printChanged(args []string) error {
	reviews, reviewErr := f.request.Review(f.cmd.Context(), args)
	if reviews.Since == "" {
		return reviewErr
	}
	f.tellOfAlone(reviews)
	reviews.Scope = finding.Count(len(reviews.All), "changed bundle") + " compared"
	f.cmd.PrintErrln(finding.Printable(finding.OneLine(findings.Report{Result: reviews.Result}.ScopeText())))
	text, err := review.RenderAll(reviews.All, f.format.value, isVerbose(f.cmd))
	return errors.Join(reviewErr, err, printOut(f.cmd, text))
}

func (f *diffFlags) tellOfAlone(reviews check.Reviews) {
	for _, e := range reviews.Alone {
		for _, p := range e.Findings {
			if p.Check.Family == finding.OfUpgrade {
				f.cmd.PrintErrln(string(p.Level())+":", &p)
			}
		}
		f.cmd.PrintErrln(finding.Printable(finding.OneLine(e.Path)) + ": there is no earlier release to compare it with")
	}
}
