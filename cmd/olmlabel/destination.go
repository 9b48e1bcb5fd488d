package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
)

const nothingWritten = " (dry run: nothing written)"

// destination holds the flags that say where a changed bundle goes.
type destination struct {
	source.Destination
	cmd    *cobra.Command
	dryRun bool
}

func (d *destination) register(cmd *cobra.Command) {
	d.cmd = cmd
	d.Client = registryFlags(cmd)
	cmd.Flags().StringVar(&d.OutputDir, "output-dir", "", "write the result to `DIR`, and leave the original alone")
	cmd.Flags().StringVar(&d.Push, "push", "",
		"push the result as an image to `REF`, or oci:DIR[:TAG], and print its digest; "+
			"may use {{.Package}}, {{.Name}} and {{.Version}}")
	cmd.Flags().BoolVar(&d.dryRun, "dry-run", false, "print a diff, and write nothing")
}

// rewrite changes each bundle, and delivers the result. describe says what was done, given where it went.
func (d *destination) rewrite(
	args []string,
	change func(*source.Source) (*rewrite.Result, error),
	describe func(*rewrite.Result, report.Where) string,
) error {
	refs := source.FindOutside(args, d.OutputDir)
	if err := errors.Join(notEmpty(d.cmd, "output-dir", "push"), d.Validate(len(refs))); err != nil {
		return err
	}
	below := source.Below(refs)
	return each(d.cmd, len(refs), func(i int, out *result) error {
		defer func() { out.stderr = warningText(d.cmd, refs[i].PassedOver) + out.stderr }()
		if why := refs[i].WhyNotInPlace(); why != "" && d.InPlace() && !d.dryRun {
			return finding.Errorf(finding.Pos{File: refs[i].Name}, "say where the result should go, with --push or --output-dir",
				"%s", why)
		}
		src, err := refs[i].Load(d.cmd.Context(), d.Client)
		if err != nil {
			return err
		}
		r, err := change(src)
		if err != nil {
			return err
		}
		d.announce(r.Unrestored())
		where, err := d.deliver(src, r, below[i], out)
		if err != nil {
			return err
		}
		went := report.Where{Text: where, IsCopy: !d.InPlace()}
		if r.IsRoutine() && !isVerbose(d.cmd) {
			out.stderr = report.Routine(r, went)
		} else {
			out.stderr = warningText(d.cmd, r.Plan.EnabledWarnings()) + describe(r, went)
		}
		return nil
	})
}

// announce prints warnings at once and in full, since the run may be killed after it has dropped what they name.
func (d *destination) announce(warnings []finding.Problem) {
	stderrLock.Lock()
	defer stderrLock.Unlock()
	d.cmd.PrintErr(finding.Printable(report.AllWarnings(warnings)))
}

func (d *destination) deliver(
	src *source.Source, r *rewrite.Result, below string, out *result,
) (where string, err error) {
	if d.dryRun {
		out.stdout = report.Diff(src.Tree.Name, r.Changes())
		return nothingWritten, nil
	}
	went, err := d.Deliver(d.cmd.Context(), src, r, below)
	if went.Tag != "" {
		where = " (pushed to " + went.Tag + ")"
		out.stdout = went.Digest + "\n"
	}
	if went.Dir != "" {
		where += " (written to " + went.Dir + ")"
		if src.Tree.SharesFolder() {
			where += " (only the bundle's own files)"
		}
	}
	return where, err
}
