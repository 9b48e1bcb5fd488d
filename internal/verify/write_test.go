package verify

import (
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestOneDenialStopsEveryWrite(t *testing.T) {
	isWikisDeployment := func(u *unstructured.Unstructured) bool {
		return u.GetKind() == "Deployment" && u.GetName() == "wiki-operator"
	}
	const denial = "denies the write to Deployment docs/wiki-operator: admission webhook denied"
	for name, repair := range map[string]Repair{
		"fix":    {Fix: true},
		"remove": {Remove: []string{"team"}},
		"undo":   {Undo: true},
	} {
		c := labelled(t)
		c.Remove("MutatingAdmissionPolicy", "")
		c.Denies = isWikisDeployment
		const configText = "labels: {cost: b}"
		got := findingsOf(run(t, c, configText, Request{Repair: repair}))
		testutil.Matches(t, name,
			"(?s)"+denial+`.*nothing was written, because the cluster would not accept 1 of \d+ writes`, got)

		repair.DryRun = true
		got = findingsOf(run(t, c, configText, Request{Repair: repair}))
		testutil.Matches(t, name+" as a dry run", "(?s)would (add|remove).*"+denial, got)
		testutil.Same(t, name+" has patched", 0, len(c.Patched))
	}
}

func TestADryRunNeedsNoRightToPatch(t *testing.T) {
	c := replay.Serve(t, replay.Read(t, replay.Plain))
	c.Refuse = func(verb, _ string) int {
		if verb == "patch" {
			return http.StatusForbidden
		}
		return 0
	}
	result := run(t, c, teamA, Request{Repair: Repair{Fix: true, DryRun: true}})
	testutil.Matches(t, "the report", "(?s)would add team=a.*does not show whether an admission rule", findingsOf(result))
	testutil.Same(t, "failures", 0, len(only(result, finding.CannotRun)))
}

func TestSecretsThatMayNotBeReadAreOneNote(t *testing.T) {
	c := labelled(t)
	c.Refuse = func(_, resource string) int {
		if resource == "secrets" {
			return http.StatusForbidden
		}
		return 0
	}
	result := run(t, c, teamA, Request{})
	testutil.Same(t, "times that it is said", 1, strings.Count(findingsOf(result), "Secret"))
	for _, b := range result.Operators {
		for _, f := range b.Findings {
			testutil.Same(t, f.What, finding.Note, f.Level())
		}
	}
}
