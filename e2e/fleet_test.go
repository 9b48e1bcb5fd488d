package e2e

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
)

const costKey = "example.com/cost-centre"

// requireEverywhere waits until all objects have a value for a label and an annotation. An empty one stands for none.
func (tr *trial) requireEverywhere(value string) {
	tr.t.Helper()
	testutil.Check(tr.t, tr.settle(catchUp, func(a, b snapshot) (out []string) {
		have := [2]snapshot{a, b}[tr.sides[0]]
		for k, o := range have {
			if tr.exempt != nil && tr.exempt(k) {
				continue
			}
			annotated := o.Annotations[costKey] == value || (k.Kind == "ClusterServiceVersion" && len(o.Annotations) == 0)
			if o.Labels[teamKey] == "" || o.Labels[costKey] != value || !annotated {
				out = append(out, fmt.Sprintf("%s: has %v and %v, want %s=%q", k, o.Labels, o.Annotations, costKey, value))
			}
		}
		if len(have) < 10 {
			out = append(out, "too few objects are there")
		}
		return out
	}))
}

func cost(value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--label=" + costKey + "=" + value, "--annotation=" + costKey + "=" + value}
}

// changeCost takes an operator whose policy has the cost centre 1 to another, and then to none. No bundle is
// given to verify. A value that someone else wrote must survive both.
func (tr *trial) changeCost(apply func(value string)) {
	t := tr.t
	c := started[tr.sides[0]]
	pkg := "--package=" + tr.namespace
	tr.requireEverywhere("1")
	tr.requireIdle()
	tr.requireVerify(0, `(?s)the (admission|Kyverno) policy \S+ is applied.*1 bundle: 0 errors`, append(cost("1"), pkg)...)

	accounts := c.Kube.CoreV1().ServiceAccounts(tr.namespace)
	list, err := accounts.List(t.Context(), metav1.ListOptions{LabelSelector: teamKey})
	testutil.Check(t, err)
	mine := list.Items[0].Name
	_, err = accounts.Patch(t.Context(), mine, types.MergePatchType,
		[]byte(`{"metadata": {"labels": {"`+costKey+`": "mine"}}}`), metav1.PatchOptions{})
	testutil.Check(t, err)

	apply("2")
	tr.requireVerify(1, mine+` has `+costKey+`=mine, not 2(?s).* 1 error`, append(cost("2"), pkg, "--fix")...)
	tr.requireVerify(0, `0 errors`, append(cost("2"), pkg, "--fix", "--overwrite")...)
	tr.requireEverywhere("2")
	apply("")
	tr.requireVerify(0, `removed `+costKey+`=2 from`, pkg, "--fix")
	tr.requireEverywhere("")
	tr.requireIdle()
}

// mendByHand has no policy for the cost centre, and so shows what verify can do alone.
func (tr *trial) mendByHand() {
	pkg := "--package=" + tr.namespace
	deployments := func() (out []int64) {
		list, err := started[tr.sides[0]].Kube.AppsV1().Deployments(tr.namespace).List(tr.t.Context(), metav1.ListOptions{})
		testutil.Check(tr.t, err)
		for _, d := range list.Items {
			out = append(out, d.Generation)
		}
		return out
	}
	before := deployments()
	tr.requireVerify(0, `added \S*by-hand=1 to Deployment`, pkg, "--fix", "--label=by-hand=1")
	tr.requireVerify(0, `set by-hand=2 on Deployment`, pkg, "--fix", "--overwrite", "--label=by-hand=2")
	tr.requireVerify(0, `removed by-hand=2 from Deployment`, pkg, "--remove=by-hand")
	if after := deployments(); !slices.Equal(before, after) {
		tr.t.Errorf("the generations were %v, and are %v", before, after)
	}
}

func TestACostCentreOnV0(t *testing.T) {
	t.Parallel()
	const name = "costly"
	tr := newTrialOn(t, name, name, "AllNamespaces", expanded)
	tree := shopFixture(t, name)
	tree["manifests/account.yaml"] = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: shipped}\n"
	r := newRelease(t, tree)
	apply := func(value string) {
		applyUntil(t, started[expanded], ownedBy(name+".v1.0.0"), func(got map[string]string) bool {
			return got[teamKey] != "" && got[costKey] == value
		},
			append(cost(value), r.dirs[plain])...)
	}
	apply("1")
	tr.subscribe(r)
	tr.install(0)
	tr.changeCost(apply)
	tr.mendByHand()
}

func TestACostCentreOnV1(t *testing.T) {
	t.Parallel()
	const name = "xcost"
	tr := newExtensionTrial(t, name, "AllNamespaces", plain)
	neighbour := newExtensionTrial(t, "xnext", "AllNamespaces", plain)
	first := newRelease(t, shopForV1(t, name))
	second := newRelease(t, shopForV1(t, name, "1.0.0", "2.0.0", "[get, create, update]", "[get]", "-metrics", "-stats"))
	apply := func(value string) {
		applyUntil(t, started[plain], olmv1.OwnerLabels(name), func(got map[string]string) bool {
			return got[teamKey] != "" && got[costKey] == value
		},
			append(cost(value), "--olm=v1", first.dirs[plain])...)
	}
	apply("1")
	tr.offer(first, second)
	neighbour.offer(newRelease(t, wikiForV1(t, "xnext")))
	tr.install(0)
	neighbour.install(0)
	tr.requireEverywhere("1")
	tr.requireVerify(0, `0 errors`, append(cost("1"), first.dirs[plain])...)
	tr.install(1)
	tr.changeCost(apply)
	tr.mendByHand()
	for k, o := range neighbour.snapshot(plain) {
		if o.Labels[teamKey] != "" || len(o.Annotations) > 0 {
			t.Errorf("%s of another extension has %v and %v", k, o.Labels, o.Annotations)
		}
	}
}
