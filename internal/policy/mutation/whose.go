package mutation

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// Many objects do not say whose they are. What a lookup finds out is recorded in managedFields, once. So the answer
// outlives the InstallPlan, and an object that two operators share keeps the values of the first.

var isOperatorEntry = `m.?manager.orValue("").startsWith(` + cel.Text(field.OperatorPrefix) + `)`

func (w *writer) onRecord() string {
	return w.Define("onRecord", fmt.Sprintf(`object.metadata.?managedFields.orValue([])
  .filter(m, %s).map(m, string(m.manager).substring(%d))`, isOperatorEntry, len(field.OperatorPrefix)))
}

// found defines those of a list of operators that can go on record. The API server would refuse the others.
func (w *writer) found(operators string) string {
	return w.Define("found", fmt.Sprintf(`(%s)
  .filter(id, id.matches("^[-a-z0-9]+/[-A-Za-z0-9_.]+$") && id.size() <= %d)`,
		operators, field.MaxManager-len(field.OperatorPrefix)))
}

// addToRecord returns the patch that adds the entry at its place in the API server's order.
func addToRecord(operator string) string {
	manager := cel.Text(field.OperatorPrefix) + " + " + operator
	return fmt.Sprintf(`[JSONPatch{op: "add", path: "/metadata/managedFields/" + string(object.metadata.managedFields
   .filter(m, m.?operation.orValue("") == "Apply" && !has(m.time) && m.?manager.orValue("") < %s).size()), value: %s}]`,
		manager, entry(manager, field.OperatorFields))
}

// The lowest name wins among the operators that one write finds, whatever the order of policies and parameters.
const recordLowest = `variables.found.size() == 0 || !has(object.metadata.managedFields) ? [] :
variables.onRecord.size() == 0 ? %s :
object.metadata.managedFields.transformList(i, m, %s && variables.found.min() < variables.onRecord[0],
  JSONPatch{op: "replace", path: "/metadata/managedFields/" + string(i) + "/manager",
    value: %s + variables.found.min()})`

// Whose returns the spec that records an object's operator, if its parameter lists the object.
func Whose(target olm.Target, lookup olm.Lookup) (Spec, error) {
	w := newWriter(target, target.Marks().Kinds)
	w.takes(lookup.GroupVersionKind)
	w.Require("not-on-record",
		`oldObject == null || !oldObject.metadata.?managedFields.orValue([]).exists(m, `+isOperatorEntry+`)`)
	w.Select(w.recogniser.MatchAll(w))
	w.found(lookup.Owners(w, "params"))
	w.onRecord()
	w.patch(fmt.Sprintf(recordLowest, addToRecord("variables.found.min()"), isOperatorEntry,
		cel.Text(field.OperatorPrefix)), nil)
	return w.finish(diag.Pos{File: "--all"})
}

// Lister returns the expression for all objects of a lookup's kind, in a namespace or, if that is "", in all.
type Lister func(lookup olm.Lookup, namespace string) string

// lookUpOwners has the policy itself ask the cluster, for an engine that has no parameters but can do that.
func (w *writer) lookUpOwners(list Lister) string {
	var lists []string
	for _, lookup := range w.recogniser.Lookups() {
		namespace := `""`
		if lookup.Namespaced {
			namespace = w.recogniser.Tells(w, olm.InstallNamespace)
		}
		lists = append(lists, fmt.Sprintf("%s.map(source, %s)\n  .filter(ids, ids.size() > 0).map(ids, string(ids.min()))",
			list(lookup, namespace), lookup.Owners(w, "source")))
	}
	onRecord := w.onRecord()
	found := w.found(onRecord + ".size() > 0 ? [] :\n" + strings.Join(lists, " +\n"))
	w.patch(`(${found}.size() == 0 || !has(object.metadata.managedFields) ? [] : ${add})`,
		cel.Parts{"found": found, "add": addToRecord(found + ".min()")})
	return fmt.Sprintf(`%[1]s.size() > 0 ? %[1]s[0] : %[2]s.size() > 0 ? %[2]s.min() : ""`, onRecord, found)
}
