package v1

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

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

var extensionKind = schema.GroupVersionKind{Group: "olm.operatorframework.io", Version: "v1", Kind: OwnerKind}
