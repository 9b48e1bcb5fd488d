package verify

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestUndoTakesOffOnlyWhatIsOurs(t *testing.T) {
	c := labelled(t)
	lamp := c.Find("Deployment", "lamp")
	give(t, lamp, field.Manager, podLabels, "team", "a")
	give(t, lamp, "admin", ownLabels, "by-hand", "1")
	alsoTheirs := c.Find("Deployment", "wiki-operator")
	give(t, alsoTheirs, "gitops", ownLabels, "team", "a")

	undo := Request{Repair: Repair{Undo: true}}
	testutil.Matches(t, "with a policy", "cannot-run: nothing is undone, because the policy olmlabel.all.v0",
		findingsOf(run(t, c, "", undo)))
	c.Remove("MutatingAdmissionPolicy", "")
	dry := Request{Repair: Repair{Undo: true, DryRun: true}}
	testutil.Matches(t, "a dry run", "would remove team, podLabels:team from Deployment lamp/lamp",
		findingsOf(run(t, c, "", dry)))
	testutil.Same(t, "what was patched so far", nil, c.Patched)

	told := ""
	undo.Announce = func(p finding.Problem) { told += fmt.Sprint(len(c.Patched), " ", p.What) }
	run(t, c, "", undo)
	testutil.Matches(t, "before the first write", "^0 --undo changes the pod template of lamp,", told)
	for _, u := range c.Objects {
		testutil.Same(t, describeLive(u)+" has the label", u == alsoTheirs, u.GetLabels()["team"] != "")
		testutil.Same(t, describeLive(u)+" has a record", false, slices.ContainsFunc(u.GetManagedFields(), field.IsOurs))
	}
	testutil.Same(t, "the pods' label", "", valuesOf(podLabels, lamp)["team"])
	testutil.Same(t, "the admin's label", "1", lamp.GetLabels()["by-hand"])
}

func TestUndoRefusesIfItCannotSeeThePolicies(t *testing.T) {
	c := labelled(t)
	c.Refuse = refusingToList("mutatingadmissionpolicies", http.StatusForbidden)
	testutil.Matches(t, "the refusal", "cannot-run: you may not list",
		findingsOf(run(t, c, "", Request{Repair: Repair{Undo: true}})))
	testutil.Same(t, "what was patched", nil, c.Patched)
}

func TestRemoveSaysWhatItLeavesOnPods(t *testing.T) {
	c := labelled(t)
	c.Remove("MutatingAdmissionPolicy", "")
	give(t, c.Find("Deployment", "lamp"), field.Manager, podLabels, "team", "a")
	got := findingsOf(run(t, c, "spread: none", Request{Repair: Repair{Remove: []string{"team"}}}))
	testutil.Matches(t, "the note", "label-kept: the pods of Deployment lamp/lamp keep team", got)
}
