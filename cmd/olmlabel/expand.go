package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/report"
)

func expandCommand() *cobra.Command {
	var flags labelFlags
	var outputDir string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "expand BUNDLE...",
		Short: "Rewrite a bundle so that OLM installs it with your labels",
		Long: `Add the labels from the CSV and from --label to the bundle's manifests, and ship labelled
stand-ins for the roles, bindings, accounts and Services that OLM would generate.

Most stand-ins hold the install namespace, so choose --namespace, --any-namespace or --edit-only.
Each run first undoes the last one. Run it after every step that changes the CSV's name or rules.`,
		Example: "  olmlabel expand --namespace my-ns --label example.com/team=payments ./bundle",
		Args:    needBundles,
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&outputDir, "output-dir", "", "write the expanded bundle to `DIR`, and leave the original alone")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print a diff, and write nothing")

	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		opts, err := flags.options(cmd)
		if err := errors.Join(err, notEmpty(cmd, "output-dir")); err != nil {
			return err
		}
		var all []*bundle.Expansion
		err = eachBundle(dirs, func(_ string, b *bundle.Bundle) error {
			x, err := b.Expand(opts)
			all = append(all, x)
			return err
		})
		if err != nil {
			return err
		}

		where := ""
		switch {
		case dryRun:
			where = " (dry run: nothing written)"
			for _, x := range all {
				if err == nil {
					_, err = io.WriteString(cmd.OutOrStdout(), report.Diff(x))
				}
			}
		case outputDir != "":
			where = " (written to " + outputDir + ")"
			err = bundle.WriteTo(outputDir, all...)
		default:
			err = bundle.Write(all...)
		}
		if err != nil {
			return err
		}
		for _, x := range all {
			cmd.PrintErr(report.Warnings(x.Plan), report.Summary(x, opts, where))
		}
		return nil
	}
	return cmd
}
