package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/catalog/relabel"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// catalogRun holds the flags of catalog.
type catalogRun struct {
	labelFlags
	choice    relabel.Choice
	relabeler relabel.Relabeler
	check     bool
}

func catalogCommand() *cobra.Command {
	var run catalogRun
	cmd := &cobra.Command{
		Use:   "catalog CATALOG --package NAME --push-to REPO",
		Short: "Relabel the bundle images of a file-based catalog or a catalog template",
		Long: `Pull, expand and push each chosen bundle image, then point the catalog at the new images. The catalog
changes only after every push has succeeded. CATALOG is a folder or a file, rendered or a basic or semver template.

The config file can give each package its own namespace and labels. The signatures of the original
images do not carry over.`,
		Example: `  # Label a package's bundles, and point the catalog at the new images
  olmlabel catalog ./catalog --package shop --edit-only --label a=b --push-to example.com/my/bundles
  # Point it at the original images again
  olmlabel catalog ./catalog --package shop --revert`,
		Args: needOne("the catalog's folder or file"),
		RunE: func(_ *cobra.Command, args []string) error { return run.run(args[0]) },
	}
	run.register(cmd)
	run.relabeler.Client = registryFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&run.choice.Packages, "package", nil,
		"take the bundles of the package `NAME`; repeatable (default: the config file's packages, or a template's)")
	flags.StringSliceVar(&run.choice.Channels, "channel", nil, "take only the bundles of the channel `NAME`; repeatable")
	flags.StringVar(&run.choice.Versions, "versions", "", "take only the versions in `RANGE`, such as '>=1.2.0 <2.0.0'")
	flags.BoolVar(&run.choice.HeadsOnly, "heads", false, "take only the head of each channel")
	flags.StringVar(&run.relabeler.Repository, "push-to", "", "push the new images to `REPO`; may use {{.Package}}")
	flags.BoolVar(&run.relabeler.Revert, "revert", false, "point the catalog at the original images again")
	flags.BoolVar(&run.relabeler.DryRun, "dry-run", false, "print the catalog's diff; push and write nothing")
	flags.BoolVar(&run.check, "check", false, "as --dry-run, and exit with 1 if anything would change")
	return cmd
}

func (r *catalogRun) run(name string) (err error) {
	r.relabeler.Inputs, err = r.read()
	err = errors.Join(err, notEmpty(r.cmd, "versions"), r.relabeler.Validate())
	if err != nil {
		return err
	}
	r.relabeler.DryRun = r.relabeler.DryRun || r.check
	if len(r.choice.Packages) == 0 {
		r.choice.Packages = r.relabeler.Inputs.Packages()
	}
	catalog, err := relabel.Choose(r.cmd.Context(), r.relabeler.Client, name, r.choice)
	if err != nil {
		return err
	}
	totals, err := r.relabelAll(catalog.Entries)
	if err != nil {
		r.cmd.PrintErr(finding.Printable(totals.Summary(name + ": left as it was")))
		return err
	}
	changes, err := catalog.Changes()
	if err != nil {
		return err
	}
	where := ""
	if r.relabeler.DryRun {
		where = nothingWritten
		err = printOut(r.cmd, report.Diff(catalog.Dir, changes))
	} else {
		err = catalog.Write(changes)
	}
	if err != nil {
		return err
	}
	r.cmd.PrintErr(finding.Printable(totals.Summary(name + ": " + report.FileCounts(changes) + where)))
	if r.check && len(changes) > 0 {
		return exitCode(exitFindings)
	}
	return nil
}

// relabelAll works on all entries, even if some fail. Of those that a dead registry stops, it tells only the number.
func (r *catalogRun) relabelAll(entries []*relabel.Entry) (totals report.Totals, _ error) {
	type outcome struct {
		relabel.Done
		err error
	}
	var errs []error
	untried := 0
	batch.Run(len(entries), progress(r.cmd), func(i int) (out outcome) {
		out.Done, out.err = r.relabeler.Run(r.cmd.Context(), entries[i])
		if out.err != nil {
			out.err = fmt.Errorf("%s: %w", entries[i].Name, out.err)
		}
		return out
	}, func(out outcome) {
		switch {
		case out.err == nil:
			totals.Add(string(out.Fate), out.Result, out.Warnings)
		case errors.Is(out.err, image.ErrDown) && len(errs) > 0:
			untried++
		default:
			errs = append(errs, out.err)
		}
	})
	if len(errs) > 0 && len(entries) > 1 {
		errs = append(errs, fmt.Errorf("%d of %d bundles failed", len(errs)+untried, len(entries)))
	}
	if untried > 0 {
		errs = append(errs, fmt.Errorf("%d of them were not tried, because their registry was down", untried))
	}
	return totals, errors.Join(errs...)
}
