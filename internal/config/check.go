package config

import (
	"cmp"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// Check is the config file's check section, which check, diff and verify read.
type Check struct {
	Require  []strict.Text `json:"require"`
	Disable  []strict.Text `json:"disable"`
	Accept   []Accepted    `json:"accept"`
	Portable *bool         `json:"portable"`
}

func (c Check) under(higher Check) Check {
	return Check{
		Require:  slices.Concat(c.Require, higher.Require),
		Disable:  slices.Concat(c.Disable, higher.Disable),
		Accept:   slices.Concat(c.Accept, higher.Accept),
		Portable: cmp.Or(higher.Portable, c.Portable),
	}
}

// Accepted lets one release through a check.
type Accepted struct {
	strict.At
	Check   strict.Text `json:"check"`
	Version string      `json:"version"`
	// Package is empty for that version of every package.
	Package string `json:"package"`
}

// checkNames is written by "make golden". The library links few of the checks, and must still accept every name.
//
//go:embed checknames.txt
var checkNames string

func (c Check) validate() error {
	var errs []error
	for _, key := range c.Require {
		errs = append(errs, label.CheckKey(key.Pos, key.Value))
	}
	known := strings.Fields(checkNames)
	requireKnown := func(pos finding.Pos, name, purpose string) {
		if !slices.Contains(known, name) {
			errs = append(errs, finding.Errorf(pos, finding.Suggest(name, known), "there is no check %q to %s", name, purpose))
		}
	}
	for _, name := range c.Disable {
		requireKnown(name.Pos, name.Value, "switch off")
	}
	for _, a := range c.Accept {
		requireKnown(a.Pos, a.Check.Value, "accept")
		if a.Version == "" {
			errs = append(errs, finding.Errorf(a.Pos, "add the release's spec.version; for all releases, use check.disable",
				"this entry of accept has no version"))
		}
	}
	return errors.Join(errs...)
}

func (c Check) isEmpty() bool {
	return len(c.Require)+len(c.Disable)+len(c.Accept) == 0 && !c.IsPortable(nil)
}

// IsPortable reports whether the bundle is for a public catalog. The flag wins, unless it is nil.
func (c Check) IsPortable(flag *bool) bool { return *cmp.Or(flag, c.Portable, new(false)) }

// IsOn reports whether a check is not disabled.
func (c Check) IsOn(check *finding.Check) bool {
	return check == nil || !slices.ContainsFunc(c.Disable, func(name strict.Text) bool { return name.Value == check.Name })
}

// Enabled returns the findings without those of the disabled checks.
func (c Check) Enabled(found []finding.Problem) []finding.Problem {
	return slices.DeleteFunc(slices.Clone(found), func(f finding.Problem) bool { return !c.IsOn(f.Check) })
}

// Judged drops the findings of disabled checks, and turns the accepted findings into notes.
func (c Check) Judged(found []finding.Problem) (out []finding.Problem) {
	for _, f := range c.Enabled(found) {
		if i := slices.IndexFunc(c.Accept, func(a Accepted) bool { return a.covers(f) }); i >= 0 {
			fix := "none is needed: " + c.Accept[i].Pos.String() + " accepts it"
			f = f.Check.At(f.Pos, fix, "%s", f.What).WithDetail(f.Detail).About(f.Subject).AsNote()
		}
		out = append(out, f)
	}
	return out
}

func (a Accepted) covers(f finding.Problem) bool {
	isOfPackage := a.Package == "" || a.Package == f.Subject.Package
	return a.Check.Value == f.Name() && isOfPackage && a.Version == f.Subject.Version && f.Level() != finding.Note
}
