package mutation

import (
	"fmt"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// The policy for all operators records in managedFields whose an object is. So the answer outlives the InstallPlan,
// and an object that two operators share keeps the values of the first. The answer comes from the object itself, or
// else from lookups. A lookup sees one source at a time, so it only nominates operators, and the main policy chooses.

func managerStarts(prefix string) string {
	return `m.?manager.orValue("").startsWith(` + cel.Text(prefix) + `)`
}

// operatorsIn returns the operators that an object's managedFields hold under a prefix.
func operatorsIn(object, prefix string) string {
	return cel.Fill(`${object}.metadata.?managedFields.orValue([])
  .filter(m, ${hasPrefix}).map(m, string(m.manager).substring(${length}))`, cel.Parts{
		"object":    object,
		"hasPrefix": managerStarts(prefix),
		"length":    strconv.Itoa(len(prefix)),
	})
}

var onRecord = cel.Variable{Name: "onRecord", Expression: operatorsIn("object", field.OperatorPrefix)}

// recordable filters a list of operators. The API server would refuse an object with any other on its record.
func recordable(operators string) string {
	return fmt.Sprintf(`(%s)
  .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= %d)`,
		operators, field.MaxManager-len(field.OperatorPrefix))
}

// nominees returns the operators to which a source gives the object. A source also nominates the operator on record
// if that is still installed, so that no other operator takes the object from it.
func nominees(w *writer, lookup olm.Lookup, source string) string {
	for _, v := range lookup.Uses {
		v.In(w)
	}
	list := lookup.Owners
	if lookup.Installed != "" {
		list = cel.Fill("(${owners}) +\n(${onRecord}.size() == 0 ? [] : ${installed}.filter(id, id in ${onRecord}))",
			cel.Parts{"owners": list, "installed": lookup.Installed, "onRecord": onRecord.In(w)})
	}
	return cel.Fill(list, cel.Parts{"source": source})
}

// orRechecked extends the condition for looking an object up.
func orRechecked(condition string, lookup olm.Lookup) string {
	if lookup.Rechecks == "" {
		return condition
	}
	return condition + " ||\n" + lookup.Rechecks
}

const nominate = `variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
[JSONPatch{op: "add", path: "/metadata/managedFields/-", value: ${entry}}]`

// Whose returns the spec of a lookup. It runs once for each source, which it takes as its parameter.
func Whose(target olm.Target, lookup olm.Lookup) Spec {
	w := newWriter(target, lookup.Kinds)
	w.takes(lookup.GroupVersionKind)
	w.Require("concerns-the-object", cel.Fill(lookup.Concerns, cel.Parts{"source": "params"}))
	w.Require("not-on-record", orRechecked(
		`oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, `+
			managerStarts(field.OperatorPrefix)+`)`, lookup))
	w.Select(w.recogniser.MatchAll(w))
	w.Define(found, recordable(nominees(w, lookup, "params")))
	w.patch(nominate, cel.Parts{"entry": entry(cel.Text(field.NomineePrefix)+" + variables.found.min()", "{}")})
	return w.finish()
}

// Idle returns a spec that matches no request. It takes a lookup's place where no value depends on the operator, so
// that applying the output switches off the lookup of an earlier config or release.
func Idle() Spec {
	var rule admissionv1.NamedRuleWithOperations
	rule.Operations = []admissionv1.OperationType{admissionv1.Create}
	rule.Rule = admissionv1.Rule{
		APIGroups:   []string{"none.invalid"},
		APIVersions: []string{"v1"},
		Resources:   []string{"none"},
	}
	w := &writer{patches: []string{`[JSONPatch{op: "test", path: "/kind", value: object.kind}]`}}
	w.spec.FailurePolicy = new(admissionv1.Ignore)
	w.spec.ReinvocationPolicy = admissionv1.NeverReinvocationPolicy
	w.spec.MatchConstraints = &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{rule}}
	return w.finish()
}

// Lister returns the expression for all sources of a lookup in a namespace, or in all if the namespace is "".
type Lister func(lookup olm.Lookup, namespace string) string

const listed = `(!(object.kind in ${kinds}) || !(${isNeeded}) ? [] :
${sources}.filter(source, ${concerns})
  .map(source, ${nominees})
  .filter(ids, ids.size() > 0).map(ids, string(ids.min())))`

// listNominees has the policy itself ask the cluster, for an engine that has no parameters but can list objects.
func (w *writer) listNominees(list Lister) string {
	var lists []string
	for _, lookup := range w.recogniser.Lookups() {
		namespace := `""`
		if lookup.Namespaced {
			namespace = "(" + w.recogniser.Homes(w) + ` + [""])[0]`
		}
		lists = append(lists, cel.Fill(listed, cel.Parts{
			"kinds":    cel.Set(lookup.Kinds),
			"isNeeded": orRechecked("variables."+Standing+".size() == 0", lookup),
			"sources":  list(lookup, namespace),
			"concerns": cel.Fill(lookup.Concerns, cel.Parts{"source": "source"}),
			"nominees": nominees(w, lookup, "source"),
		}))
	}
	return recordable(strings.Join(lists, " +\n"))
}

// The names of the variables that choose an object's operator.
const (
	// Operator holds "<namespace>/<package>", or "" if the operator is not known.
	Operator = "operator"
	// Standing holds the operator on record, unless the object contradicts the record.
	Standing = "standing"
	found    = "found"
)

// The record falls if the object names only other namespaces, or only other packages in the recorded namespace.
const standing = `${onRecord}.filter(id, (${homes}.size() == 0 || id.split("/")[0] in ${homes}) &&
  (id in ${told} || !${told}.exists(other, other.split("/")[0] == id.split("/")[0])))`

// An operator that an earlier write recorded stays, unless the lookups find only others. Among the operators that one
// write finds, the lowest name wins, whatever the order of policies and parameters.
const chosen = `${standing}.size() > 0 && (${found}.size() == 0 || ${settled}.exists(id, id in ${found})) ?
  ${standing}[0] :
(${told} + ${found} + ${standing}.filter(id, !(id in ${settled})) + ["~"]).min().replace("~", "")`

// The nominees go. A new entry for the operator takes its place in the API server's order, so that it causes no write.
const recordOperator = `object.metadata.?managedFields.orValue([])
  .transformList(i, m, ${isNominee} || ${isRecord} && ${onRecord} != [${operator}], i)
  .transformList(removed, i, JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i - removed)}) +
(${operator} == "" || ${onRecord} == [${operator}] || !has(object.metadata.managedFields) ? [] :
 [JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
   .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < ${prefix}).size()),
   value: ${entry}}])`

// chooseOperator defines the variable Operator, and puts its value on record. If list is nil, other policies do the
// lookups.
func (w *writer) chooseOperator(list Lister) string {
	if w.has(Operator) {
		return "variables." + Operator
	}
	parts := cel.Parts{
		"onRecord":  onRecord.In(w),
		"homes":     w.recogniser.Homes(w),
		"told":      w.Define("told", recordable(w.recogniser.Operators(w))),
		"prefix":    cel.Text(field.OperatorPrefix),
		"isRecord":  managerStarts(field.OperatorPrefix),
		"isNominee": managerStarts(field.NomineePrefix),
	}
	parts["standing"] = w.Define(Standing, cel.Fill(standing, parts))
	if list == nil {
		parts["found"] = w.Define(found, operatorsIn("object", field.NomineePrefix))
		parts["settled"] = w.Define("settled", "oldObject == null ? [] : "+operatorsIn("oldObject", field.OperatorPrefix)+
			".filter(id, id in "+parts["standing"]+")")
	} else {
		parts["found"] = w.Define(found, w.listNominees(list))
		parts["settled"] = parts["standing"]
	}
	parts["operator"] = w.Define(Operator, "string("+cel.Fill(chosen, parts)+")")
	parts["entry"] = entry(parts["prefix"]+" + "+parts["operator"], field.OperatorFields)
	w.patch(recordOperator, parts)
	return parts["operator"]
}
