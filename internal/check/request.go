package check

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Request holds what the flags of check and diff say.
type Request struct {
	Registry *image.Client
	Inputs   config.Inputs
	// Require lists the keys that every object must have, besides those of the config file.
	Require []string
	// Previous names what clusters run: bundles, trees, catalogs, or git:REF.
	Previous []string
	// Since is a git ref. Only findings that are new since then are reported.
	Since string
	// Portable says whether the bundle is for a public catalog. If it is nil, the config file says.
	Portable *bool
	// Packages makes the argument a catalog, and has the bundles checked that new installs of these would get.
	Packages []string
	// Bundles and Pull say where the contents of a catalog's bundles come from. See history.Reader.
	Bundles string
	Pull    bool
	// Cluster is nil unless the API server is to be asked too.
	Cluster *history.Cluster
	// Progress may be nil.
	Progress io.Writer
}

// Run checks what the arguments name. With an error, the result does not count.
func (r *Request) Run(ctx context.Context, args []string) (result finding.Result, err error) {
	err = r.withStates(ctx, args, func(now, before *history.State) error {
		if before == nil && (r.Bundles != "" || r.Pull) && !now.NeedsContents() {
			return finding.Errorf(finding.Pos{File: args[0]}, "leave out --bundles and --pull, or give a catalog",
				"--bundles and --pull are for a catalog, and this argument is not a catalog")
		}
		result = Run(now, before)
		return nil
	})
	return result, err
}

func (r *Request) withStates(
	ctx context.Context, args []string, use func(now, before *history.State) error,
) (err error) {
	if err := r.validate(args); err != nil {
		return err
	}
	in := r.Inputs
	in.Checks.Portable = r.Portable
	for _, key := range r.Require {
		in.Checks.Require = append(in.Checks.Require, strict.Text{Value: key})
	}
	reader := &history.Reader{
		Registry: r.Registry,
		Bundles:  r.Bundles,
		Pull:     r.Pull,
		Packages: r.Packages,
		Previous: r.Previous,
		Cluster:  r.Cluster,
		Progress: r.Progress,
	}
	var now, before *history.State
	if r.Since == "" {
		now, err = reader.Open(ctx, in, args)
	} else {
		now, before, err = reader.OpenSince(ctx, in, args, r.Since)
	}
	if err == nil {
		err = use(now, before)
	}
	return cmp.Or(reader.Close(), err) // an object that git lacks is the cause of whatever else has failed
}

func (r *Request) validate(args []string) error {
	var errs []error
	for _, key := range r.Require {
		errs = append(errs, label.CheckKey(finding.Pos{File: "--require"}, key))
	}
	if len(r.Packages) > 0 && len(args) > 1 {
		errs = append(errs,
			finding.Errorf(finding.Pos{File: "--package"}, "give one catalog's folder", "there are %d arguments", len(args)))
	}
	if r.Since != "" && len(r.Packages) > 0 {
		errs = append(errs, finding.Errorf(finding.Pos{File: "--since"},
			"leave out --package: git tells what has changed", "cannot be combined with --package"))
	}
	return errors.Join(errs...)
}
