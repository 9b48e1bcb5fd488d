package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/catalog/relabel"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

func renderCommand() *cobra.Command {
	var flags labelFlags
	var template, level string
	var migrate bool
	cmd := &cobra.Command{
		Use:   "render BUNDLE...",
		Short: "Expand in memory, and print file-based catalog entries",
		Long: `Print what "opm render" would print for the expanded bundle. Nothing is written.

Stand-ins reach a cluster only through a bundle image, so name one with --image-ref-template, and
push it with "olmlabel expand --push". Without flags for labels, the config file is used, and what
that leaves open is taken from the bundle's last run.`,
		Example: `  # Add a published bundle to a catalog
  olmlabel render -o yaml docker://example.com/my/bundle:v1 >> catalog/index.yaml
  # Print the entry for a folder, under the image that it will have
  olmlabel render --image-ref-template 'example.com/my/bundle:v{{.Version}}' ./bundle`,
		Args: needBundles,
	}
	flags.register(cmd)
	client := registryFlags(cmd)
	format := choose(cmd, "output", "o", "`format`", "json", "yaml")
	cmd.Flags().StringVar(&template, "image-ref-template", "",
		"name each entry's image by `TEMPLATE`, with {{.Package}}, {{.Name}} and {{.Version}}")
	cmd.Flags().StringVar(&template, "alpha-image-ref-template", "", "the same `TEMPLATE`, as opm spells the flag")
	cmd.Flags().StringVar(&level, "migrate-level", "",
		"run opm's migrations up to `NAME`; bundle-object-to-csv-metadata gives the olm.csv.metadata form")
	cmd.Flags().BoolVar(&migrate, "migrate", false, "run all of opm's migrations")
	cmd.MarkFlagsMutuallyExclusive("migrate", "migrate-level")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if migrate {
			level = "all"
		}
		refs := source.Find(args)
		renderer, err := relabel.NewRenderer(template, level, format.value, len(refs))
		if err != nil {
			return err
		}
		defer renderer.Close()
		in, err := flags.read()
		if err != nil {
			return err
		}
		err = eachSource(cmd, client, refs, func(i int, src *source.Source, out *result) error {
			r, err := src.Expand(in, source.UnlessFlags)
			if err != nil {
				return err
			}
			warnings, err := renderer.Add(i, src, r)
			out.stderr = warningText(cmd, r.Plan.EnabledWarnings()) + report.Outcome(src.Tree.Name+": "+src.CSV.Name, r) +
				warningText(cmd, r.Plan.Settings.Check.Enabled(warnings))
			return err
		})
		if err != nil { // part of a catalog would be taken for all of it
			return err
		}
		return renderer.Write(cmd.OutOrStdout())
	}
	return cmd
}
