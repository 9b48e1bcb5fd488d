package lineage

import (
	"cmp"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// Walks holds the ways that one OLM takes through all channels of a lineage, and the steps on them.
type Walks struct {
	*Lineage
	Target olm.Target
	Ways   []*graph.Ways
	// Steps has each pair of releases once, in whichever channels.
	Steps []*Taken

	byPair map[[2]string]*Taken
}

// Taken is a step that an OLM takes.
type Taken struct {
	From, To *graph.Release
	// Findings, Looked and Err are set by Judge. Looked is false if the files of one side are unknown.
	Findings []finding.Problem
	Looked   bool
	Err      error

	walks *Walks
	// ways are those that have the step.
	ways []*graph.Ways
}

// Walk follows each channel. The earlier states of the package add the releases that it no longer has.
func (l *Lineage) Walk(target olm.Target, earlier ...*Lineage) *Walks {
	joined := *l
	joined.byName = maps.Clone(l.byName)
	var reach graph.Reach
	for _, old := range earlier {
		reach.Before = append(reach.Before, old.Package)
		for name, m := range old.byName {
			joined.byName[name] = cmp.Or(joined.byName[name], m)
		}
	}
	w := &Walks{Lineage: &joined, Target: target, byPair: map[[2]string]*Taken{}}
	for _, c := range l.Channels {
		ways := c.Ways(olm.Follower(target), reach.Outsiders(c)...)
		w.Ways = append(w.Ways, ways)
		for _, from := range ways.From {
			if to := ways.Next[from]; to != nil {
				w.add(ways, from, to.Release)
			}
		}
	}
	return w
}

func (w *Walks) add(ways *graph.Ways, from, to *graph.Release) {
	step := w.Step(from.Name, to.Name)
	if step == nil {
		step = &Taken{From: from, To: to, walks: w}
		w.byPair[[2]string{from.Name, to.Name}] = step
		w.Steps = append(w.Steps, step)
	}
	step.ways = append(step.ways, ways)
}

// Step returns the step between two releases, or nil if the OLM does not take it.
func (w *Walks) Step(from, to string) *Taken { return w.byPair[[2]string{from, to}] }

// Has reports whether an earlier state had the same step, between the same images.
func (w *Walks) Has(step *Taken) bool {
	for _, r := range []*graph.Release{step.From, step.To} {
		if cmp.Or(w.byName[r.Name], &Member{}).image != cmp.Or(step.walks.byName[r.Name], &Member{}).image {
			return false
		}
	}
	return w.Step(step.From.Name, step.To.Name) != nil
}

// Upstream yields the release that the step starts from, and those whose way leads there, each once.
func (t *Taken) Upstream() iter.Seq[*graph.Release] {
	return func(yield func(*graph.Release) bool) {
		seen := sets.New[string]()
		for _, ways := range t.ways {
			for r := range ways.Through(ways.Named(t.From.Name)) {
				if !seen.Has(r.Name) && !yield(r) {
					return
				}
				seen.Insert(r.Name)
			}
		}
	}
}

// Judge looks into some steps, several at a time, since their bundles may have to be pulled. progress may be nil.
func Judge(steps []*Taken, progress io.Writer) {
	batch.Pull(len(steps), progress, func(i int) *Taken {
		steps[i].judge()
		return steps[i]
	}, func(*Taken) {})
}

// judge takes the versions that a cluster has stored from the releases on the ways to the step.
func (t *Taken) judge() {
	byName := t.walks.byName
	s := Step{From: byName[t.From.Name], To: byName[t.To.Name]}
	if s.From == nil || s.To == nil {
		return
	}
	before := func(yield func(*Member) bool) {
		for r := range t.Upstream() {
			if byName[r.Name] != nil && !yield(byName[r.Name]) {
				return
			}
		}
	}
	target := t.walks.Target
	u, err := upgradeOf(s, target, before)
	t.Err = err
	if u == nil {
		return
	}
	t.Looked = !u.From.IsSketch() && !u.To.IsSketch()
	found := u.JudgeAlone()
	if t.Looked && target.Traits().RefusesMany && u.From.InstallsOn(target) && !u.To.InstallsOn(target) {
		found = append(found, kube.NotInstallable.At(u.To.Pos(), `run "olmlabel check" on that bundle to see why`,
			"OLM %s installs %s, and refuses %s", target.Traits().Name, t.From.Name, t.To.Name))
	}
	for _, f := range found {
		subject := t.walks.Subject(nil, t.To)
		subject.Earlier = t.From.Name
		t.Findings = append(t.Findings, f.About(subject))
	}
}

// mostCutOff is how many releases a finding names as cut off, at most.
const mostCutOff = 50

// Findings returns the findings of some judged steps. What several steps into one release have in common is one
// finding, which names the releases that it cuts off.
func (w *Walks) Findings(steps []*Taken) (out []finding.Problem) {
	var order []*graph.Release
	into := map[*graph.Release][]finding.Problem{}
	for _, step := range slices.Backward(steps) {
		if into[step.To] == nil && len(step.Findings) > 0 {
			order = append(order, step.To)
		}
		into[step.To] = append(into[step.To], step.Findings...)
	}
	for _, to := range slices.Backward(order) {
		for _, group := range upgrade.Concerns(into[to]) {
			out = append(out, w.withCutOff(group))
		}
	}
	return out
}

func (w *Walks) withCutOff(group []finding.Problem) finding.Problem {
	worst := group[0]
	if worst.Level() == finding.Note {
		return worst
	}
	cutOff := sets.New[*graph.Release]()
	more := ""
	for _, f := range group {
		if f.Level() == finding.Note {
			break
		}
		for r := range w.Step(f.Subject.Earlier, f.Subject.Release).Upstream() {
			if len(cutOff) == mostCutOff {
				more = " and more"
				break
			}
			cutOff.Insert(r)
		}
	}
	var names []string
	for _, r := range slices.SortedFunc(maps.Keys(cutOff), (*graph.Release).Compare) {
		names = append(names, r.Name)
	}
	line := "cut off from " + worst.Subject.Release + ": " + strings.Join(names, ", ") + more
	return worst.WithDetail(strings.TrimSpace(line + "\n" + worst.Detail))
}

// Running returns an earlier state of the package, in which every channel had the release of a name or a version.
// A release that the package does not have gets the usual name of a CSV.
func (l *Lineage) Running(text string) *Lineage {
	version := strings.TrimPrefix(text, "v")
	release := graph.NewRelease(l.Name+".v"+version, version, "", l.Place)
	for _, r := range l.Sorted() {
		if r.Is(text) {
			release = r
		}
	}
	state := &Lineage{Package: &graph.Package{Name: l.Name}}
	for _, c := range l.Channels {
		if release.Version != nil || l.Releases[release.Name] != nil {
			entries := []*graph.Entry{{Release: release}}
			state.Channels = append(state.Channels, &graph.Channel{Name: c.Name, Source: c.Source, Entries: entries})
		}
	}
	return state
}
