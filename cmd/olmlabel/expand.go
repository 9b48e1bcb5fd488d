package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
)

func expandCommand() *cobra.Command {
	var flags labelFlags
	var to destination
	cmd := &cobra.Command{
		Use:   "expand BUNDLE...",
		Short: "Rewrite a bundle so that OLM installs it with your labels",
		Long: `Add your labels to the bundle's manifests. For each role, binding, account and Service that OLM would
generate, add a labelled manifest of the same name, which OLM installs in its place: a stand-in.

Most stand-ins hold the install namespace, so choose --namespace, --any-namespace or --edit-only.
Each run first undoes the last one. Run it after every step that changes the CSV's name or rules.
It also settles the conflicts that a merge has left in what it wrote.

A run with the settings of the last one prints one line, and --verbose the whole summary.`,
		Example: `  # Put the labels of olmlabel.yaml into the bundle
  olmlabel expand ./bundle
  # Push a labelled image, and leave the folder alone
  olmlabel expand --edit-only --label example.com/team=payments --push example.com/my/bundle:v1 ./bundle`,
		Args: needBundles,
	}
	flags.register(cmd)
	to.register(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		in, err := flags.read()
		if err != nil {
			return err
		}
		return to.rewrite(args,
			func(s *source.Source) (*rewrite.Result, error) { return s.Expand(in, source.Afresh) }, report.Summary)
	}
	return cmd
}
