package mutation

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// A policy may change or remove only what it added. It records that as an entry of managedFields, which bumps no
// generation and reaches no pod, and from which the API server takes a key as soon as a client changes its value.

// delivery is how one policy sets values.
type delivery struct {
	*writer
	// manager is the name that it records under.
	manager string
	// mayChange returns whether a key with a list of managers is the policy's.
	mayChange func(managers string) string
	// yields, if set, returns whether such a key is another policy's, though it is on this one's record.
	yields func(managers string) string
	// wanted defines the values for a slot, or returns "" if none are declared.
	wanted func(field.Slot) string
	// unrecorded, if set, defines further keys that count as recorded, or returns "".
	unrecorded func(field.Slot) string
	// hasPods is set if the policy matches Deployments.
	hasPods bool
}

func title(s field.Slot) string { return strings.ToUpper(s.Key()[:1]) + s.Key()[1:] }

// Wanted returns the name of the variable with the values for a slot.
func Wanted(s field.Slot) string { return "wanted" + title(s) }

// valuesIn returns the map that the object has in a slot.
func valuesIn(s field.Slot) string {
	return "object.?" + strings.Join(s.InObject(), ".?") + ".orValue({})"
}

func (w *writer) present(s field.Slot) string { return w.Define(s.Key(), valuesIn(s)) }

// owns returns whether a fieldsV1 has the key k of a slot.
func owns(fields string, s field.Slot) string {
	return fields + `[?"f:` + strings.Join(s.InObject(), `"][?"f:`) + `"][?("f:" + k)].hasValue()`
}

const managersOf = `${present}.transformMap(k, v, object.metadata.?managedFields.orValue([])
  .filter(m, ${ownsKey}).map(m, string(m.?manager.orValue(""))))`

// managers defines who wrote each key that the object has.
func (w *writer) managers(s field.Slot) string {
	parts := cel.Parts{"present": w.present(s), "ownsKey": owns("m.?fieldsV1", s)}
	return w.Define(s.Key()+"Managers", cel.Fill(managersOf, parts))
}

// The policy also adopts a right value that nobody owns: an earlier olmlabel's policies kept no record.
const ownKeys = `${wanted}.filter(k, !(k in ${present}) || ${mayChange} ||
  has(object.metadata.managedFields) && ${present}[k] == ${wanted}[k] && (${adopted}))`

// An entry of an Apply without a time is the first in the API server's order, so putting it there causes no write.
const record = `(${unchanged} ? [] :
 object.metadata.?managedFields.orValue([])
   .transformList(i, m, ${isRecord}, JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
 (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
 (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: ${entry}}]))`

const managedFieldsEntry = `{"manager": dyn(${manager}),
   "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), ` +
	`"fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(${fields})}`

// entry returns an entry of managedFields.
func entry(manager, fields string) string {
	return cel.Fill(managedFieldsEntry, cel.Parts{"manager": manager, "fields": fields})
}

// deliver adds the patches. Even a slot without values needs one, for what an earlier policy added.
func (d delivery) deliver() {
	isRecord := `m.?manager.orValue("") == ` + cel.Text(d.manager) + ` && m.?operation.orValue("") == "Apply"`
	d.Define("recorded",
		`(object.metadata.?managedFields.orValue([]).filter(m, `+isRecord+`).map(m, m.fieldsV1) + [dyn({})])[0]`)

	var ofObject, ofPods []string
	for _, slot := range field.Slots {
		switch {
		case slot.Field == field.PullSecrets:
			d.addPullSecrets(slot)
		case !slot.Pods:
			ofObject = append(ofObject, d.deliverTo(slot)...)
		case d.hasPods:
			ofPods = append(ofPods, d.deliverTo(slot)...)
		}
	}
	d.defineRecord(ofObject, ofPods)

	unchanged := "variables.recorded == variables.record"
	if d.yields != nil { // the other policy has put its entry first, which is not the API server's order
		unchanged += " && (variables.record.size() == 0 || object.metadata.managedFields[0].?manager.orValue(\"\") == " +
			cel.Text(d.manager) + ")"
	}
	d.patch(record, cel.Parts{
		"unchanged": unchanged,
		"isRecord":  isRecord,
		"entry":     entry(cel.Text(d.manager), "variables.record"),
	})
}

func (d delivery) defineRecord(ofObject, ofPods []string) {
	fields := `?"f:metadata": optional.ofNonZeroValue(dyn({` + cel.Wrap(ofObject) + `}))`
	if len(ofPods) > 0 {
		pods := d.Define("podRecord", "{"+cel.Wrap(ofPods)+"}")
		fields += cel.Fill(`,
 ?"f:spec": ${pods}.size() == 0 ? optional.none() : optional.of(dyn({"f:template": {"f:metadata": ${pods}}}))`,
			cel.Parts{"pods": pods})
	}
	d.Define("record", "{"+fields+"}")
}

// deliverTo adds the patches for a slot, and returns its part of the record, if it has one.
func (d delivery) deliverTo(slot field.Slot) []string {
	pointer := "/" + strings.Join(slot.InObject(), "/")
	path := `path: "` + pointer + `/" + jsonpatch.escapeKey(k)`
	dropped := owns("variables.recorded", slot)
	wanted := d.wanted(slot)
	if d.yields != nil {
		dropped += " && !" + d.yields(d.managers(slot)+"[k]")
	}
	if wanted == "" {
		d.patch(`${present}.filter(k, ${dropped}).map(k, JSONPatch{op: "remove", ${path}})`,
			cel.Parts{"present": valuesIn(slot), "dropped": dropped, "path": path})
		return nil
	}

	present := d.present(slot)
	managers := d.managers(slot) + "[k]"
	adopted := d.recogniser.Unclaimed(managers)
	if d.unrecorded != nil {
		if keys := d.unrecorded(slot); keys != "" {
			adopted += " || k in " + keys
			dropped = "(" + dropped + " || k in " + keys + ")"
		}
	}
	parts := cel.Parts{
		"wanted":    wanted,
		"present":   present,
		"mayChange": d.mayChange(managers),
		"adopted":   adopted,
		"dropped":   dropped,
		"slot":      strings.Join(slot.InObject(), "."),
		"name":      slot.Name,
		"pointer":   pointer,
		"path":      path,
	}
	parts["own"] = d.Define("own"+title(slot), cel.Fill(ownKeys, parts))
	d.patch(`(${own}.size() == 0 || has(object.${slot}) ? [] : [JSONPatch{op: "add", path: "${pointer}", value: {}}])`,
		parts)
	d.patch(`${own}.map(k, JSONPatch{op: "add", ${path}, value: ${wanted}[k]})`, parts)
	d.patch(`${present}.filter(k, !(k in ${wanted}) && ${dropped}).map(k, JSONPatch{op: "remove", ${path}})`, parts)
	return []string{
		cel.Fill(`?"f:${name}": optional.ofNonZeroValue(${own}.transformMapEntry(i, k, {"f:" + k: {}}))`, parts),
	}
}

// The list is one field to the API server, so no record can say which names are the policy's. It only adds.
const pullSecrets = `(${wanted}.size() == 0 || has(object.imagePullSecrets) ? [] : ` +
	`[JSONPatch{op: "add", path: "/imagePullSecrets", value: []}]) +
${wanted}.filter(name, !object.?imagePullSecrets.orValue([]).exists(s, s.?name.orValue("") == name))
  .map(name, JSONPatch{op: "add", path: "/imagePullSecrets/-", value: {"name": name}})`

func (d delivery) addPullSecrets(slot field.Slot) {
	if wanted := d.wanted(slot); wanted != "" {
		d.patch(pullSecrets, cel.Parts{"wanted": wanted})
	}
}

// A key that the Deployment's selector looks at is never set, so the selector keeps matching.
const notSelected = `.transformMap(k, v, !(k in object.spec.selector.?matchLabels.orValue({})) &&
  !object.spec.selector.?matchExpressions.orValue([]).exists(e, e.key == k), v)`

// defineWanted confines pod values to where they are safe.
func (w *writer) defineWanted(slot field.Slot, values string) string {
	if slot.Pods {
		values = `object.kind != "Deployment" ? {} : (` + values + ")"
		if slot.Selectable {
			values += notSelected
		}
	}
	return w.Define(Wanted(slot), values)
}
