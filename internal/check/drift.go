package check

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// declaresLabels reports whether anything asks for olmlabel. A deployment's label is OLM's own field,
// and its labels, where that is all there is, are a slip that has its own warning.
func (c *checker) declaresLabels() bool {
	declared := func(source string) bool {
		ofDeployment := strings.HasPrefix(source, "deployments[") && !strings.HasSuffix(source, ".podLabels")
		return source != bundle.FromManifest && !ofDeployment
	}
	return len(c.plan.Labels) > 0 || slices.ContainsFunc(c.plan.Objects, func(o bundle.Object) bool {
		return o.Pods != nil || slices.ContainsFunc(slices.Collect(maps.Values(o.Sources)), declared)
	})
}

func (c *checker) checkDrift() {
	for _, w := range c.CSV.Warnings {
		if w.Name != "label-not-spread" { // matters only once labels are spread
			c.add(w.Name, diag.Pos{File: c.CSV.File, Line: w.Line}, w.Fix, "%s", w.Text)
		}
	}
	wanted, reported := c.isExpanded() || c.declaresLabels(), c.reportedAlready()
	for _, w := range c.plan.Warnings {
		if !slices.Contains(reported, w.Name) && (wanted || w.Name == "unknown-package") {
			c.add(w.Name, diag.Pos{File: w.File, Line: w.Line}, w.Fix, "%s", w.Message)
		}
	}
	if !wanted {
		return
	}
	opts, fix := c.opts, `run "olmlabel expand" with the same labels and options, and commit the result`
	if !c.chosen() {
		opts.AnyNamespace, fix = true, `run "olmlabel expand", with --namespace, --any-namespace or --edit-only, and commit the result`
	}
	r, err := c.original.Expand(opts)
	if errors.Is(err, diag.ErrNoLabels) {
		r, err = c.original.Revert()
		fix = `no labels are declared any more: run "olmlabel revert"`
	}
	if err != nil {
		c.cannotRun(err)
		return
	}
	changes := c.changesTo(r)
	if len(changes) == 0 {
		return
	}
	what := "the bundle is not up to date with its labels"
	if !c.isExpanded() {
		what = "labels are declared, but the bundle is not expanded"
	}
	c.add("drift", c.firstChange(changes), fix, "%s: %s would change", what, diag.Count(len(changes), "file")).Detail = report.Diff(c.Tree.Name, changes)
}

// reportedAlready names the plan's warnings that come from reading the files, whose own lines are known here.
func (c *checker) reportedAlready() []string {
	names := []string{"ignored-field"}
	for _, w := range c.Set.Warnings {
		names = append(names, w.Name)
	}
	return names
}

// changesTo returns what expanding would change for a cluster. What a formatter did is no drift, nor is a
// lock file that spells the same labels differently.
func (c *checker) changesTo(r *bundle.Result) (out []bundle.Change) {
	want := maps.Clone(c.Tree.Files)
	for _, m := range c.standIns {
		delete(want, m.File)
	}
	for _, change := range r.Changes() {
		if change.Path != lock.Path {
			want[change.Path] = &tree.File{Data: change.After}
		}
	}
	for _, d := range fsedit.Diff(c.Tree.Files, want) {
		change := bundle.Change{Path: d.Path, Before: tree.Data(d.Before), After: tree.Data(d.After)}
		if !yamledit.SameMeaning(change.Before, change.After) {
			out = append(out, change)
		}
	}
	return out
}

// firstChange returns the first line that would change in a file that exists.
func (c *checker) firstChange(changes []bundle.Change) diag.Pos {
	for _, change := range changes {
		if change.Before == nil {
			continue
		}
		before, after := bytes.Split(change.Before, []byte("\n")), bytes.Split(change.After, []byte("\n"))
		line := 0
		for line < len(before)-1 && line < len(after) && bytes.Equal(before[line], after[line]) {
			line++
		}
		return diag.Pos{File: c.Tree.Path(change.Path), Line: line + 1}
	}
	return c.Set.CSV.Pos("spec", "install", "spec")
}
