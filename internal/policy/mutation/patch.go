package mutation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// A policy may change or remove only what it added. It records that as an entry of managedFields, which bumps no
// generation and reaches no pod, and from which the API server takes a key as soon as a client changes its value.

const managersOf = `%s.transformMap(k, v, object.metadata.?managedFields.orValue([])
  .filter(m, m.?fieldsV1[?"f:metadata"][?"f:%s"][?("f:" + k)].hasValue()).map(m, string(m.?manager.orValue(""))))`

// managers defines who wrote each key that the object has.
func (b *builder) managers(f *field.Field) string {
	return b.Define(f.Noun+"Managers", fmt.Sprintf(managersOf, b.present(f), f.Name))
}

func (b *builder) present(f *field.Field) string {
	return b.Define(f.Name, fmt.Sprintf(`object.metadata.?%s.orValue({})`, f.Name))
}

func (b *builder) ourManagers() string { return cel.Set([]string{b.Name, b.FormerName, field.Manager}) }

// The policy also adopts a right value that nobody owns: an earlier olmlabel's policies kept no record.
const ownKeys = `%[1]s.filter(k, !(k in %[2]s) || %[3]s[k].exists(m, m in %[4]s) ||
  has(object.metadata.managedFields) && %[2]s[k] == %[1]s[k] && %[5]s)`

// An entry of an Apply without a time is the first in the API server's order, so putting it there causes no write.
const record = `(%[1]s == %[2]s ? [] :
 object.metadata.?managedFields.orValue([]).transformList(i, m, m.?manager.orValue("") == %[3]s, JSONPatch{op: "remove", path: "/metadata/managedFields/" + string(i)}) +
 (has(object.metadata.managedFields) ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields", value: []}]) +
 (%[2]s.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/managedFields/0", value: {"manager": dyn(%[3]s), "operation": dyn("Apply"),
   "apiVersion": dyn(object.apiVersion), "fieldsType": dyn("FieldsV1"), "fieldsV1": dyn({"f:metadata": %[2]s})}}]))`

// deliver adds the patches. Even a field without values needs one, for what an earlier policy added.
func (b *builder) deliver() {
	recorded := b.Define("recorded", `(object.metadata.?managedFields.orValue([]).filter(m, m.?manager.orValue("") == `+cel.Text(b.Name)+
		`).map(m, m.fieldsV1["f:metadata"]) + [dyn({})])[0]`)
	var entries []string
	for _, f := range field.Metadata {
		path := fmt.Sprintf(`path: "/metadata/%s/" + jsonpatch.escapeKey(k)`, f.Name)
		dropped := fmt.Sprintf(`%s[?"f:%s"][?("f:" + k)].hasValue()`, recorded, f.Name)
		if b.Tables[f] == nil {
			b.patch(`object.metadata.?%s.orValue({}).filter(k, %s).map(k, JSONPatch{op: "remove", %s})`, f.Name, dropped, path)
			continue
		}
		wanted, present := b.wanted(f), b.present(f)
		adopted := b.recogniser.Unclaimed(b.managers(f) + "[k]")
		if stale := b.unrecordedVersions(f); stale != "" {
			adopted, dropped = adopted+" || k in "+stale, "("+dropped+" || k in "+stale+")"
		}
		own := b.Define("own"+title(f), fmt.Sprintf(ownKeys, wanted, present, b.managers(f), b.ourManagers(), adopted))
		b.patch(`(has(object.metadata.%[1]s) || %[2]s.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/%[1]s", value: {}}])`, f.Name, own)
		b.patch(`%s.map(k, JSONPatch{op: "add", %s, value: %s[k]})`, own, path, wanted)
		b.patch(`%s.filter(k, !(k in %s) && %s).map(k, JSONPatch{op: "remove", %s})`, present, wanted, dropped, path)
		entries = append(entries, fmt.Sprintf(`?"f:%s": optional.ofNonZeroValue(%s.transformMapEntry(i, k, {"f:" + k: {}}))`, f.Name, own))
	}
	b.patch(record, recorded, b.Define("record", "{"+cel.Wrap(entries)+"}"), cel.Text(b.Name))
	if b.Tables[field.PullSecrets] != nil {
		b.patch(pullSecrets, b.wanted(field.PullSecrets))
	}
}

func (b *builder) patch(format string, args ...any) {
	b.patches = append(b.patches, fmt.Sprintf(format, args...))
}

// The list is one field to the API server, so no record can say which names are the policy's. It only adds.
const pullSecrets = `(%[1]s.size() == 0 || has(object.imagePullSecrets) ? [] : [JSONPatch{op: "add", path: "/imagePullSecrets", value: []}]) +
%[1]s.filter(name, !object.?imagePullSecrets.orValue([]).exists(s, s.?name.orValue("") == name))
  .map(name, JSONPatch{op: "add", path: "/imagePullSecrets/-", value: {"name": name}})`

// unrecordedVersions defines the version labels that a policy without a record must have added: no client wrote them.
// It returns "" if no label states a version.
func (b *builder) unrecordedVersions(f *field.Field) string {
	shapes := map[string][]string{}
	for _, row := range b.Tables[f].All() {
		for k, v := range row {
			if shape := b.Versions.ValuePattern(k, v); f == field.Labels && b.Versions.States(f, k, v) && !slices.Contains(shapes[k], shape) {
				shapes[k] = append(shapes[k], shape)
			}
		}
	}
	if len(shapes) == 0 {
		return ""
	}
	managers := b.managers(f)
	return b.Define("unrecorded", cel.Dict(shapes, func(s []string) string { return cel.Text("^(" + strings.Join(s, "|") + ")$") })+fmt.Sprintf(
		`.transformList(k, shape,
  has(object.metadata.managedFields) && k in variables.labels && variables.labels[k].matches(shape) && %s[k].all(m, m == %s), k)`, managers, cel.Text(field.Manager)))
}
