package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
)

func revertCommand() *cobra.Command {
	var to destination
	cmd := &cobra.Command{
		Use:   "revert BUNDLE...",
		Short: "Undo expand",
		Long: `Remove the labels, the stand-ins and the lock file that "expand" added. Your own labels, and
your edits since then, stay.`,
		Example: `  # Make the bundle plain again
  olmlabel revert ./bundle
  # See first what would go
  olmlabel revert --dry-run ./bundle`,
		Args: needBundles,
	}
	to.register(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return to.rewrite(args, func(s *source.Source) (*rewrite.Result, error) { return s.Revert() }, report.Reverted)
	}
	return cmd
}
