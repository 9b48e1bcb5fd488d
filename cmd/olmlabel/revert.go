package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

func revertCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "revert BUNDLE...",
		Short: "Undo expand",
		Long: `Remove the labels, the stand-ins and the lock file that "expand" added. Your own labels, and
your edits since then, stay.`,
		Example: "  olmlabel revert ./bundle",
		Args:    needBundles,
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print a diff, and write nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		refs := source.Find(args)
		return each(cmd, len(refs), func(i int, out *output) error {
			if refs[i].Err != nil {
				return refs[i].Err
			}
			b, err := bundle.Load(refs[i].Name)
			if err != nil {
				return err
			}
			r, err := b.Revert()
			if err != nil {
				return err
			}
			where := ""
			if dryRun {
				where, out.stdout = nothingWritten, report.Diff(r)
			} else if err := r.Write(); err != nil {
				return err
			}
			out.stderr = report.Warnings(r.Plan) + report.Reverted(r, where)
			return nil
		})
	}
	return cmd
}
