package config

import (
	"cmp"
	_ "embed"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Check is the config file's check section, which check, diff and verify read.
type Check struct {
	Require  []strict.Text `json:"require"`
	Disable  []strict.Text `json:"disable"`
	Accept   []Accepted    `json:"accept"`
	Portable *bool         `json:"portable"`
	// Severity gives checks another one, by their names.
	Severity map[string]strict.Text `json:"severity"`
	// Exclude holds globs for paths. They and Previous start from the folder of the file that has them.
	Exclude  []strict.Text `json:"exclude"`
	Previous *strict.Text  `json:"previous"`
}

func (c Check) under(higher Check) Check {
	return Check{
		Require:  slices.Concat(c.Require, higher.Require),
		Disable:  slices.Concat(c.Disable, higher.Disable),
		Accept:   slices.Concat(c.Accept, higher.Accept),
		Portable: cmp.Or(higher.Portable, c.Portable),
		Severity: merged(c.Severity, higher.Severity),
		Exclude:  slices.Concat(c.Exclude, higher.Exclude),
		Previous: cmp.Or(higher.Previous, c.Previous),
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
	for _, name := range slices.Sorted(maps.Keys(c.Severity)) {
		level := c.Severity[name]
		requireKnown(level.Pos, name, "give a severity")
		if !slices.Contains(severities, level.Value) {
			errs = append(errs, finding.Errorf(level.Pos, finding.Suggest(level.Value, severities),
				"there is no severity %q", level.Value))
		}
	}
	for _, glob := range c.Exclude {
		if _, err := filepath.Match(glob.Value, ""); err != nil || glob.Value == "" {
			errs = append(errs, finding.Errorf(glob.Pos, "write a path, in which * and ? may stand for parts of a name",
				"%q is no glob", glob.Value))
		}
	}
	if c.Previous != nil && strings.TrimPrefix(c.Previous.Value, GitPrefix) == "" {
		errs = append(errs, finding.Errorf(c.Previous.Pos, `name a release, such as "git:v*"`, "previous is empty"))
	}
	return errors.Join(errs...)
}

var severities = []string{string(finding.Error), string(finding.Warning), string(finding.Note)}

// GitPrefix starts a previous release that is taken from git.
const GitPrefix = "git:"

// PreviousRelease returns the argument for --previous that the file stands for, or "".
func (c Check) PreviousRelease() string {
	switch {
	case c.Previous == nil:
		return ""
	case strings.Contains(c.Previous.Value, ":"): // git, or an image
		return c.Previous.Value
	}
	return beside(c.Previous.Pos.File, c.Previous.Value)
}

// Excludes reports whether a glob of exclude matches a path, or a folder above it.
func (c Check) Excludes(name string) bool {
	for _, glob := range c.Exclude {
		rel, err := filepath.Rel(tree.RealPath(filepath.Dir(glob.Pos.File)), tree.RealPath(name))
		for ; err == nil && rel != filepath.Dir(rel); rel = filepath.Dir(rel) {
			if matches, _ := filepath.Match(filepath.Clean(glob.Value), rel); matches { // validate has checked the glob
				return true
			}
		}
	}
	return false
}

func (c Check) isEmpty() bool {
	return len(c.Require)+len(c.Disable)+len(c.Accept)+len(c.Severity)+len(c.Exclude) == 0 && c.Previous == nil &&
		!c.IsPortable()
}

// IsPortable reports whether the bundle is for a public catalog.
func (c Check) IsPortable() bool { return IsOn(c.Portable) }

// IsOn reports whether a check is not disabled.
func (c Check) IsOn(check *finding.Check) bool {
	return check == nil || !slices.ContainsFunc(c.Disable, func(name strict.Text) bool { return name.Value == check.Name })
}

// Enabled returns the findings without those of the disabled checks.
func (c Check) Enabled(found []finding.Problem) []finding.Problem {
	return slices.DeleteFunc(slices.Clone(found), func(f finding.Problem) bool { return !c.IsOn(f.Check) })
}

// HasSeverityFor reports whether the file gives a check a severity.
func (c Check) HasSeverityFor(check *finding.Check) bool {
	_, has := c.Severity[check.Name]
	return has
}

// Rated returns the findings with the severities that the file gives their checks.
func (c Check) Rated(found []finding.Problem) (out []finding.Problem) {
	for _, f := range found {
		if level, isSet := c.Severity[f.Name()]; isSet {
			f = f.As(finding.Severity(level.Value))
			f.IsQuiet = f.IsQuiet && f.Level() == finding.Note
		}
		out = append(out, f)
	}
	return out
}

// Allowed drops the findings of disabled checks, and turns the accepted findings into notes.
func (c Check) Allowed(found []finding.Problem) (out []finding.Problem) {
	for _, f := range c.Enabled(found) {
		if i := slices.IndexFunc(c.Accept, func(a Accepted) bool { return a.covers(f) }); i >= 0 {
			f = f.Quietly()
			f.Fix = "none is needed: " + c.Accept[i].Pos.String() + " accepts it"
			f.IsAccepted = true
		}
		out = append(out, f)
	}
	return out
}

// Judged applies all that the file says of findings.
func (c Check) Judged(found []finding.Problem) []finding.Problem { return c.Allowed(c.Rated(found)) }

// JudgedAs is Judged for the findings of a package. Those that name no version count as findings of the given one.
func (c Check) JudgedAs(version string, found []finding.Problem) (out []finding.Problem) {
	for _, f := range found {
		for _, judged := range c.Judged([]finding.Problem{f.About(finding.Subject{Version: version})}) {
			judged.Subject = f.Subject
			out = append(out, judged)
		}
	}
	return out
}

func (a Accepted) covers(f finding.Problem) bool {
	isOfPackage := a.Package == "" || a.Package == f.Subject.Package
	return a.Check.Value == f.Name() && isOfPackage && a.Version == f.Subject.Version && f.Level() != finding.Note
}
