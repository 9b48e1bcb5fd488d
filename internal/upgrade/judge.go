package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Upgrade is the step from one release to another.
type Upgrade struct {
	From, To *Release
	// Guessed is set if nothing says that To follows From.
	Guessed bool

	// history is nil if no other release is known.
	history *history
}

// Finding is a problem of an upgrade. A release has one for each check and subject, however many it follows.
type Finding struct {
	diag.Problem
	Key string
}

// judge collects the findings of one upgrade.
type judge struct {
	Upgrade
	portable bool
	found    []Finding
	// elsewhere holds what only another OLM refuses.
	elsewhere []Finding
}

// Judge returns what goes wrong, or just goes away. With portable, the other OLMs count too.
func (u Upgrade) Judge(portable bool) []Finding {
	j := &judge{Upgrade: u, portable: portable}
	j.shape()
	j.modes()
	j.deployments()
	j.services()
	for _, id := range sortedIDs(u.From.shipped) {
		j.object(id, u.From.shipped[id], u.To.shipped[id])
	}
	j.noteElsewhere()
	if u.Guessed {
		for i := range j.found {
			j.found[i].Severity = diag.Note
		}
	}
	return j.found
}

var severities = map[olm.Outcome]diag.Severity{
	olm.Succeeds: diag.Note,
	olm.Depends:  diag.Warning,
	olm.Fails:    diag.Error,
}

// add completes a problem with the OLM's verdict.
func (j *judge) add(step olm.Step, subject string, p diag.Problem) {
	verdict := j.To.Target.Upgrade(step)
	if verdict.Sees != "" {
		j.found = append(j.found, withVerdict(subject, p, verdict))
		return
	}
	for _, other := range j.To.others {
		if verdict := other.Upgrade(step); verdict.Outcome != olm.Succeeds {
			verdict.Outcome = olm.Depends
			j.elsewhere = append(j.elsewhere, withVerdict(subject, p, verdict))
			return
		}
	}
}

func withVerdict(subject string, p diag.Problem, v olm.Verdict) Finding {
	p.What += ". " + v.Sees
	p.Severity = severities[v.Outcome]
	return Finding{p, subject}
}

// noteElsewhere makes one note of all that the chosen OLM does not mind.
func (j *judge) noteElsewhere() {
	if len(j.elsewhere) == 0 {
		return
	}
	if j.portable {
		for _, f := range j.elsewhere {
			f.Key += " elsewhere"
			j.found = append(j.found, f)
		}
		return
	}
	note := j.elsewhere[0].AsNote()
	for _, f := range j.elsewhere[1:] {
		note.Detail += "\n" + f.Key + ":\n" + f.Detail
	}
	if more := len(j.elsewhere) - 1; more > 0 {
		note.What += ". The same holds for " + diag.Count(more, "other object")
	}
	note.Fix = "none is needed for OLM " + j.To.Target.Traits().Name + ". Otherwise, " + note.Fix
	j.found = append(j.found, Finding{note, "elsewhere"})
}

func (j *judge) shape() {
	was := j.From.Shape
	now := j.To.Shape
	if was.MadeFor != nil && now.MadeFor != nil && was.MadeFor != now.MadeFor {
		j.found = append(j.found, Finding{Problem: diag.OLMChanged.At(j.To.namePos,
			"expand it for the same OLM, or publish it as another package",
			"%s is for OLM %s only, and this release for %s only. Its stand-ins would be wrong for everyone who upgrades",
			j.From.Name, was.MadeFor.Traits().Name, now.MadeFor.Traits().Name)})
	}
	if now.PinnedTo == "" || now.PinnedTo == was.PinnedTo {
		return
	}
	verdict := now.Target.Upgrade(olm.Step{Change: olm.Moved})
	p := diag.NamespaceChanged.At(j.To.namePos, "expand it with --namespace "+was.PinnedTo,
		"%s is for the namespace %q, and this release for %q", j.From.Name, was.PinnedTo, now.PinnedTo)
	if was.PinnedTo == "" {
		p.What = fmt.Sprintf("%s installs in any namespace, and this release only in %q", j.From.Name, now.PinnedTo)
		p.Fix = "if nobody installed elsewhere, list this under check.accept; otherwise expand it with --edit-only"
		verdict = olm.Verdict{Outcome: olm.Depends, Sees: verdict.Sees + " wherever it is installed elsewhere"}
	}
	j.found = append(j.found, withVerdict("", p, verdict))
}

func (j *judge) modes() {
	var dropped []string
	var verdict olm.Verdict
	someoneCanUpgrade := false
	for _, mode := range j.From.modes {
		ifDropped := j.To.Target.Upgrade(olm.Step{Change: olm.ModeDropped, Mode: mode})
		if ifDropped.Outcome == olm.Succeeds { // this OLM has no such mode
			continue
		}
		if slices.Contains(j.To.modes, mode) {
			someoneCanUpgrade = true
			continue
		}
		dropped = append(dropped, string(mode))
		verdict = ifDropped
	}
	if len(dropped) == 0 {
		return
	}
	if !someoneCanUpgrade {
		verdict.Outcome = olm.Fails
	}
	p := diag.InstallModeDropped.At(j.To.modesPos, "keep supporting it, or tell those users to install anew",
		"spec.installModes no longer supports %s, as %s did", strings.Join(dropped, ", "), j.From.Name)
	j.found = append(j.found, withVerdict("", p, verdict))
}

func (j *judge) deployments() {
	for _, name := range slices.Sorted(maps.Keys(j.To.selectors)) {
		now := j.To.selectors[name]
		was, existed := j.From.selectors[name]
		if !existed || equality.Semantic.DeepEqual(was.LabelSelector, now.LabelSelector) {
			continue
		}
		j.add(olm.Step{Change: olm.SelectorChanged}, name, diag.SelectorChanged.At(now.Pos,
			"restore the selector, or rename the deployment so that OLM replaces it",
			"the selector of Deployment %s was %s in %s and is %s now; a selector is immutable, so the upgrade would fail",
			name, metav1.FormatLabelSelector(&was.LabelSelector), j.From.Name, metav1.FormatLabelSelector(&now.LabelSelector)))
	}
}

// services reports a Service stand-in that differs from the running version's Service. OLM replaces a shipped
// Service when the InstallPlan runs, but its own only once the new version installs.
func (j *judge) services() {
	for _, name := range slices.Sorted(maps.Keys(j.To.services)) {
		now := j.To.services[name]
		was, existed := j.From.services[name]
		if !existed || now.standIn.File == "" || equality.Semantic.DeepEqual(was.spec, now.spec) {
			continue
		}
		j.found = append(j.found,
			Finding{diag.ServiceChanged.At(now.standIn, "expand this release with --skip-kind Service",
				"Service %s has other ports or another selector than in %s; "+
					"while the upgrade is Pending, the running version's webhooks would not be reached", name, j.From.Name), name})
	}
}

func (j *judge) object(id manifest.ID, was, now *shipped) {
	if now == nil {
		j.dropped(id)
		return
	}
	changes := was.frozen.changesTo(now.frozen)
	fix := "restore it, or give the object a new name"
	if was.crd != nil && now.crd != nil {
		j.crd(id, was.crd, now)
		if was.crd.Kind != now.crd.Kind {
			changes = append(changes, fmt.Sprintf("its spec.names.kind was %s, and is %s", was.crd.Kind, now.crd.Kind))
		}
	}
	if len(changes) > 0 {
		j.add(olm.Step{Change: olm.ImmutableChanged}, id.String(), diag.ImmutableChanged.At(now.pos, fix,
			"Kubernetes refuses to update %s from %s: %s", id, j.From.Name, strings.Join(changes, "; ")))
	}
}

func (j *judge) dropped(id manifest.ID) {
	if j.To.generated[id] {
		return
	}
	p := diag.ObjectDropped.At(j.To.namePos, "none is needed if that is meant; otherwise ship it again",
		"%s is no longer shipped, as it was in %s", id, j.From.Name)
	if id.Kind == crdKind {
		p.Check = diag.CRDDropped
		p.Fix = "keep shipping it until no cluster has such objects"
	}
	j.add(olm.Step{Change: olm.ObjectDropped, Object: id}, id.String(), p)
}
