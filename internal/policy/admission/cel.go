package admission

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// OLM marks all that it writes, but for the OperatorCondition. It compares its copies of a CSV with the original.
const writtenByOLM = `request.kind.kind == "OperatorCondition" ||
object.metadata.?labels[?"olm.managed"].orValue("") == "true" &&
!(request.kind.kind == "ClusterServiceVersion" && "olm.copiedFrom" in object.metadata.labels)`

// The API server refuses a matched request while it lacks the kind's schema, whatever the failure policy.
// So another operator's custom resources must not get that far.
const mayBeOurs = `request.kind.group in ["", "rbac.authorization.k8s.io", "apiextensions.k8s.io"] ||
object.metadata.?name.orValue("").matches(%[1]s) ||
object.metadata.?labels[?"olm.owner"].orValue("").matches(%[1]s) ||
object.metadata.?ownerReferences.orValue([]).exists(r, r.name.matches(%[1]s))`

// The CSVs that an object names, in each of the ways that OLM has.
const owners = `variables.kind == "ClusterServiceVersion" ? [string(object.metadata.name)] :
variables.kind == "CustomResourceDefinition" ?
  object.metadata.?annotations.orValue({}).filter(k, k.startsWith("operatorframework.io/installed-alongside-"))
    .map(k, string(object.metadata.annotations[k].split("/")[1])) :
("olm.owner" in variables.labels && variables.labels[?"olm.owner.kind"].orValue("ClusterServiceVersion") == "ClusterServiceVersion" ?
  [string(variables.labels["olm.owner"])] : []) +
variables.refs.filter(r, r.kind in ["ClusterServiceVersion", "OperatorCondition"]).map(r, string(r.name))`

// During an upgrade, and on a CRD after it, there are two. The later one is installed.
const installed = `variables.mine.size() == 0 ? "" :
variables.mine.all(o, o == variables.mine[0]) ? variables.mine[0] :
!variables.mine.all(o, isSemver(o.substring(%[1]d)) && !o.substring(%[1]d).contains("-")) ? "" :
variables.mine.filter(a, variables.mine.all(b, !semver(b.substring(%[1]d)).isGreaterThan(semver(a.substring(%[1]d)))))[0]`

// In a later version, the ClusterRole that OLM makes of a Role looks like the ClusterRole of an entry, but for the labels that OLM copied.
const ofEntry = `"olm.permissions.hash" in variables.labels &&
(variables.installed == %s || !variables.kind.startsWith("Cluster") || %s)`

// OLM may apply an entry's objects a second time, which takes their labels away. It never does that to such a copy.
const notACopy = `!%[1]s.exists(k, k in variables.labels) &&
(request.operation == "CREATE" || %[1]s.exists(k, k in oldObject.metadata.?labels.orValue({})))`

const keys = `[variables.key] +
(!variables.ofEntry ? [] :
 variables.kind.endsWith("Binding") ? object.?subjects.orValue([]).map(s, variables.kind + "@" + string(s.name)) :
 [variables.kind + "#" + string(variables.labels["olm.permissions.hash"]), variables.kind + "#"]) +
[variables.kind]`

// A label that a client wrote has a field manager. One that admission added has none.
const stale = `request.operation != "UPDATE" || variables.mine.size() == 0 || !has(object.metadata.managedFields) ? [] :
variables.shapes.filter(k, k in variables.labels && variables.labels[k].matches(variables.shapes[k]) &&
  !object.metadata.managedFields.exists(m, m.?manager.orValue("") != %s &&
    m.?fieldsV1[?"f:metadata"][?"f:labels"][?("f:" + k)].hasValue()))`

const wanted = `variables.row.transformMap(k, v,
  variables.installed == %[1]s || !(k + "=" + v in variables.versioned) ||
    k + "=" + v in variables.following && variables.version != "" && v.replace(%[2]s, variables.version).size() <= 63,
  variables.installed != %[1]s && k + "=" + v in variables.following ? v.replace(%[2]s, variables.version) : v)`

const patch = `!variables.ours ? [] :
(has(object.metadata.labels) || variables.wanted.size() == 0 ? [] : [JSONPatch{op: "add", path: "/metadata/labels", value: {}}]) +
variables.wanted.filter(k, !(k in variables.labels) || k in variables.stale && variables.labels[k] != variables.wanted[k])
  .map(k, JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey(k), value: variables.wanted[k]}) +
variables.stale.filter(k, !(k in variables.wanted))
  .map(k, JSONPatch{op: "remove", path: "/metadata/labels/" + jsonpatch.escapeKey(k)})`

func newSpec(r *rules.Rules, ours string) admissionv1.MutatingAdmissionPolicySpec {
	v := r.Versions
	untouched := fmt.Sprintf(notACopy, set(r.CopiedKeys))
	if r.CopyMayLackKeys || len(r.CopiedKeys) == 0 {
		untouched = strconv.FormatBool(!r.CopyMayLackKeys)
	}
	rows := map[string]map[string]string{}
	for key, labels := range r.Labels {
		rows[keyText(key)] = labels
	}
	sets, index := distinctRows(rows)
	versioned, following, shapes := versionLabels(v, rows)
	return admissionv1.MutatingAdmissionPolicySpec{
		Variables: []admissionv1.Variable{
			{Name: "kind", Expression: `string(request.kind.kind)`},
			{Name: "key", Expression: `variables.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)`},
			{Name: "labels", Expression: `object.metadata.?labels.orValue({})`},
			{Name: "refs", Expression: `object.metadata.?ownerReferences.orValue([])`},
			{Name: "owners", Expression: owners},
			{Name: "mine", Expression: `variables.owners.filter(o, o.matches(` + str(v.Pattern()) + `))`},
			{Name: "ours", Expression: ours},
			{Name: "installed", Expression: fmt.Sprintf(installed, len(v.Prefix))},
			{Name: "version", Expression: fmt.Sprintf(`variables.installed.matches(%s) ? variables.installed.substring(%d) : ""`,
				str(fmt.Sprintf("^.{%d}%s$", len(v.Prefix), olm.PlainVersion)), len(v.Prefix))},
			{Name: "ofEntry", Expression: fmt.Sprintf(ofEntry, str(v.Name), untouched)},
			{Name: "keys", Expression: keys},
			{Name: "rows", Expression: dict(index, strconv.Itoa)},
			{Name: "sets", Expression: "[" + wrap(sets) + "]"},
			{Name: "row", Expression: `variables.sets[variables.rows[variables.keys.filter(k, k in variables.rows)[0]]]`},
			{Name: "versioned", Expression: set(versioned)},
			{Name: "following", Expression: set(following)},
			{Name: "shapes", Expression: dict(shapes, func(s []string) string { return str("^(" + strings.Join(s, "|") + ")$") })},
			{Name: "wanted", Expression: fmt.Sprintf(wanted, str(v.Name), str(v.Version))},
			{Name: "stale", Expression: fmt.Sprintf(stale, str(field.Manager))},
		},
		Mutations: []admissionv1.Mutation{{PatchType: admissionv1.PatchTypeJSONPatch, JSONPatch: &admissionv1.JSONPatch{Expression: patch}}},
	}
}

// distinctRows spells each set of labels once, and returns where each row's is.
func distinctRows(rows map[string]map[string]string) (sets []string, index map[string]int) {
	index = map[string]int{}
	seen := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		literal := dict(rows[key], str)
		if _, ok := seen[literal]; !ok {
			seen[literal], sets = len(sets), append(sets, literal)
		}
		index[key] = seen[literal]
	}
	return sets, index
}

// versionLabels returns, as key=value, the labels that state a version and those that can follow it.
func versionLabels(versions olm.Versions, rows map[string]map[string]string) (versioned, following []string, shapes map[string][]string) {
	shapes = map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		for k, v := range rows[key] {
			if !versions.States(k, v) || slices.Contains(versioned, k+"="+v) {
				continue
			}
			versioned, shapes[k] = append(versioned, k+"="+v), append(shapes[k], versions.ValuePattern(k, v))
			if versions.Follows(k, v) {
				following = append(following, k+"="+v)
			}
		}
	}
	return versioned, following, shapes
}
