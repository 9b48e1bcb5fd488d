package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/report"
)

func catalogCommand() *cobra.Command {
	var flags labelFlags
	var packages []string
	cmd := &cobra.Command{
		Use:   "catalog DIR --package NAME --push-to REPO",
		Short: "Relabel the bundle images of a file-based catalog",
		Long: `Pull, expand and push each bundle image of the chosen packages, then point the catalog's entries at the
new images. The catalog changes only after every push has succeeded.

The config file can give each package its own namespace and labels. The signatures of the original
images do not carry over.`,
		Example: `  olmlabel catalog ./catalog --package shop --namespace shop-system --label a=b --push-to example.com/my/bundles
  olmlabel catalog ./catalog --push-to 'example.com/my/{{.Package}}-bundle' --dry-run`,
		Args: needOne("the catalog's folder"),
	}
	flags.register(cmd)
	relabeler := fbc.Relabeler{Client: registryFlags(cmd)}
	cmd.Flags().StringSliceVar(&packages, "package", nil, "relabel the bundles of the package `NAME`; repeatable (default: the config file's packages)")
	cmd.Flags().StringVar(&relabeler.Repository, "push-to", "", "push the new images to `REPO`; may use {{.Package}}")
	cmd.Flags().BoolVar(&relabeler.DryRun, "dry-run", false, "print the catalog's diff; push and write nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		relabeler.Inputs, err = in, errors.Join(err, relabeler.Validate())
		if len(packages) == 0 {
			packages = in.Packages()
		}
		if err == nil && len(packages) == 0 {
			err = diag.Errorf(diag.Pos{File: "--package"}, "name one, or list packages in the config file", "no package is chosen")
		}
		if err != nil {
			return err
		}
		catalog, err := fbc.Open(cmd.Context(), args[0], packages)
		if err != nil {
			return err
		}
		err = each(cmd, len(catalog.Entries), func(i int, out *output) error {
			e := catalog.Entries[i]
			r, pushed, err := relabeler.Relabel(cmd.Context(), e)
			if err != nil {
				return fmt.Errorf("%s: %w", e.Name, err)
			}
			out.stderr = report.Warnings(r.Plan.AllWarnings()) + report.Outcome(e.Name+": "+pushed, r)
			return nil
		})
		changes, where := catalog.Changes(), ""
		switch {
		case err != nil:
			cmd.PrintErrln(args[0] + ": left as it was")
			return err
		case relabeler.DryRun:
			where, err = nothingWritten, printOut(cmd, report.Diff(args[0], changes))
		default:
			err = catalog.Write()
		}
		if err == nil {
			cmd.PrintErrf("%s: %s%s\n", args[0], report.FileCounts(changes), where)
		}
		return err
	}
	return cmd
}
