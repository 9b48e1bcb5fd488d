package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// FieldManager is the name under which "verify --fix" writes. The policy treats those labels as its own.
const FieldManager = "olmlabel"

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

// In a later version, the twin of a Role looks like the ClusterRole of an entry, but for the labels that OLM copied.
const ofEntry = `"olm.permissions.hash" in variables.labels &&
(variables.installed == %s || !variables.kind.startsWith("Cluster") || %s)`

// OLM may apply an entry's objects a second time, which takes their labels away. It never does that to a twin.
const noTwin = `!%[1]s.exists(k, k in variables.labels) &&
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

// mainSpec is for the objects that name their CSV, and for those whose name is unique in the cluster.
func (t *table) mainSpec() admission.MutatingAdmissionPolicySpec {
	spec := t.spec(fmt.Sprintf(`variables.mine.size() > 0 || variables.owners.size() == 0 && (
  request.?namespace.orValue("") in ["", %s] && variables.key in %s ||
  variables.kind == "ClusterRole" && variables.refs.exists(r, r.name in %s))`, str(metav1.NamespaceSystem), set(t.global), set(t.apis())))
	spec.MatchConstraints = writesTo(slices.Collect(maps.Keys(manifest.Kinds)))
	spec.MatchConditions = []admission.MatchCondition{
		{Name: "written-by-olm", Expression: writtenByOLM},
		{Name: "may-be-ours", Expression: fmt.Sprintf(mayBeOurs, str(t.release.pattern()))},
	}
	return spec
}

// shippedSpec is for the shipped Roles, bindings and accounts. Another operator may ship the same name, so
// they count only in a namespace that has a Subscription to this one.
func (t *table) shippedSpec() admission.MutatingAdmissionPolicySpec {
	spec := t.spec(`variables.owners.size() == 0 && variables.key in ` + set(t.local))
	spec.MatchConstraints = writesTo([]string{"Role", "RoleBinding", "ServiceAccount"})
	spec.MatchConstraints.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"olm.managed": "true"}}
	spec.ParamKind = &admission.ParamKind{APIVersion: "operators.coreos.com/v1alpha1", Kind: "Subscription"}
	spec.MatchConditions = []admission.MatchCondition{{Name: "subscribed", Expression: fmt.Sprintf(
		`params.spec.name == %s || params.?status.?currentCSV.orValue("").matches(%s)`, str(t.plan.Package), str(t.release.pattern()))}}
	return spec
}

func (t *table) spec(ours string) admission.MutatingAdmissionPolicySpec {
	r := t.release
	untouched := fmt.Sprintf(noTwin, set(t.copied))
	if t.bareTwins || len(t.copied) == 0 {
		untouched = strconv.FormatBool(!t.bareTwins)
	}
	sets, index := t.distinctRows()
	versioned, following, shapes := t.versionLabels()
	return admission.MutatingAdmissionPolicySpec{
		Variables: []admission.Variable{
			{Name: "kind", Expression: `string(request.kind.kind)`},
			{Name: "key", Expression: `variables.kind + "/" + string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)`},
			{Name: "labels", Expression: `object.metadata.?labels.orValue({})`},
			{Name: "refs", Expression: `object.metadata.?ownerReferences.orValue([])`},
			{Name: "owners", Expression: owners},
			{Name: "mine", Expression: `variables.owners.filter(o, o.matches(` + str(r.pattern()) + `))`},
			{Name: "ours", Expression: ours},
			{Name: "installed", Expression: fmt.Sprintf(installed, len(r.prefix))},
			{Name: "version", Expression: fmt.Sprintf(`variables.installed.matches(%s) ? variables.installed.substring(%d) : ""`,
				str(fmt.Sprintf("^.{%d}%s$", len(r.prefix), plainVersion)), len(r.prefix))},
			{Name: "ofEntry", Expression: fmt.Sprintf(ofEntry, str(r.name), untouched)},
			{Name: "keys", Expression: keys},
			{Name: "rows", Expression: dict(index, strconv.Itoa)},
			{Name: "sets", Expression: "[" + wrap(sets) + "]"},
			{Name: "row", Expression: `variables.sets[variables.rows[variables.keys.filter(k, k in variables.rows)[0]]]`},
			{Name: "versioned", Expression: set(versioned)},
			{Name: "following", Expression: set(following)},
			{Name: "shapes", Expression: dict(shapes, func(s []string) string { return str("^(" + strings.Join(s, "|") + ")$") })},
			{Name: "wanted", Expression: fmt.Sprintf(wanted, str(r.name), str(r.version))},
			{Name: "stale", Expression: fmt.Sprintf(stale, str(FieldManager))},
		},
		Mutations: []admission.Mutation{{PatchType: admission.PatchTypeJSONPatch, JSONPatch: &admission.JSONPatch{Expression: patch}}},
	}
}

// distinctRows spells each set of labels once, and returns where each row's is.
func (t *table) distinctRows() (sets []string, index map[string]int) {
	index = map[string]int{}
	seen := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(t.rows)) {
		literal := dict(t.rows[key], str)
		if _, ok := seen[literal]; !ok {
			seen[literal], sets = len(sets), append(sets, literal)
		}
		index[key] = seen[literal]
	}
	return sets, index
}

// versionLabels returns, as key=value, the labels that state a version and those that can follow it.
func (t *table) versionLabels() (versioned, following []string, shapes map[string][]string) {
	shapes = map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(t.rows)) {
		for k, v := range t.rows[key] {
			if !t.release.binds(k, v) || slices.Contains(versioned, k+"="+v) {
				continue
			}
			versioned, shapes[k] = append(versioned, k+"="+v), append(shapes[k], t.release.shape(k, v))
			if t.release.follows(k, v) {
				following = append(following, k+"="+v)
			}
		}
	}
	return versioned, following, shapes
}

// maxExpression is the length at which the API server's CEL parser gives up.
const maxExpression = 100_000

func (t *table) checkSize(variables []admission.Variable) error {
	for _, v := range variables {
		if len(v.Expression) > maxExpression {
			return diag.Errorf(t.files.Set.CSV.Pos("spec", "install", "spec"), "declare labels for fewer single entries",
				"the policy's %s would be over the API server's limit of %d characters", v.Name, maxExpression)
		}
	}
	return nil
}
