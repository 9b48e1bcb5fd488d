package rewrite

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	CommentRemoved = finding.OfLabels.Declare(finding.Check{
		Name:     "comment-removed",
		Severity: finding.Warning,
		Finds:    "From expand and revert: a comment goes with a line or a file that olmlabel had written.",
		Why:      "The comment would be lost.",
		Fix:      "Put the comment on a line of your own.",
		Example: example.Of(
			example.Expand(),
			example.CRD("team: a", "team: a # for billing"),
		).Then("revert bundle"),
	})
	ValueNotRestored = finding.OfLabels.Declare(finding.Check{
		Name:     "value-not-restored",
		Severity: finding.Warning,
		Finds: "From expand and revert: a value that overwrite replaced cannot come back, because the file has " +
			"changed since.",
		Why: "The lock file had the only copy, and the run drops that copy. The finding quotes the value, and is " +
			"always printed.",
		Fix: "If you want the value back, write it into the file.",
		Example: example.Of(
			example.CRD("metadata:", "metadata:\n  labels: {team: b}"),
			example.Config("overwrite: [team]"),
			example.Expand(),
			example.CRD("team: a", "team: c"),
		).Then("revert bundle"),
	})
	LabelAdopted = finding.OfLabels.Declare(finding.Check{
		Name:     "label-adopted",
		Severity: finding.Warning,
		Finds:    "A file was generated anew, and has a label that olmlabel had added.",
		Why:      "The label now counts as yours, so no later run changes or removes it.",
		Fix:      "If you did not write the label, delete it from the file.",
		Example: example.Of(
			example.Run("expand --edit-only --label team=a --label tier=b bundle"),
			example.CRD("    tier: b\n", ""),
		).Then("expand --edit-only --label team=a bundle"),
	})
	NothingAdded = finding.OfLabels.Declare(finding.Check{
		Name:     "nothing-added",
		Severity: finding.Warning,
		Finds:    "Expanding adds no label. From verify it is a note: no labels are declared for an operator.",
		Why:      "The run had nothing to do.",
		Fix:      "Pass --label, or declare labels in olmlabel.yaml.",
		Example: example.Of(
			example.Config("namespace: lamp"),
			example.Config("editOnly: true"),
		).Then("expand --spread rbac bundle"),
	})
)
