package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
)

const tenantConfig = `formatVersion: 1
pods: true
labels: {of: "{{.Package}}"}
namespaces:
  a: {labels: {cost: a}}
  b: {labels: {cost: b}}
packages:
  lamp: {extension: light}
`

func tenantAdmitter(t *testing.T) *admitter {
	return newAdmitter(t, "--all", "--pod-templates", "--config", configFile(t, tenantConfig))
}

// crdOf returns a CRD with OLM's annotation for each namespace, and the labels of some Operators.
func crdOf(t *testing.T, namespaces, operators string) *unstructured.Unstructured {
	u := written(t, `{kind: CustomResourceDefinition, metadata: {name: bulbs}}`)
	annotations := map[string]string{}
	for _, namespace := range strings.Fields(namespaces) {
		annotations["operatorframework.io/installed-alongside-"+namespace] = namespace + "/x.v1.0.0"
	}
	u.SetAnnotations(annotations)
	for _, name := range strings.Fields(operators) {
		u.SetLabels(labels.Merge(u.GetLabels(), labels.Set{"operators.coreos.com/" + name: ""}))
	}
	return u
}

// rewritten returns an object that OLM writes over an old one. The API server keeps the old managedFields.
func rewritten(u, old *unstructured.Unstructured) *unstructured.Unstructured {
	u.SetManagedFields(old.GetManagedFields())
	return u
}

func TestNoLookupRunsForALargeKind(t *testing.T) {
	large := []string{"customresourcedefinitions", "clusterserviceversions", "configmaps", "secrets", "deployments"}
	lookups := 0
	for _, p := range tenantAdmitter(t).policies {
		if p.ParamKind == nil {
			continue
		}
		lookups++
		for _, rule := range p.MatchConstraints.ResourceRules {
			for _, resource := range rule.Resources {
				testutil.Same(t, p.ParamKind.Kind+" for "+resource, false, slices.Contains(large, resource))
			}
		}
	}
	testutil.Same(t, "lookups", 3, lookups)
}

func TestALargeObjectSaysWhoseItIs(t *testing.T) {
	a := tenantAdmitter(t)
	long := strings.Repeat("p", 55)
	for _, tt := range []struct{ rule, namespaces, operators, want string }{
		{"a new CRD names its namespace", "a", "", "cost=a"},
		{"the label adds the package", "a", "my.lamp.a", "cost=a,of=my.lamp"},
		{"another namespace's label does not count", "a", "lamp.b", "cost=a"},
		{"of two new operators the lower wins", "b a", "x.b y.a", "cost=a,of=y"},
		{"a label that is cut", "team-abcdef", long + ".team-ab", "of=" + long},
		{"one that is cut at a dash", "team-a-bc", long + ".team-a", "of=" + long},
		{"a short label is not cut", "team-a-bc", "x.team-a", ""},
		{"a label without a namespace says nothing", "a", strings.Repeat("p", 63), "cost=a"},
	} {
		got := a.admit(crdOf(t, tt.namespaces, tt.operators), nil).GetLabels()
		testutil.Same(t, tt.rule, tt.want, spell(got))
	}
}

func TestACRDFollowsItsOperators(t *testing.T) {
	a := tenantAdmitter(t)
	u := a.admit(crdOf(t, "b", "x.b"), nil)
	for _, step := range []struct{ rule, namespaces, operators, want string }{
		{"a second install takes the labels off, and changes nothing", "a b", "", "cost=b,of=x"},
		{"nor does its label", "a b", "y.a", "cost=b,of=x"},
		{"once the first is gone, the CRD is the second's", "a", "y.a", "cost=a,of=y"},
		{"an install in another namespace takes it at once", "b", "", "cost=b"},
		{"and names its package soon after", "b", "y.b", "cost=b,of=y"},
		{"another package in that namespace takes it too", "b", "z.b", "cost=b,of=z"},
	} {
		u = a.admit(rewritten(crdOf(t, step.namespaces, step.operators), u), u)
		testutil.Same(t, step.rule, step.want, spell(u.GetLabels()))
		testutil.Same(t, "a second write changes nothing", u.Object, a.admit(u.DeepCopy(), u).Object)
	}
}

func TestAPodTemplateIsRightAtOnce(t *testing.T) {
	a := tenantAdmitter(t)
	created := a.admit(written(t, `{kind: Deployment, metadata: {name: d, namespace: a}, spec: {selector: {}, template: {
		metadata: {annotations: {operatorframework.io/properties:
			'{"properties":[{"type":"olm.package","value":{"packageName":"lamp","version":"1.0.0"}}]}'}}}}}`), nil)
	ofPods, _, _ := unstructured.NestedStringMap(created.Object, "spec", "template", "metadata", "labels")
	testutil.Same(t, "at creation", "cost=a,of=lamp", spell(ofPods))

	adopted := created.DeepCopy()
	adopted.SetLabels(labels.Merge(adopted.GetLabels(), labels.Set{"operators.coreos.com/lamp.a": ""}))
	testutil.Same(t, "when OLM adds its label", adopted.Object, a.admit(adopted.DeepCopy(), created).Object)
}

func TestARoleGoesToAnotherOperatorOnlyIfItsOwnIsGone(t *testing.T) {
	const role = `{kind: ClusterRole, metadata: {name: r,
		ownerReferences: [{kind: CustomResourceDefinition, name: bulbs}]}}`
	operator := func(namespace string, kinds ...string) *unstructured.Unstructured {
		var refs []string
		for _, kind := range kinds {
			refs = append(refs, fmt.Sprintf("{kind: %s, name: bulbs, namespace: %s}", kind, namespace))
		}
		return object(t, fmt.Sprintf(`{kind: Operator, metadata: {name: x.%s}, status: {components: {refs: [%s]}}}`,
			namespace, strings.Join(refs, ", ")))
	}
	const crd, subscription = "CustomResourceDefinition", "Subscription"
	a := tenantAdmitter(t)
	for range len(a.policies) { // the API server runs policies in any order
		a.policies = append(a.policies[1:], a.policies[0])
		a.others = []*unstructured.Unstructured{operator("b", crd, subscription)}
		first := a.admit(written(t, role), nil)
		for _, tt := range []struct {
			rule, want string
			operators  []*unstructured.Unstructured
		}{
			{"both are installed", "b/x", []*unstructured.Unstructured{operator("a", crd, subscription), a.others[0]}},
			{
				"the first has not yet adopted the CRD again", "b/x",
				[]*unstructured.Unstructured{operator("b", subscription), operator("a", crd, subscription)},
			},
			{"nobody is installed", "b/x", []*unstructured.Unstructured{operator("b", crd)}},
			{"the first is gone", "a/x", []*unstructured.Unstructured{operator("b", crd), operator("a", crd, subscription)}},
		} {
			a.others = tt.operators
			u := a.admit(first.DeepCopy(), first)
			testutil.Same(t, tt.rule, tt.want, olm.Recorded(u))
			testutil.Same(t, tt.rule, "cost="+tt.want[:1]+",of=x", spell(u.GetLabels()))
			testutil.Same(t, "a nominee stays", false, slices.ContainsFunc(u.GetManagedFields(),
				func(e metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(e.Manager, field.NomineePrefix) }))
		}
	}
}

func TestOnOLMv1ALargeObjectGoesByItsExtension(t *testing.T) {
	a := tenantAdmitter(t)
	of := func(kind, extension string) *unstructured.Unstructured {
		u := written(t, `{kind: `+kind+`, metadata: {name: x, annotations: {meta.helm.sh/release-namespace: a}}}`)
		u.SetLabels(labels.Set{
			"olm.operatorframework.io/owner-kind": "ClusterExtension",
			"olm.operatorframework.io/owner-name": extension,
		})
		return u
	}
	a.param = object(t, `{kind: ClusterExtension, metadata: {name: odd},
		spec: {namespace: a, source: {catalog: {packageName: even}}}}`)
	for _, tt := range []struct{ rule, kind, extension, want string }{
		{"an extension is named after its package", "CustomResourceDefinition", "kite", "cost=a,of=kite"},
		{"unless the config names it", "CustomResourceDefinition", "light", "cost=a,of=lamp"},
		{"a small kind is looked up", "ClusterRole", "odd", "cost=a,of=even"},
	} {
		testutil.Same(t, tt.rule, tt.want, spell(a.admit(of(tt.kind, tt.extension), nil).GetLabels()))
	}
}

func TestTheVersionInACSVsName(t *testing.T) {
	a := newAdmitter(t, "--all", "--label=v={{.Version}}")
	for names, want := range map[string]string{
		"x.v1.2.3":                   "v=1.2.3",
		"x-v1.2.3-4":                 "v=1.2.3",
		"my.lamp-v1.2.3-4":           "v=1.2.3",
		"x.v1.2.3-4":                 "",
		"x-v1.2.3-rc1":               "",
		"x.v1.2.3.4":                 "",
		"x.v1.9.0 x-v1.10.0-2":       "v=1.10.0",
		"x-v1.10.0-10 x-v1.9.0-2":    "v=1.10.0",
		"x-v1.10.0-1 x.v2.0.0-beta1": "",
	} {
		u := written(t, `{kind: ConfigMap, metadata: {name: c}}`)
		var owners []metav1.OwnerReference
		for _, name := range strings.Fields(names) {
			owners = append(owners, metav1.OwnerReference{Kind: "ClusterServiceVersion", Name: name})
		}
		u.SetOwnerReferences(owners)
		testutil.Same(t, names, want, spell(a.admit(u, nil).GetLabels()))
	}
}
