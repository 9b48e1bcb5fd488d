package labels

import (
	"bytes"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     drift,
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds: "Labels are declared, but the bundle is not expanded or not up to date. The finding shows the diff. " +
		"Formatting is no drift.",
	Why:     "The cluster gets the bundle as it is, so it would get other labels than you declared.",
	Fix:     `Run "olmlabel expand" with the same options, and commit the result.`,
	Example: example.Of(example.Expand(), example.Config("labels: {team: b}")),
}, checkDrift)

const drift = "drift"

func checkDrift(b *history.Bundle, out rule.Report) {
	out.CannotRun(b.Tree.Name, pending(b).err)
	changes := pending(b).changes
	if len(changes) == 0 {
		return
	}
	what := "the bundle is not up to date with its labels"
	if !b.IsExpanded() {
		what = "labels are declared, but the bundle is not expanded"
	}
	if len(outdated(b)) > 0 {
		what = "the bundle was expanded for another version"
	}
	f := out.At(firstChange(b, changes), howToCatchUp(b), "%s: %s would change", what, finding.Count(len(changes), "file"))
	out.Add(f.WithDetail(report.Diff(b.Tree.Name, changes)))
}

func howToCatchUp(b *history.Bundle) string {
	if b.Plan.RequireLabels() != nil {
		return `no labels are declared any more: run "olmlabel revert"`
	}
	if b.Settings.StaysPlain() && b.Dir == "" {
		return `publish the bundle with "olmlabel expand --push", or build its image from the copy of --output-dir`
	}
	if b.Settings.StaysPlain() {
		return `the config file has "inPlace: false": run "olmlabel revert" on your own folder, or write this copy again`
	}
	fix := `run "olmlabel expand" with the same labels and options, and commit the result`
	if !b.Settings.HasRoute() {
		fix = `run "olmlabel expand", with --namespace, --any-namespace or --edit-only, and commit the result`
	}
	if b.Settings.Profile != "" {
		fix += "; it is for --profile " + b.Settings.Profile
	}
	if len(b.Settings.Recovered) > 0 && b.Settings.Manifests == nil {
		fix += "; it was last run with --from-manifests"
	}
	return fix
}

// firstChange returns the first line that would change in a file that exists.
func firstChange(b *history.Bundle, changes []fsedit.Change) finding.Pos {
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
		return finding.Pos{File: tree.Join(b.Tree.Name, change.Path), Line: line + 1}
	}
	return b.InstallPos()
}
