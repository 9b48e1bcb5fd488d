package mutation

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// OLM marks all that it writes, but for the OperatorCondition. It compares its copies of a CSV with the original.
const writtenByOLM = `object.kind == "OperatorCondition" || object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
!(object.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)`

// The API server refuses a matched request while it lacks the kind's schema, whatever the failure policy.
// So another operator's custom resources must not get that far.
const mayBeOurs = `object.apiVersion.matches("^(v1$|rbac.authorization.k8s.io/|apiextensions.k8s.io/)") ||
([string(object.metadata.?name.orValue("")), string(object.metadata.?labels[?"olm.owner"].orValue(""))] +
 object.metadata.?ownerReferences.orValue([]).map(r, string(r.name))).exists(name, name.matches(%s))`

// The CSVs that an object names, in each of the ways that OLM has.
const owners = `object.kind == "ClusterServiceVersion" ? [string(object.metadata.name)] :
object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
  .transformList(k, v, k.startsWith("operatorframework.io/installed-alongside-"), string(v.split("/")[1])) :
("olm.owner" in variables.labels && variables.labels[?"olm.owner.kind"].orValue("ClusterServiceVersion") == "ClusterServiceVersion" ?
  [string(variables.labels["olm.owner"])] : []) +
object.metadata.?ownerReferences.orValue([]).filter(r, r.kind in ["ClusterServiceVersion", "OperatorCondition"]).map(r, string(r.name))`

const (
	key       = `object.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)`
	namespace = `object.metadata.?namespace.orValue("")`
)

// This repeats the object selector. Kyverno 1.17 and 1.18 put all policies without a match condition on one webhook,
// where the selector of one holds for them all.
const ofExtension = `object.metadata.?labels[?%s].orValue("") == %s`

// Main returns the spec for the objects that can be known by themselves. With withLocalNames it also takes the
// shipped Roles, bindings and accounts by name: in the plan's namespace if it has one, and else in any.
func Main(r *rules.Rules, withLocalNames bool) (Spec, error) {
	b := newBuilder(r)
	if r.Extension != "" {
		b.spec.MatchConstraints.ObjectSelector = &metav1.LabelSelector{MatchLabels: olmv1.OwnerLabels(r.Extension)}
		b.require("of-extension", fmt.Sprintf(ofExtension, Text(olmv1.OwnerNameLabel), Text(r.Extension)))
		return b.finish()
	}
	b.require("written-by-olm", writtenByOLM)
	b.require("may-be-ours", fmt.Sprintf(mayBeOurs, Text(r.Versions.Pattern())))
	b.define("owners", owners)
	ours := b.define("mine", `variables.owners.filter(name, name.matches(`+Text(r.Versions.Pattern())+`))`) + ".size() > 0"
	var ownerless []string
	if len(r.UniqueNames) > 0 {
		ownerless = append(ownerless, fmt.Sprintf(`%s in ["", %s] && %s in %s`, namespace, Text(metav1.NamespaceSystem), b.define("key", key), keySet(r.UniqueNames)))
	}
	if len(r.APIs) > 0 {
		ownerless = append(ownerless, `object.kind == "ClusterRole" && object.metadata.?ownerReferences.orValue([]).exists(r, r.name in `+set(r.APIs)+`)`)
	}
	if len(r.LocalNames) > 0 && withLocalNames {
		local := b.define("key", key) + " in " + keySet(r.LocalNames)
		if r.Plan.Namespace != "" {
			local = namespace + " == " + Text(r.Plan.Namespace) + " && " + local
		}
		ownerless = append(ownerless, local)
	}
	if len(ownerless) > 0 {
		ours += " || variables.owners.size() == 0 && (\n  " + strings.Join(ownerless, " ||\n  ") + ")"
	}
	b.define("ours", ours)
	return b.finish()
}

const namesNoCSV = `!object.metadata.?labels[?"olm.owner"].hasValue() &&
!object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["ClusterServiceVersion", "OperatorCondition"])`

// Shipped returns the spec for the shipped Roles, bindings and accounts of those names, in any namespace.
func Shipped(r *rules.Rules) (Spec, error) {
	b := newBuilder(r)
	b.spec.MatchConstraints.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"olm.managed": "true"}}
	b.require("shipped", `object.kind + "/" + object.metadata.?name.orValue("") in `+keySet(r.LocalNames)+" && "+namesNoCSV)
	return b.finish()
}
