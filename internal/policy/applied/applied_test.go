package applied_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/policy/kyverno"
)

// find applies the policies for all to a recorded cluster, lets the test change it, and looks for it.
func find(t *testing.T, change func(*replay.Cluster)) (*replay.Cluster, []*applied.Policy) {
	return findFor(t, admission.Engine{APIVersion: "v1"}, "labels: {team: a}", change)
}

func findFor(t *testing.T, engine policy.Engine, configText string, change func(*replay.Cluster)) (
	*replay.Cluster, []*applied.Policy,
) {
	in := config.Inputs{File: fixture.Config(t, configText)}
	policies, _, err := policy.CompileAll(in, policy.Options{Engine: engine})
	testutil.Check(t, err)
	text, err := policy.Marshal(policies, "yaml", "olmlabel policy")
	testutil.Check(t, err)
	server := replay.Serve(t, replay.Read(t, replay.Plain))
	server.Add(text)
	change(server)
	client, err := cluster.Connect(t.Context(), server.Kubeconfig, "")
	testutil.Check(t, err)
	return server, applied.Find(client)
}

func TestAPolicyIsFoundByItsMarkAndEvaluated(t *testing.T) {
	server, found := find(t, func(*replay.Cluster) {})
	if len(found) != 3 || !found[0].ForAll {
		t.Fatalf("found %v", found)
	}
	wants := found[0].Wants(server.Find("Deployment", "shop-manager"), "shop")
	testutil.Same(t, "for its OLM", map[string]string{"team": "a"}, wants[field.Slot{Field: field.Labels}])
	testutil.Same(t, "for the other OLM", nil, found[0].Wants(server.Find("Deployment", "lamp"), "lamp"))
}

func TestKyvernoGivesAnObjectOfNobodyTheTopLevel(t *testing.T) {
	const asksWhose = "labels: {team: a}\npackages: {shop: {labels: {team: s}}}"
	server, found := findFor(t, kyverno.Engine{APIVersion: "v1"}, asksWhose, func(c *replay.Cluster) {
		c.Add(`apiVersion: v1
kind: ServiceAccount
metadata: {name: stray, namespace: docs, labels: {olm.managed: "true"}}`)
	})
	wants := found[0].Wants(server.Find("ServiceAccount", "stray"), "")
	testutil.Same(t, "its labels", map[string]string{"team": "a"}, wants[field.Slot{Field: field.Labels}])
}

func TestAPolicyWithoutABindingIsNotInForce(t *testing.T) {
	_, found := find(t, func(c *replay.Cluster) { c.Remove("MutatingAdmissionPolicyBinding", "") })
	testutil.Same(t, "policies", nil, found)
}
