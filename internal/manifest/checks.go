package manifest

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	StaleOwner = finding.OfInstall.Declare(finding.Check{
		Name:     "stale-owner",
		Severity: finding.Error,
		Finds:    "A manifest's ownerReferences name another CSV than the bundle's.",
		OnV0:     "OLM looks that CSV up, and the InstallPlan fails.",
		OnV1:     "The object's owner does not exist.",
		Fix:      "Remove ownerReferences, or name the bundle's CSV there.",
		Example: example.Of(
			example.Manifest(`apiVersion: v1
kind: ConfigMap
data: {level: info}
metadata:
  name: lamp
  ownerReferences:
  - {apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, name: lamp.v1.0.0, uid: a}`),
		),
	})
	DuplicateKey = finding.OfInstall.Declare(finding.Check{
		Name:     "duplicate-key",
		Severity: finding.Warning,
		Finds:    "A manifest gives metadata, labels or a label twice.",
		Why:      "OLM reads only the last.",
		Fix:      "Keep one of them.",
		Example:  example.Of(example.Metadata("labels: {team: a, team: b}")),
	})
	UnreadableFile = finding.OfInstall.Declare(finding.Check{
		Name:     "unreadable-file",
		Severity: finding.Warning,
		Finds:    "A YAML file in metadata/ cannot be parsed. It is an error if no other file names the package.",
		Why:      "opm passes over the file without a word, so its dependencies or properties are lost.",
		Fix:      "Correct the file.",
		Example:  example.Of(example.Write("bundle/metadata/properties.yaml", "properties: [")),
	})
	LabelNotText = finding.OfInstall.Declare(finding.Check{
		Name:     "label-not-text",
		Severity: finding.Error,
		Finds:    "A label's value is not a string.",
		Why:      "OLM cannot decode the object.",
		Fix:      "Put the value in quotes.",
		Example:  example.Of(example.Metadata("labels: {managed: true}")),
	})
	StrayFile = finding.OfInstall.Declare(finding.Check{
		Name:     "stray-file",
		Severity: finding.Warning,
		Finds:    "manifests/ holds something that is no manifest, or metadata/ holds a manifest.",
		Why:      "The file is not labelled, and opm and OLM may disagree on whether it is part of the bundle.",
		Fix:      "Move the file.",
		Example:  example.Of(example.Write("bundle/manifests/README.md", "The lamp.")),
	})
)
