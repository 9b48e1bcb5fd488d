package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

// Check is for check, diff and verify.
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
}

// Optional returns the checks that a file may switch off.
func Optional() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(diag.Checks)), func(name string) bool {
		return name == diag.CannotRun || name == diag.NotInstalled
	})
}

func (c Check) validate() error {
	var errs []error
	for _, key := range c.Require {
		errs = append(errs, label.CheckKey(key.Pos, key.Value))
	}
	known := Optional()
	requireKnown := func(pos diag.Pos, name, purpose string) {
		if !slices.Contains(known, name) {
			errs = append(errs, diag.Errorf(pos, diag.Suggest(name, known), "there is no check %q to %s", name, purpose))
		}
	}
	for _, name := range c.Disable {
		requireKnown(name.Pos, name.Value, "switch off")
	}
	for _, a := range c.Accept {
		requireKnown(a.Pos, a.Check.Value, "accept")
		if a.Version == "" {
			errs = append(errs, diag.Errorf(a.Pos, "add the release's spec.version; for all releases, use check.disable",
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

// Enabled drops the findings of the checks that are switched off.
func (c Check) Enabled(found []diag.Problem) []diag.Problem {
	return slices.DeleteFunc(found, func(f diag.Problem) bool {
		return slices.ContainsFunc(c.Disable, func(name strict.Text) bool { return name.Value == f.Name })
	})
}

// Judged is Enabled for one release. What is accepted for it becomes a note.
func (c Check) Judged(found []diag.Problem, version string) []diag.Problem {
	found = c.Enabled(found)
	for i, f := range found {
		for _, a := range c.Accept {
			if a.Check.Value == f.Name && a.Version == version && f.Level() != diag.Note {
				found[i].Severity = diag.Note
				found[i].Fix = "none is needed: " + a.Pos.String() + " accepts it"
			}
		}
	}
	return found
}
