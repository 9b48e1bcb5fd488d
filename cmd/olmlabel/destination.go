package main

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

const (
	nothingWritten = " (dry run: nothing written)"
	ownTags        = "use {{.Name}}, or {{.Package}} and {{.Version}}"
)

// destination holds the flags that say where a changed bundle goes.
type destination struct {
	cmd             *cobra.Command
	client          *image.Client
	outputDir, push string
	dryRun          bool
	// taken maps each tag to the bundle that was pushed to it.
	taken sync.Map
}

func (d *destination) register(cmd *cobra.Command) {
	d.cmd, d.client = cmd, registryFlags(cmd)
	cmd.Flags().StringVar(&d.outputDir, "output-dir", "", "write the result to `DIR`, and leave the original alone")
	cmd.Flags().StringVar(&d.push, "push", "", "push the result as an image to `REF`, or oci:DIR[:TAG], and print its digest; may use {{.Package}}, {{.Name}} and {{.Version}}")
	cmd.Flags().BoolVar(&d.dryRun, "dry-run", false, "print a diff, and write nothing")
}

func (d *destination) target(release label.Release) (image.Location, error) {
	ref, err := release.Expand(diag.Pos{File: "--push"}, d.push)
	if err != nil {
		return "", err
	}
	return image.Location(ref), d.client.CheckTarget(image.Location(ref))
}

// rewrite changes each bundle, and delivers the result. describe says what was done, given where it went.
func (d *destination) rewrite(args []string, change func(*bundle.Bundle) (r *bundle.Result, describe func(where string) string, err error)) error {
	refs := source.Find(args)
	errs := []error{notEmpty(d.cmd, "output-dir", "push")}
	if d.push != "" {
		_, err := d.target(label.AnyRelease)
		errs = append(errs, err)
		if len(refs) > 1 && !strings.Contains(d.push, "{{") {
			errs = append(errs, diag.Errorf(diag.Pos{File: "--push"}, ownTags, "%d bundles would get the same tag", len(refs)))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	below := source.Below(refs)
	return each(d.cmd, len(refs), func(i int, out *output) error {
		if refs[i].IsImage && d.push == "" && d.outputDir == "" && !d.dryRun {
			return diag.Errorf(diag.Pos{File: refs[i].Name}, "say where the result should go, with --push or --output-dir", "an image cannot be changed in place")
		}
		src, b, err := load(d.cmd, d.client, refs[i])
		if err != nil {
			return err
		}
		r, describe, err := change(b)
		if err != nil {
			return err
		}
		where, err := d.deliver(src, r, below[i], out)
		if err == nil {
			out.stderr = report.Warnings(r.Plan) + describe(where)
		}
		return err
	})
}

func (d *destination) deliver(src *source.Source, r *bundle.Result, below string, out *output) (where string, err error) {
	switch {
	case d.dryRun:
		out.stdout = report.Diff(src.Name, r.Changes())
		return nothingWritten, nil
	case d.outputDir == "" && d.push == "":
		return "", r.Write()
	}
	if d.push != "" {
		target, err := d.target(label.Release{Package: r.Plan.Package, Name: r.Plan.CSV, Version: r.Plan.Version})
		if err != nil {
			return "", err
		}
		if other, taken := d.taken.LoadOrStore(target, src.Name); taken {
			return "", diag.Errorf(diag.Pos{File: src.Name}, ownTags, "not pushed: %s would get the same tag, %s", other, target)
		}
		built, err := src.Build(r)
		if err != nil {
			return "", err
		}
		pushed, err := d.client.Push(d.cmd.Context(), target, built)
		if err != nil {
			return "", err
		}
		where, out.stdout = " (pushed to "+string(target)+")", pushed+"\n"
	}
	if d.outputDir != "" {
		dir := filepath.Join(d.outputDir, below)
		where, err = where+" (written to "+dir+")", r.WriteCopy(dir)
	}
	return where, err
}
