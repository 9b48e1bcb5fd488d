package v0

import (
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

type recogniser struct{}

// Recogniser implements olm.Target.
func (Target) Recogniser() olm.Recogniser { return recogniser{} }

// OLM marks all that it writes, but for the OperatorCondition. It compares its copies of a CSV with the original.
const writtenByOLM = `object.kind == "OperatorCondition" || ` +
	`object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
!(object.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)`

// The API server refuses a matched request while it lacks the kind's schema, whatever the failure policy.
// So another operator's custom resources must not get that far.
const mayBeOurs = `object.apiVersion.matches("^(v1$|rbac.authorization.k8s.io/|apiextensions.k8s.io/)") ||
([string(object.metadata.?name.orValue("")), string(object.metadata.?labels[?"olm.owner"].orValue(""))] +
 object.metadata.?ownerReferences.orValue([]).map(r, string(r.name))).exists(name, name.matches(${pattern}))`

// owners lists the CSVs that an object names, in each of the ways that OLM has.
var owners = cel.Variable{
	Name: "owners",
	Uses: []cel.Variable{cel.Labels},
	Expression: `object.kind == "ClusterServiceVersion" ? [string(object.metadata.name)] :
object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
  .transformList(k, v, k.startsWith("operatorframework.io/installed-alongside-"), string(v.split("/")[1])) :
("olm.owner" in variables.labels &&
 variables.labels[?"olm.owner.kind"].orValue("ClusterServiceVersion") == "ClusterServiceVersion" ?
  [string(variables.labels["olm.owner"])] : []) +
object.metadata.?ownerReferences.orValue([])
  .filter(r, r.kind in ["ClusterServiceVersion", "OperatorCondition"]).map(r, string(r.name))`,
}

func (recogniser) MatchOperator(w cel.Writer, op olm.Operator) {
	pattern := cel.Text(op.Versions.Pattern())
	w.Require("written-by-olm", writtenByOLM)
	w.Require("may-be-ours", cel.Fill(mayBeOurs, cel.Parts{"pattern": pattern}))
	ours := w.Define("mine", owners.In(w)+`.filter(name, name.matches(`+pattern+`))`) + ".size() > 0"
	if others := ownerless(w, op); len(others) > 0 {
		ours += " || variables.owners.size() == 0 && (\n  " + strings.Join(others, " ||\n  ") + ")"
	}
	w.Define("ours", ours)
}

// ownerless returns the ways to know those of the operator's objects that name no CSV.
func ownerless(w cel.Writer, op olm.Operator) (ways []string) {
	if len(op.UniqueNames) > 0 {
		ways = append(ways, fmt.Sprintf(`%s in ["", "kube-system"] && %s in %s`,
			cel.Namespace, w.Define("key", cel.Key), cel.Set(op.UniqueNames)))
	}
	if len(op.APIs) > 0 {
		ways = append(ways, `object.kind == "ClusterRole" && `+
			`object.metadata.?ownerReferences.orValue([]).exists(r, r.name in `+cel.Set(op.APIs)+`)`)
	}
	if len(op.LocalNames) > 0 {
		local := w.Define("key", cel.Key) + " in " + cel.Set(op.LocalNames)
		if op.Namespace != "" {
			local = cel.Namespace + " == " + cel.Text(op.Namespace) + " && " + local
		}
		ways = append(ways, local)
	}
	return ways
}

const namesNoCSV = `!object.metadata.?labels[?"olm.owner"].hasValue() &&
!object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["ClusterServiceVersion", "OperatorCondition"])`

// Another operator may ship a Role, a binding or an account of the same name. So those count only in a namespace
// that has a Subscription to this one.
func (recogniser) MatchLocalNames(w cel.Writer, op olm.Operator) schema.GroupVersionKind {
	w.Select(map[string]string{managedLabel: "true"})
	w.Require("shipped",
		`object.kind + "/" + object.metadata.?name.orValue("") in `+cel.Set(op.LocalNames)+" && "+namesNoCSV)
	w.Require("subscribed", fmt.Sprintf(`params.spec.name == %s || params.?status.?currentCSV.orValue("").matches(%s)`,
		cel.Text(op.Package), cel.Text(op.Versions.Pattern())))
	return v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind)
}

// In a later version, a twin looks like the ClusterRole of an entry. But another of OLM's programs writes it, and
// with the Role's labels.
const ofEntry = `"olm.permissions.hash" in variables.labels && ` +
	`(${csv} in variables.mine || !object.kind.startsWith("Cluster") ||
  !("olm" in ${managers}["olm.permissions.hash"]) && !${copiedKeys}.exists(k, k in variables.labels &&
    (${managers}[k].size() == 0 || ${managers}[k].exists(m, !(m in ${ourManagers})))))`

func (recogniser) OfEntry(op olm.Operator, w olm.Writers) string {
	return cel.Fill(ofEntry, cel.Parts{
		"csv":         cel.Text(op.Versions.Name),
		"managers":    w.OfLabels(),
		"copiedKeys":  cel.Set(op.CopiedKeys),
		"ourManagers": w.Ours,
	})
}

// OLM copies a Role with all that a policy gave it.
func (recogniser) Unclaimed(managers string) string {
	return managers + `.all(m, m == "olm" && "olm.permissions.hash" in variables.labels)`
}
