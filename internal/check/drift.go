package check

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func (c *checker) checkDrift() {
	if !c.UsesOlmlabel() {
		return
	}
	fix := `run "olmlabel expand" with the same labels and options, and commit the result`
	if !c.Settings.HasRoute() {
		fix = `run "olmlabel expand", with --namespace, --any-namespace or --edit-only, and commit the result`
	}
	if c.Settings.Profile != "" {
		fix += "; it is for --profile " + c.Settings.Profile
	}
	if len(c.Settings.Recovered) > 0 && c.Settings.Manifests == nil {
		fix += "; it was last run with --from-manifests"
	}
	r, err := c.Apply(c.Plan)
	if c.Plan.RequireLabels() != nil {
		r, err = c.Revert()
		fix = `no labels are declared any more: run "olmlabel revert"`
	}
	if err != nil {
		c.cannotRun(err)
		return
	}
	changes := slices.DeleteFunc(r.Changes(), func(change fsedit.Change) bool { return !matters(change) })
	if len(changes) == 0 {
		return
	}
	what := "the bundle is not up to date with its labels"
	if !c.IsExpanded() {
		what = "labels are declared, but the bundle is not expanded"
	}
	c.outdated = c.ofAnotherVersion()
	if len(c.outdated) > 0 {
		what = "the bundle was expanded for another version"
	}
	c.found.Add(finding.Drift.At(c.firstChange(changes), fix,
		"%s: %s would change", what, finding.Count(len(changes), "file")).WithDetail(report.Diff(c.Tree.Name, changes)))
}

// ofAnotherVersion returns the unedited stand-ins of a bundle whose version has changed since it was expanded.
func (c *checker) ofAnotherVersion() map[string]bool {
	if c.Lock == nil || !c.Checks.IsOn(finding.Drift) {
		return nil
	}
	unedited := c.Unedited()
	maps.DeleteFunc(unedited, func(_ string, is bool) bool { return !is })
	// If a script replaced the version everywhere, only the hashes in the names still tell of the old one.
	planned := map[string]*plan.Object{}
	for _, o := range c.Plan.Objects {
		if o.Delivery == plan.ByStandIn {
			planned[o.File] = o
		}
	}
	onlyRenamed := func(m *manifest.Manifest) bool {
		o := planned[m.File]
		return unedited[m.File] && o != nil && o.IsRole() && o.Name != m.ID.Name &&
			equality.Semantic.DeepEqual(m.RBAC.Rules, o.Entries[0].Rules) &&
			c.PinnedTo() == c.Plan.PinnedTo
	}
	if c.Lock.CSV == c.CSV.Name && !slices.ContainsFunc(c.StandIns, onlyRenamed) {
		return nil
	}
	return unedited
}

// checkVersions notes a label that should follow the version, and gives way to one that states another.
func (c *checker) checkVersions() {
	for _, o := range c.Plan.Objects {
		for k, lost := range o.Labels().Overridden {
			kept := o.Labels().Values[k]
			if c.CSV.Version != "" &&
				strings.Contains(lost, c.CSV.Version) &&
				!o.Labels().Declares(k) &&
				inspect.VersionLike.MatchString(kept) {
				c.found.Addf(finding.VersionKept, o.Pos(c.Snapshot), "if it should follow the CSV's version, delete it from the file",
					"%s keeps its own %s=%s, in place of %s", o.ID(), k, kept, lost)
			}
		}
	}
}

// matters reports whether a change is one for a cluster. What a formatter did is no drift, nor is a lock file
// that spells the same labels differently.
func matters(c fsedit.Change) bool {
	return c.Path != lock.Path && !yamledit.SameMeaning(tree.Data(c.Before), tree.Data(c.After))
}

// firstChange returns the first line that would change in a file that exists.
func (c *checker) firstChange(changes []fsedit.Change) finding.Pos {
	for _, change := range changes {
		if change.Before == nil {
			continue
		}
		before := bytes.Split(change.Before.Data, []byte("\n"))
		after := bytes.Split(tree.Data(change.After), []byte("\n"))
		line := 0
		for line < len(before)-1 && line < len(after) && bytes.Equal(before[line], after[line]) {
			line++
		}
		return finding.Pos{File: tree.Join(c.Tree.Name, change.Path), Line: line + 1}
	}
	return c.InstallPos()
}
