package verify

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
)

const teamA = "labels: {team: a}\n"

func run(t *testing.T, c *replay.Cluster, configText string, r Request) Result {
	r.Kubeconfig = c.Kubeconfig
	r.Inputs = config.Inputs{File: fixture.Config(t, configText)}
	return Run(t.Context(), r)
}

func findingsOf(r Result) string {
	var out strings.Builder
	for _, b := range r.Operators {
		for _, f := range b.Findings {
			out.WriteString(b.Path + ": " + f.Name() + ": " + f.What + "\n")
		}
	}
	return out.String()
}

func rowsOf(r Result, keep func(report.Row) bool) []report.Row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row report.Row) bool { return !keep(row) })
}

// This holds the plan against a real OLM, with no cluster and no public bundle at hand.
func TestThePlanListsWhatOLMMade(t *testing.T) {
	testdata := filepath.Join("..", "..", "testdata")
	for _, tt := range []struct{ pkg, dir, config string }{
		{"shop", filepath.Join(testdata, "shop"), "namespace: shop-system\ninstallMode: AllNamespaces"},
		{"wiki", filepath.Join(testdata, "wiki"), "namespace: docs\ninstallMode: OwnNamespace"},
		{"lamp", testutil.Lamp().Write(t, t.TempDir()), "namespace: lamp\nolm: v1"},
	} {
		files, err := tree.Read(tt.dir, os.DirFS(tt.dir))
		testutil.Check(t, err)
		b, err := manifest.Read(files, manifest.NothingToUndo)
		testutil.Check(t, err)
		settings := fixture.Settings(t, tt.config)
		p, err := plan.New(b, settings, settings.Mode())
		testutil.Check(t, err)
		var planned, made []string
		for _, o := range p.Objects {
			planned = append(planned, describe(o.Kind, o.Namespace, o.Place().Name))
		}
		for _, u := range replay.Read(t, replay.Plain) {
			place := olm.PlaceOf(u)
			if isOperators(u) && strings.Contains(fmt.Sprint(place, u.GetOwnerReferences()), tt.pkg) {
				made = append(made, describe(place.Kind, place.Namespace, place.Name))
			}
		}
		testutil.Same(t, tt.pkg, slices.Sorted(slices.Values(made)), slices.Sorted(slices.Values(planned)))
	}
}

// isOperators is written apart from the inventory, so that it can judge it.
func isOperators(u *unstructured.Unstructured) bool {
	request := []string{"Subscription", "InstallPlan", "OperatorGroup", "Operator", "ClusterExtension"}
	for _, r := range u.GetOwnerReferences() {
		if r.Kind == "ConfigMap" || r.Kind == "CatalogSource" {
			return false
		}
	}
	isHelms := u.GetNamespace() == "olmv1-system"
	return !slices.Contains(request, u.GetKind()) && u.GetLabels()["olm.owner.kind"] != "OperatorGroup" && !isHelms
}

// isOLMs holds for all that an OLM made, and that a policy for all operators labels.
func isOLMs(u *unstructured.Unstructured) bool {
	byAdmin := []string{"Subscription", "OperatorGroup", "ClusterExtension"}
	return !slices.Contains(byAdmin, u.GetKind()) && u.GetNamespace() != "olmv1-system"
}

func TestFixReachesEveryObjectWithoutABundle(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	run(t, c, teamA, Request{Repair: Repair{Fix: true}})
	for _, u := range c.Objects {
		testutil.Same(t, describeLive(u)+" is labelled", isOLMs(u), u.GetLabels()["team"] == "a")
	}
}

func TestRules(t *testing.T) {
	twin := func(c *replay.Cluster) {
		for _, u := range slices.Clone(c.Objects) {
			if u.GetKind() == "Role" && strings.HasPrefix(u.GetName(), "wiki.v1.0.0-wiki-indexer") {
				lifted := u.DeepCopy()
				lifted.SetKind("ClusterRole")
				lifted.SetNamespace("")
				c.Objects = append(c.Objects, lifted)
			}
		}
	}
	updatedRole := func(c *replay.Cluster) {
		c.Add(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wiki-viewer, labels: {olm.managed: "true", olm.owner: wiki.v1.0.0}}`)
	}
	secondShop := func(c *replay.Cluster) {
		for _, u := range replay.Read(t, replay.Plain, "shop-system", "other") {
			if u.GetNamespace() == "other" {
				c.Objects = append(c.Objects, u)
			}
		}
	}
	readsNamespaces := func(c *replay.Cluster) {
		c.Objects = slices.DeleteFunc(c.Objects, func(u *unstructured.Unstructured) bool {
			return slices.ContainsFunc(olm.Decode[rbacv1.Role](u).Rules, func(r rbacv1.PolicyRule) bool {
				return strings.HasPrefix(u.GetName(), "lamp") && slices.Contains(r.Resources, "nodes")
			})
		})
		c.Objects = slices.DeleteFunc(c.Objects, func(u *unstructured.Unstructured) bool {
			return u.GetKind() == "ClusterRoleBinding" &&
				!slices.ContainsFunc(c.Objects, func(role *unstructured.Unstructured) bool {
					return role != nil && role.GetKind() == "ClusterRole" && role.GetName() == u.GetName()
				})
		})
	}
	for _, tt := range []struct {
		rule, pkg, config string
		change            func(*replay.Cluster)
		want, not         string
	}{
		{
			rule: "an object that no plan predicts is looked at", pkg: "wiki", config: teamA, change: twin,
			want: `label-missing: ClusterRole wiki.v1.0.0-wiki-indexer\S+ lacks`,
		},
		{
			rule: "an owner needs no namespace", pkg: "wiki", config: teamA, change: updatedRole,
			want: `label-missing: ClusterRole wiki-viewer lacks`,
		},
		{
			rule: "a shared object has both names", pkg: "shop", config: teamA, change: secondShop,
			want: `CustomResourceDefinition carts\S+ is shared by shop \(OLM v0, namespace shop-system\) and shop \(.* other\)`,
		},
		{
			rule: "a namespace has its own values", pkg: "wiki", config: teamA + "namespaces: {docs: {labels: {team: d}}}",
			want: `Deployment docs/wiki-operator lacks team=d`, not: "team=a",
		},
		{
			rule: "a plan that exists is not gone", pkg: "shop", config: teamA,
			want: "label-missing", not: "install-plan-gone",
		},
		{
			rule: "a plan that is gone is reported", pkg: "shop", config: teamA,
			change: func(c *replay.Cluster) { c.Remove("InstallPlan", "") },
			want:   "install-plan-gone", not: "object-absent",
		},
		{
			rule: "a kind that may not be listed is reported", pkg: "wiki", config: teamA,
			change: func(c *replay.Cluster) { c.Refuse = refusingToList("configmaps", http.StatusForbidden) },
			want:   "kind-unlisted: you may not list ConfigMap", not: "cannot-run",
		},
		{
			rule: "on v1, a cluster entry that ends by reading namespaces is one", pkg: "lamp", change: readsNamespaces,
			config: "clusterPermissions: [{serviceAccountName: lamp, labels: {tier: wide}}]",
			want:   `ClusterRole lamp\S+ lacks tier=wide`, not: "cannot-run",
		},
	} {
		c := replay.Serve(t, replay.Read(t, replay.Plain))
		if tt.change != nil {
			tt.change(c)
		}
		got := findingsOf(run(t, c, tt.config, Request{Packages: []string{tt.pkg}}))
		testutil.Matches(t, tt.rule, tt.want, got)
		if tt.not != "" && strings.Contains(got, tt.not) {
			t.Errorf("%s: got %s in:\n%s", tt.rule, tt.not, got)
		}
	}
}

func refusingToList(resource string, code int) func(string, string) int {
	return func(v, r string) int {
		if v == "list" && r == resource {
			return code
		}
		return 0
	}
}

func TestRemoveReachesWhatWasLeftBehind(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	isLeft := func(row report.Row) bool { return row.LeftBehind }
	testutil.Same(t, "what OLM keeps for itself is not left behind", 0,
		len(rowsOf(run(t, c, "", Request{List: true}), isLeft)))

	c.Objects = slices.DeleteFunc(c.Objects, func(u *unstructured.Unstructured) bool {
		return u.GetNamespace() == "shop-system"
	})
	left := fmt.Sprint(rowsOf(run(t, c, "", Request{List: true}), isLeft))
	testutil.Matches(t, "a CRD's role goes by its CRD",
		`\{shop\S+ +true \{\S+ ClusterRole +carts\S+-admin\} owned-api`, left)
	u := c.Find("CustomResourceDefinition", "carts.shop.example.com")
	u.SetLabels(labels.Merge(u.GetLabels(), labels.Set{"team": "a"}))
	run(t, c, "spread: none", Request{Repair: Repair{Remove: []string{"team"}}})
	testutil.Same(t, "what is patched", []string{u.GetKind() + " " + u.GetName()}, c.Patched)
	testutil.Same(t, "the label", "", u.GetLabels()["team"])
}

func TestASecondFixFinishesTheJob(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	c.Refuse = func(string, string) int {
		if len(c.Patched) >= 20 {
			return replay.Hangup
		}
		return 0
	}
	fix := Request{Repair: Repair{Fix: true}}
	testutil.Same(t, "times that the outage is told", 1,
		strings.Count(findingsOf(run(t, c, teamA, fix)), finding.CannotRun.Name))
	c.Refuse = nil
	lacking := rowsOf(run(t, c, teamA, fix), func(row report.Row) bool { return len(row.Missing) > 0 })
	testutil.Same(t, "objects that still lack it", 0, len(lacking))
	testutil.Same(t, "objects that were patched once", len(c.Patched),
		len(slices.Compact(slices.Sorted(slices.Values(c.Patched)))))
}

func TestAnOutageIsNotTakenForAMissingOLM(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	c.Refuse = refusingToList("clusterserviceversions", replay.Hangup)
	lamp := Request{Bundle: testutil.Lamp().Write(t, t.TempDir())}
	testutil.Matches(t, "the cause", "the cluster cannot be reached", findingsOf(run(t, c, teamA+"olm: v1", lamp)))
}

func TestAnAnnotationThatStaysOnTheCSVIsReported(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	c.Find("ClusterServiceVersion", "wiki.v1.0.0").SetAnnotations(map[string]string{"old": "x"})
	const lacksOne = "objects: [{kind: csv, annotations: {new: x}}]"
	remove := Request{Packages: []string{"wiki"}, Repair: Repair{Remove: []string{"old"}}}
	testutil.Matches(t, "the refusal", "annotations of ClusterServiceVersion .* stay as they are",
		findingsOf(run(t, c, lacksOne, remove)))
}

func TestRequestsGrowWithKindsAlone(t *testing.T) {
	requests := func(names ...string) int {
		objects := replay.Read(t, replay.Plain)
		for _, name := range names {
			for _, u := range replay.Read(t, replay.Plain, "lamp", name) {
				if strings.Contains(u.GetName(), name) {
					objects = append(objects, u)
				}
			}
		}
		c := replay.Serve(t, objects)
		run(t, c, teamA, Request{List: true})
		return c.Requests
	}
	testutil.Same(t, "requests", requests(), requests("torch", "candle"))
}

func TestTheVendorsLabelsAreAnnouncedBeforeAnyWrite(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	told := ""
	run(t, c, teamA+"spread: webhooks",
		Request{Packages: []string{"shop"}, Repair: Repair{Fix: true}, Announce: func(p finding.Problem) {
			testutil.Same(t, "what was patched before", 0, len(c.Patched))
			told += p.Error()
		}})
	testutil.Matches(t, "the note", `(?s)vendor's own labels.*take spread out`, told)
}

func TestAVendorsLabelsStayWhereTheyAreByDefault(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	for _, u := range c.Objects {
		u.SetLabels(labels.Merge(u.GetLabels(), labels.Set{"team": "a"}))
	}
	run(t, c, teamA, Request{Repair: Repair{Fix: true}})
	testutil.Same(t, "what was patched", 0, len(c.Patched))
}

func TestThePodsSayWhatAnExtensionWatches(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	retired := map[string]string{"olm.operatorframework.io/watch-namespace": "lamp"}
	c.Find("ClusterExtension", "lamp").SetAnnotations(retired)
	lamp := Request{Bundle: testutil.Lamp().Write(t, t.TempDir())}
	absent := func() bool { return strings.Contains(findingsOf(run(t, c, teamA+"olm: v1", lamp)), "object-absent") }
	testutil.Same(t, "Roles are looked for, by the retired annotation", false, absent())
	set(t, c.Find("Deployment", "lamp"), "lamp", "spec", "template", "metadata", "annotations", "olm.targetNamespaces")
	testutil.Same(t, "Roles are looked for, by the pods", true, absent())
}
