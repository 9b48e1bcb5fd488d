package applied_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/verify"
)

// Two rules exist twice: in Go for plan and verify, and in CEL for the policies. These tests hold one against the
// other.

// fixed runs "verify --all --fix" on a recorded cluster without a policy, and so gives the answer of the Go code.
func fixed(t *testing.T, configText string) (*replay.Cluster, []report.Row) {
	server := replay.Serve(t, replay.Read(t, replay.Plain))
	result := verify.Run(t.Context(), verify.Request{
		Inputs:     config.Inputs{File: fixture.Config(t, configText)},
		Kubeconfig: server.Kubeconfig,
		Repair:     verify.Repair{Fix: true},
		Announce:   func(finding.Problem) {},
	})
	rows := slices.DeleteFunc(result.Rows, func(r report.Row) bool { return r.LeftBehind })
	if len(rows) < 50 {
		t.Fatalf("verify lists only %d objects for\n%s\n%v", len(rows), configText, result.Operators)
	}
	return server, rows
}

func objectOf(t *testing.T, c *replay.Cluster, row report.Row) *olm.Live {
	for _, u := range c.Objects {
		if u.GetKind() == row.Kind && u.GetNamespace() == row.Namespace && u.GetName() == row.Name {
			return u
		}
	}
	t.Fatalf("the cluster lacks %v", row.Object)
	return nil
}

// nominated returns an object as the lookups pass it on to the main policy.
func nominated(c *replay.Cluster, u *olm.Live) *olm.Live {
	entries := u.GetManagedFields()
	for _, lookup := range c.Objects {
		isLookup := lookup.GetKind() == "MutatingAdmissionPolicy" && strings.Count(lookup.GetName(), ".") == 3
		if !isLookup {
			continue
		}
		for _, source := range c.Objects {
			if kind, _, _ := unstructured.NestedString(lookup.Object, "spec", "paramKind", "kind"); kind != source.GetKind() {
				continue
			}
			for _, id := range applied.Nominees(lookup, u, source) {
				entries = append(entries, metav1.ManagedFieldsEntry{Manager: field.NomineePrefix + id})
			}
		}
	}
	u = u.DeepCopy()
	u.SetManagedFields(entries)
	return u
}

func isWorking(row report.Row) bool { return row.Operator == "" }

func policyOf(t *testing.T, found []*applied.Policy, row report.Row) *applied.Policy {
	suffix := "." + row.OLM
	if isWorking(row) {
		suffix += rules.WorkingSuffix
	}
	for _, p := range found {
		if strings.HasSuffix(p.Name, suffix) {
			return p
		}
	}
	t.Fatalf("no policy for OLM %s", row.OLM)
	return nil
}

func TestGoAndCELAgreeWhoseAnObjectIs(t *testing.T) {
	const configText = "labels: {operator: '{{.Package}}'}\n"
	_, rows := fixed(t, configText)
	server, found := findFor(t, admission.Engine{APIVersion: "v1"}, configText, func(*replay.Cluster) {})
	for _, row := range slices.DeleteFunc(rows, isWorking) {
		u := nominated(server, objectOf(t, server, row))
		p := policyOf(t, found, row)
		pkg := p.Wants(u, "")[field.Slot{Field: field.Labels}]["operator"]
		testutil.Same(t, fmt.Sprint("the package of ", row.Object), row.Operator, pkg)
		if operator := p.OperatorOf(u); operator != "" {
			testutil.Same(t, fmt.Sprint("the operator of ", row.Object), row.InstalledIn+"/"+row.Operator, operator)
		}
	}
}

// randomConfig has values for three keys at every level, each value different from all others.
type randomConfig struct {
	*rand.Rand
	values int
}

func (r *randomConfig) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r *randomConfig) someValues() string {
	var pairs []string
	for _, key := range []string{"k1", "k2", "k3"} {
		if r.IntN(2) == 0 {
			r.values++
			variable := r.pick("", "", "-{{.Package}}", "-{{ .Namespace }}")
			pairs = append(pairs, fmt.Sprintf("%s: 'v%d%s'", key, r.values, variable))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// section returns the keys of a section, with a separator between them.
func (r *randomConfig) section(separator string) string {
	var entries []string
	for range r.IntN(4) {
		effect := r.pick("skip: true", "skip: false", "skip: false, labels: "+r.someValues(),
			"skip: true, annotations: "+r.someValues())
		entries = append(entries, fmt.Sprintf("{kind: %s, name: '%s', optional: true, %s}",
			r.pick("ClusterRole", "Role", "Service", "CustomResourceDefinition", "ServiceAccount"),
			r.pick("*", "shop*", "*i*", "*-service"), effect))
	}
	return strings.Join([]string{
		"labels: " + r.someValues(),
		"annotations: " + r.someValues(),
		"skipKinds: [" + r.pick("", "", "Secret", "RoleBinding", "ClusterRole") + "]",
		"objects: [" + strings.Join(entries, ", ") + "]",
	}, separator)
}

func (r *randomConfig) String() string {
	return fmt.Sprintf("%s\nnamespaces: {%s: {%s}, %q: {%s}, %q: {%s}}\npackages: {%s: {%s}}\n",
		strings.Replace(r.section("\n"), "labels: {", "labels: {k0: all, ", 1),
		r.pick("shop-system", "docs", "lamp"), r.section(", "),
		r.pick("*", "*o*"), r.section(", "),
		r.pick("shop-*", "[dl]???"), r.section(", "),
		r.pick("shop", "wiki", "lamp"), r.section(", "))
}

func ofTheConfig(values map[string]string) map[string]string {
	out := map[string]string{}
	maps.Copy(out, values)
	maps.DeleteFunc(out, func(key, _ string) bool { return len(key) != len("k1") })
	return out
}

func TestGoAndCELAgreeWhichValueWins(t *testing.T) {
	for seed := range uint64(10) {
		configText := (&randomConfig{Rand: rand.New(rand.NewPCG(seed, 1))}).String()
		byGo, rows := fixed(t, configText)
		server, found := findFor(t, admission.Engine{APIVersion: "v1"}, configText, func(*replay.Cluster) {})
		for _, row := range rows {
			// The record stands for the lookups, which the test above covers.
			u := objectOf(t, server, row).DeepCopy()
			u.SetManagedFields(append(u.GetManagedFields(),
				metav1.ManagedFieldsEntry{Manager: field.OperatorPrefix + row.InstalledIn + "/" + row.Operator}))
			wants := policyOf(t, found, row).Wants(u, "")
			got := objectOf(t, byGo, row)
			about := fmt.Sprintf(" of %v for\n%s", row.Object, configText)
			testutil.Same(t, "labels"+about, ofTheConfig(got.GetLabels()), ofTheConfig(wants[field.Slot{Field: field.Labels}]))
			testutil.Same(t, "annotations"+about,
				ofTheConfig(got.GetAnnotations()), ofTheConfig(wants[field.Slot{Field: field.Annotations}]))
		}
	}
}
