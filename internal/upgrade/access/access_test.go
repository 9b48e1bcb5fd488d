package access_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

func randomRules(random *rand.Rand) (rules []rbacv1.PolicyRule) {
	some := func(words ...string) (out []string) {
		for range 1 + random.IntN(3) {
			out = append(out, words[random.IntN(len(words))])
		}
		return out
	}
	for range random.IntN(5) {
		r := rbacv1.PolicyRule{Verbs: some("get", "list", "create", "get", "*")}
		if random.IntN(5) == 0 {
			r.NonResourceURLs = some("/a", "/a/b", "/a/*", "*")
		} else {
			r.APIGroups = some("", "apps", "", "*")
			r.Resources = some("pods", "pods/log", "nodes", "*/log", "pods", "*")
			if random.IntN(3) == 0 {
				r.ResourceNames = some("a", "b", "*")
			}
		}
		rules = append(rules, r)
	}
	return rules
}

func TestUncoveredAgreesWithKubernetes(t *testing.T) {
	atoms := func(rules []rbacv1.PolicyRule) sets.Set[string] {
		out := sets.New[string]()
		for _, rule := range rules {
			for _, atom := range rbacvalidation.BreakdownRule(rule) {
				out.Insert(atom.String())
			}
		}
		return out
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		wanted := randomRules(random)
		held := randomRules(random)
		_, want := rbacvalidation.Covers(held, wanted)
		testutil.Same(t, fmt.Sprint(wanted, " less ", held), atoms(want), atoms(access.Uncovered(wanted, held)))
	}
}

func TestWhoGainsAndLosesWhat(t *testing.T) {
	for _, c := range testutil.AccessChanges(t) {
		for olm, want := range map[string]string{"v0": c.OnV0, "v1": c.OnV1} {
			configText := "namespace: lamp\nolm: " + olm
			var got []string
			for _, r := range access.Compare(fixture.Plan(t, c.Old, configText), fixture.Plan(t, c.New, configText)) {
				line := fmt.Sprintf("%s %s (%s): %s %s", r.Change, r.Subject, r.Scope, strings.Join(r.Verbs, ","), r.Target())
				got = append(got, strings.TrimSuffix(line+"; "+r.RemoveWith, "; "))
			}
			testutil.Same(t, c.Name+" on "+olm, want, strings.Join(got, "\n"))
		}
	}
}

func TestAHugeRuleStaysOneRight(t *testing.T) {
	list := func(prefix string) string {
		var words []string
		for i := range 200 {
			words = append(words, fmt.Sprint(prefix, i))
		}
		return "[" + strings.Join(words, ", ") + "]"
	}
	huge := testutil.Lamp().Replacing(t, `apiGroups: [""], resources: [nodes]`,
		"apiGroups: "+list("g")+", resources: "+list("r")+", resourceNames: "+list("n"))
	rights := access.Compare(fixture.Plan(t, testutil.Lamp(), ""), fixture.Plan(t, huge, ""))
	testutil.Same(t, "one gained and one lost", 2, len(rights))
}
