package check

import (
	"bytes"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func (c *checker) checkDrift() {
	if !c.usesOlmlabel() {
		return
	}
	fix := `run "olmlabel expand" with the same labels and options, and commit the result`
	if !c.settings.HasRoute() {
		fix = `run "olmlabel expand", with --namespace, --any-namespace or --edit-only, and commit the result`
	}
	r, err := c.Apply(c.plan)
	if c.plan.RequireLabels() != nil {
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
	if !c.isExpanded() {
		what = "labels are declared, but the bundle is not expanded"
	}
	finding := diag.Named("drift", c.firstChange(changes), fix, "%s: %s would change", what, diag.Count(len(changes), "file"))
	finding.Detail = report.Diff(c.Tree.Name, changes)
	c.found.Add(finding)
}

// matters reports whether a change is one for a cluster. What a formatter did is no drift, nor is a lock file
// that spells the same labels differently.
func matters(c fsedit.Change) bool {
	return c.Path != lock.Path && !yamledit.SameMeaning(tree.Data(c.Before), tree.Data(c.After))
}

// firstChange returns the first line that would change in a file that exists.
func (c *checker) firstChange(changes []fsedit.Change) diag.Pos {
	for _, change := range changes {
		if change.Before == nil {
			continue
		}
		before, after := bytes.Split(change.Before.Data, []byte("\n")), bytes.Split(tree.Data(change.After), []byte("\n"))
		line := 0
		for line < len(before)-1 && line < len(after) && bytes.Equal(before[line], after[line]) {
			line++
		}
		return diag.Pos{File: c.Tree.Path(change.Path), Line: line + 1}
	}
	return c.InstallPos()
}
