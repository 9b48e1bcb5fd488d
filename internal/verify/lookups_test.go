package verify

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
)

const tenants = teamA + "namespaces: {docs: {labels: {team: b}}}\n"

func releasedPolicy(t *testing.T, engine string) string {
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "policies", "released", engine+".yaml"))
	testutil.Check(t, err)
	return string(data)
}

func policyFor(t *testing.T, configText string) string {
	in := config.Inputs{File: fixture.Config(t, configText)}
	policies, _, err := policy.CompileAll(in, policy.Options{Engine: admission.Engine{APIVersion: "v1"}})
	testutil.Check(t, err)
	text, err := policy.Marshal(policies, "yaml", "olmlabel policy")
	testutil.Check(t, err)
	return text
}

func TestLookupsThatShouldGo(t *testing.T) {
	const others = " olmlabel.all.v0.operators olmlabel.all.v1.clusterextensions"
	released := releasedPolicy(t, "admission")
	for _, tt := range []struct {
		rule, config string
		applied      []string
		withoutV1    bool
		check, want  string
	}{
		{"released lookups", tenants, []string{released}, false, "policy-outdated", "olmlabel.all.v0.installplans" + others},
		{"those of Kyverno", tenants, []string{releasedPolicy(t, "kyverno")}, false,
			"policy-outdated", "olmlabel.all.v0 olmlabel.all.v1"},
		{"the new output cures them", tenants, []string{released, policyFor(t, tenants)}, false, "", ""},
		{"so does that of a plain config", teamA, []string{released, policyFor(t, teamA)}, false, "", ""},
		{"the config has become plain", teamA, []string{policyFor(t, tenants)}, false,
			"policy-unneeded", "olmlabel.all.v0.plans" + others},
		{"the cluster lacks an OLM", tenants, []string{policyFor(t, tenants)}, true,
			"policy-unneeded", "olmlabel.all.v1.clusterextensions"},
	} {
		c := replay.Serve(t, replay.Read(t, replay.Plain))
		for _, stream := range tt.applied {
			c.Add(stream)
		}
		if tt.withoutV1 {
			c.Remove("ClusterExtension", "")
		}
		var removed []string
		for _, b := range run(t, c, tt.config, Request{}).Operators {
			for _, f := range b.Findings {
				if b.Path == appliedPolicies {
					testutil.Same(t, tt.rule, tt.check, f.Name())
					removed = append(removed, regexp.MustCompile(`kubectl delete \w+ ([^"]+)`).FindStringSubmatch(f.Fix)[1])
				}
			}
		}
		testutil.Same(t, tt.rule, tt.want, strings.Join(removed, " "))
	}
}
