package mutation

import (
	"fmt"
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

const managersOf = `%s.transformMap(k, v, object.metadata.?managedFields.orValue([])
  .filter(m, %s).map(m, string(m.?manager.orValue(""))))`

// managers defines who wrote each key that the object has.
func (w *writer) managers(s field.Slot) string {
	return w.Define(s.Key()+"Managers", fmt.Sprintf(managersOf, w.present(s), owns("m.?fieldsV1", s)))
}

// The policy also adopts a right value that nobody owns: an earlier olmlabel's policies kept no record.
const ownKeys = `%[1]s.filter(k, !(k in %[2]s) || %[3]s ||
  has(object.metadata.managedFields) && %[2]s[k] == %[1]s[k] && (%[4]s))`

// An entry of an Apply without a time is the first in the API server's order, so putting it there causes no write.
const record = `(%[1]s ? [] :
 object.metadata.?managedFields.orValue([])
   .transformList(i, m, %[2]s, JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
 (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
 (variables.record.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: %[3]s}]))`

// entry returns one of managedFields.
func entry(manager, fields string) string {
	return fmt.Sprintf(`{"manager": dyn(%s),
   "operation": dyn("Apply"), "apiVersion": dyn(object.apiVersion), `+
		`"fieldsType": dyn("FieldsV1"), "fieldsV1": dyn(%s)}`,
		manager, fields)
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
	d.patch(record, unchanged, isRecord, entry(cel.Text(d.manager), "variables.record"))
}

func (d delivery) defineRecord(ofObject, ofPods []string) {
	fields := `?"f:metadata": optional.ofNonZeroValue(dyn({` + cel.Wrap(ofObject) + `}))`
	if len(ofPods) > 0 {
		pods := d.Define("podRecord", "{"+cel.Wrap(ofPods)+"}")
		fields += fmt.Sprintf(`,
 ?"f:spec": %[1]s.size() == 0 ? optional.none() : optional.of(dyn({"f:template": {"f:metadata": %[1]s}}))`, pods)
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
		d.patch(`%s.filter(k, %s).map(k, JSONPatch{op: "remove", %s})`, valuesIn(slot), dropped, path)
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
	own := d.Define("own"+title(slot), fmt.Sprintf(ownKeys, wanted, present, d.mayChange(managers), adopted))
	d.patch(`(%s.size() == 0 || has(object.%s) ? [] : [JSONPatch{op: "add", path: "%s", value: {}}])`,
		own, strings.Join(slot.InObject(), "."), pointer)
	d.patch(`%s.map(k, JSONPatch{op: "add", %s, value: %s[k]})`, own, path, wanted)
	d.patch(`%s.filter(k, !(k in %s) && %s).map(k, JSONPatch{op: "remove", %s})`, present, wanted, dropped, path)
	return []string{
		fmt.Sprintf(`?"f:%s": optional.ofNonZeroValue(%s.transformMapEntry(i, k, {"f:" + k: {}}))`, slot.Name, own),
	}
}

// The list is one field to the API server, so no record can say which names are the policy's. It only adds.
const pullSecrets = `(%[1]s.size() == 0 || has(object.imagePullSecrets) ? [] : ` +
	`[JSONPatch{op: "add", path: "/imagePullSecrets", value: []}]) +
%[1]s.filter(name, !object.?imagePullSecrets.orValue([]).exists(s, s.?name.orValue("") == name))
  .map(name, JSONPatch{op: "add", path: "/imagePullSecrets/-", value: {"name": name}})`

func (d delivery) addPullSecrets(slot field.Slot) {
	if wanted := d.wanted(slot); wanted != "" {
		d.patch(pullSecrets, wanted)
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
