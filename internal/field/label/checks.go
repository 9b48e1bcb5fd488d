package label

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	IgnoredField = finding.OfLabels.Declare(finding.Check{
		Name:       "ignored-field",
		IsHarmless: true,
		Severity:   finding.Warning,
		Finds: "The bundle has a field that OLM ignores or drops: deployments[].labels until it is expanded, a " +
			"slip such as label for labels, or a field that a deployment or a webhook does not have.",
		Why:     "The value never reaches the cluster, and nothing says so.",
		Fix:     "Correct the field's name or place.",
		Example: example.Of(example.CSV("label: {tier: control}", "labels: {tier: control}")),
	})
	IgnoredAnnotations = finding.OfLabels.Declare(finding.Check{
		Name:     "ignored-annotations",
		Severity: finding.Note,
		Finds:    "The CSV has annotations beside its labels fields, where nothing reads them.",
		Why:      "They reach no object.",
		Fix:      "Declare annotations in the config file.",
		Example: example.Of(
			example.Insert(example.CSVFile, "label: {tier: control}", "        annotations: {owner: a}"),
		),
	})
	LabelNotSpread = finding.OfLabels.Declare(finding.Check{
		Name:     "label-not-spread",
		Severity: finding.Warning,
		Finds: "A label of deployments[].label may not be copied to other objects. It is a note if spread: rbac " +
			"leaves a label behind, or in plan if that setting would help.",
		Why: "The label stays on the Deployment alone.",
		Fix: "Use another key, or declare the label where you want it.",
		Example: example.Of(
			example.CSV("label: {tier: control}", "label: {olm.owner: lamp}"),
		).Then("expand --namespace lamp --label team=a bundle"),
	})
)
