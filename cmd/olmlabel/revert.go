package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/report"
)

func revertCommand() *cobra.Command {
	var to destination
	cmd := &cobra.Command{
		Use:   "revert BUNDLE...",
		Short: "Undo expand",
		Long: `Remove the labels, the stand-ins and the lock file that "expand" added. Your own labels, and
your edits since then, stay.`,
		Example: "  olmlabel revert ./bundle",
		Args:    needBundles,
	}
	to.register(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return to.rewrite(args, func(b *bundle.Bundle) (*bundle.Result, func(string) string, error) {
			r, err := b.Revert()
			return r, func(where string) string { return report.Reverted(r, where) }, err
		})
	}
	return cmd
}
