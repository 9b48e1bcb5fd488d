package v1

import (
	"encoding/json"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// dependencies returns a warning for each place that gives the bundle's catalog entry a dependency. OLM v1
// could render such a bundle, but refuses to select it.
func dependencies(b *manifest.Snapshot) (out []finding.Problem) {
	found := func(pos finding.Pos) {
		out = append(out, olm.V1Dependency.At(pos, "remove it and install what it names yourself, or "+useV0,
			"OLM v1 refuses a bundle that declares a dependency"))
	}
	csv := b.Original.CSV
	for _, apis := range []string{"customresourcedefinitions", "apiservicedefinitions"} {
		if len(yamledit.Items(yamledit.Get(csv.Doc.Root, "spec", apis, "required"))) > 0 {
			found(csv.Pos("spec", apis, "required"))
		}
	}
	var annotated []typed
	_ = json.Unmarshal([]byte(csv.Text("metadata", "annotations", "olm.properties")), &annotated) // it is optional
	if slices.ContainsFunc(annotated, typed.isRequirement) {
		found(csv.Pos("metadata", "annotations", "olm.properties"))
	}
	for _, doc := range b.Metadata {
		var file struct{ Dependencies, Properties []typed }
		_ = yamledit.Decode(doc.Root, &file) // opm passes over a file of another shape too
		if slices.ContainsFunc(file.Dependencies, typed.isDependency) {
			found(doc.PosOf("dependencies"))
		}
		if slices.ContainsFunc(file.Properties, typed.isRequirement) {
			found(doc.PosOf("properties"))
		}
	}
	return out
}

// typed is a dependency or a property.
type typed struct{ Type string }

func (t typed) isDependency() bool {
	return slices.Contains([]string{"olm.package", "olm.gvk", "olm.constraint"}, t.Type)
}

func (t typed) isRequirement() bool {
	return slices.Contains([]string{"olm.package.required", "olm.gvk.required", "olm.constraint"}, t.Type)
}
