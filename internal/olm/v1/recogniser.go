package v1

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

type recogniser struct{}

// Recogniser implements olm.Target.
func (Target) Recogniser() olm.Recogniser { return recogniser{} }

func (recogniser) MatchOperator(w cel.Writer, op olm.Operator) {
	w.Select(OwnerLabels(op.Extension))
	// This repeats the selector. Kyverno 1.17 and 1.18 put all policies without a match condition on one webhook,
	// where the selector of one holds for them all.
	w.Require("of-extension",
		fmt.Sprintf(`object.metadata.?labels[?%s].orValue("") == %s`, cel.Text(OwnerNameLabel), cel.Text(op.Extension)))
}

// Every object names its extension, so none is known by its name alone.
func (r recogniser) MatchLocalNames(w cel.Writer, op olm.Operator) schema.GroupVersionKind {
	r.MatchOperator(w, op)
	return extensionKind
}

func (recogniser) OfEntry(olm.Operator, olm.Writers) string {
	return `object.metadata.?name.orValue("").matches(` + cel.Text(hashedName.String()) + `)`
}

func (recogniser) Unclaimed(managers string) string { return managers + ".size() == 0" }

func (recogniser) MatchAll(w cel.Writer) map[string]string {
	w.Require("of-an-extension",
		fmt.Sprintf(`object.metadata.?labels[?%s].orValue("") == %s`, cel.Text(OwnerKindLabel), cel.Text(OwnerKind)))
	w.Require("for-an-operator", notARelease)
	return map[string]string{OwnerKindLabel: OwnerKind}
}

// Helm's records of a release are in OLM's own namespace. Helm copies their labels to the next record, so a policy
// could never change a value there.
func (recogniser) MatchWorking(cel.Writer) (map[string]string, string) { return nil, cel.Unknown }

// Helm annotates every object with the install namespace. Under another applier, only the kinds that cannot be in a
// watched namespace are sure to name it.
var homes = cel.Variable{
	Name: "homes",
	Expression: `[string(object.metadata.?annotations[?"` + helmNamespace + `"]
  .orValue(object.kind.startsWith("Role") ? "" : ` + cel.Namespace + `))].filter(home, home != "")`,
}

func (recogniser) Homes(w cel.Writer) string { return homes.In(w) }

// No object is sure to name both its namespace and its package.
func (recogniser) Operators(cel.Writer) string { return "[]" }

func (recogniser) Tells(_ cel.Writer, fact olm.Fact) string {
	const byBoxcutter = `string(object.metadata.?annotations[?"olm.operatorframework.io/%s"].orValue(""))`
	switch fact {
	case olm.ExtensionName:
		return "string(" + extensionName + ")"
	case olm.PackageName:
		return fmt.Sprintf(byBoxcutter, "package-name")
	case olm.Version:
		return fmt.Sprintf(byBoxcutter, "bundle-version")
	}
	return cel.Unknown
}

const extensionName = `object.metadata.?labels[?"` + OwnerNameLabel + `"].orValue("")`

func (recogniser) Lookups() []olm.Lookup {
	return []olm.Lookup{{
		GroupVersionKind: extensionKind,
		Names:            []string{"clusterextensions"},
		Kinds:            manifest.SmallKinds(kinds),
		Concerns:         `${source}.metadata.name == ` + extensionName,
		Owners: `[string(${source}.spec.?namespace.orValue("")) + "/" +
 string(${source}.spec.source.?catalog.?packageName.orValue(""))]`,
	}}
}

var extensionKind = schema.GroupVersionKind{Group: "olm.operatorframework.io", Version: "v1", Kind: OwnerKind}
