package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// judge collects the findings of one upgrade on one OLM.
type judge struct {
	Upgrade
	found []finding.Problem
}

func (u Upgrade) changes() []finding.Problem {
	j := &judge{Upgrade: u}
	j.modes()
	if u.From.IsSketch() || u.To.IsSketch() {
		j.ownedCRDs()
		return j.found
	}
	j.shape()
	j.deployments()
	j.services()
	for _, id := range sortedIDs(u.From.shipped) {
		j.object(id, u.From.shipped[id], u.To.shipped[id])
	}
	return j.found
}

var severities = map[olm.Outcome]finding.Severity{
	olm.Succeeds: finding.Note,
	olm.Depends:  finding.Warning,
	olm.Fails:    finding.Error,
}

// change is a finding before the OLM's verdict.
type change struct {
	check     *finding.Check
	object    finding.Object
	pos       finding.Pos
	what, fix string
	detail    []string
}

// add reports a change with the OLM's verdict, unless the OLM has none.
func (j *judge) add(verdict olm.Verdict, c change) {
	if verdict.Sees == "" {
		return
	}
	f := c.check.At(c.pos, c.fix, "%s. %s", c.what, verdict.Sees).WithDetail(c.detail...)
	j.found = append(j.found, f.As(severities[verdict.Outcome]).About(finding.Subject{Object: c.object}))
}

func (j *judge) verdictOn(change olm.Change) olm.Verdict {
	return j.Target.Upgrade(olm.Step{Change: change})
}

func (j *judge) shape() {
	was := j.From.Shape
	now := j.To.Shape
	if was.MadeFor != nil && now.MadeFor != nil && was.MadeFor != now.MadeFor {
		j.add(olm.Verdict{Outcome: olm.Fails, Sees: "Its stand-ins would be wrong for everyone who upgrades"}, change{
			check: finding.OLMChanged,
			pos:   j.To.namePos(),
			what: fmt.Sprintf("%s is for OLM %s only, and this release for %s only",
				j.From.Name, was.MadeFor.Traits().Name, now.MadeFor.Traits().Name),
			fix: "expand it for the same OLM, or publish it as another package",
		})
	}
	verdict := j.verdictOn(olm.Moved)
	switch {
	case now.PinnedTo == "" || now.PinnedTo == was.PinnedTo:
		return
	case was.PinnedTo == "":
		j.add(olm.Verdict{Outcome: olm.Depends, Sees: verdict.Sees + " wherever it is installed elsewhere"}, change{
			check: finding.NamespaceChanged,
			pos:   j.To.namePos(),
			what:  fmt.Sprintf("%s installs in any namespace, and this release only in %q", j.From.Name, now.PinnedTo),
			fix:   "if nobody installed elsewhere, list this under check.accept; otherwise expand it with --edit-only",
		})
	default:
		j.add(verdict, change{
			check: finding.NamespaceChanged,
			pos:   j.To.namePos(),
			what:  fmt.Sprintf("%s is for the namespace %q, and this release for %q", j.From.Name, was.PinnedTo, now.PinnedTo),
			fix:   "expand it with --namespace " + was.PinnedTo,
		})
	}
}

func (j *judge) modes() {
	var dropped []string
	var verdict olm.Verdict
	someoneCanUpgrade := false
	for _, mode := range j.From.modes {
		ifDropped := j.Target.Upgrade(olm.Step{Change: olm.ModeDropped, Mode: mode})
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
	j.add(verdict, change{
		check: finding.InstallModeDropped,
		pos:   j.To.modesPos(),
		what:  fmt.Sprintf("spec.installModes no longer supports %s, as %s did", strings.Join(dropped, ", "), j.From.Name),
		fix:   "keep supporting it, or tell those users to install anew",
	})
}

func (j *judge) deployments() {
	for _, name := range slices.Sorted(maps.Keys(j.To.selectors)) {
		now := j.To.selectors[name]
		was, existed := j.From.selectors[name]
		if !existed || equality.Semantic.DeepEqual(was.LabelSelector, now.LabelSelector) {
			continue
		}
		j.add(j.verdictOn(olm.SelectorChanged), change{
			check:  finding.SelectorChanged,
			object: finding.Object{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
			pos:    now.Pos,
			what: fmt.Sprintf("the selector of Deployment %s was %s in %s and is %s now; "+
				"a selector is immutable, so the upgrade would fail",
				name, metav1.FormatLabelSelector(&was.LabelSelector), j.From.Name, metav1.FormatLabelSelector(&now.LabelSelector)),
			fix: "restore the selector, or rename the deployment so that OLM replaces it",
		})
	}
}

// services reports a Service stand-in that differs from the running version's Service. OLM replaces a shipped
// Service when the InstallPlan runs, but its own only once the new version installs.
func (j *judge) services() {
	services := j.To.installs[j.Target].services
	for _, name := range slices.Sorted(maps.Keys(services)) {
		now := services[name]
		was, existed := j.From.installs[j.Target].services[name]
		if !existed || now.standIn.File == "" || equality.Semantic.DeepEqual(was.spec, now.spec) {
			continue
		}
		j.add(j.verdictOn(olm.ServiceChanged), change{
			check:  finding.ServiceChanged,
			object: finding.Object{APIVersion: "v1", Kind: "Service", Name: name},
			pos:    now.standIn,
			what:   fmt.Sprintf("Service %s has other ports or another selector than in %s", name, j.From.Name),
			fix:    "expand this release with --skip-kind Service",
		})
	}
}

func (j *judge) object(id manifest.ID, was, now *shipped) {
	if now == nil {
		if !j.To.installs[j.Target].generated.Has(id) {
			j.dropped(id, was, "shipped")
		}
		return
	}
	changes := was.frozen.changesTo(now.frozen)
	if was.crd != nil && now.crd != nil {
		j.crd(id, was.crd, now)
		if was.crd.Kind != now.crd.Kind {
			changes = append(changes, fmt.Sprintf("its spec.names.kind was %s, and is %s", was.crd.Kind, now.crd.Kind))
		}
	}
	if len(changes) > 0 {
		j.add(j.verdictOn(olm.ImmutableChanged), change{
			check:  finding.ImmutableChanged,
			object: now.ref,
			pos:    now.pos,
			what:   fmt.Sprintf("Kubernetes refuses to update %s from %s: %s", id, j.From.Name, strings.Join(changes, "; ")),
			fix:    "restore it, or give the object a new name",
		})
	}
}

// dropped reports an object that is no longer shipped, or no longer owned.
func (j *judge) dropped(id manifest.ID, was *shipped, how string) {
	check := finding.ObjectDropped
	fix := "none is needed if that is meant; otherwise ship it again"
	if id.Kind == crdKind {
		check = finding.CRDDropped
		fix = "keep shipping it until no cluster has such objects"
	}
	j.add(j.Target.Upgrade(olm.Step{Change: olm.ObjectDropped, Object: id, KeptBy: was.keptBy[j.Target]}), change{
		check:  check,
		object: was.ref,
		pos:    j.To.namePos(),
		what:   fmt.Sprintf("%s is no longer %s, as it was in %s", id, how, j.From.Name),
		fix:    fix,
	})
}

// ownedCRDs takes a CRD that the CSV no longer owns for one that the bundle no longer ships.
func (j *judge) ownedCRDs() {
	for _, name := range sets.List(j.From.OwnedCRDs().Difference(j.To.OwnedCRDs())) {
		ref := finding.Object{APIVersion: "apiextensions.k8s.io/v1", Kind: crdKind, Name: name}
		j.dropped(manifest.Identify(ref.APIVersion, ref.Kind, name), &shipped{ref: ref}, "owned")
	}
}
