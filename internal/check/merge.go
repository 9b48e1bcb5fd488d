package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
)

// stepFinding is a finding with its step.
type stepFinding struct {
	finding.Problem
	step *history.Step
}

// concern is what makes the findings of several steps one: the same check, object, field, release and OLM.
type concern struct {
	check      *finding.Check
	object     finding.Object
	to         *history.Release
	field, olm string
}

func (f stepFinding) concern() concern {
	return concern{f.Check, f.Subject.Object, f.step.To, f.Field, f.Subject.OLM}
}

// addSteps adds what some judged steps show, and counts them.
func (r *run) addSteps(e *packageEntry, steps []*history.Step) {
	// The step from the highest release comes first, since most clusters take it.
	steps = slices.SortedStableFunc(slices.Values(steps), func(a, b *history.Step) int {
		return b.From.Claim.Compare(a.From.Claim.Release)
	})
	worstOnChosen := map[concern]finding.Problem{}
	for _, s := range steps {
		for _, f := range rated(s, s.Findings) {
			key := stepFinding{f, s}.concern()
			if known, has := worstOnChosen[key]; !s.IsAside && (!has || f.IsWorseThan(known)) {
				worstOnChosen[key] = f
			}
		}
	}
	var all []stepFinding
	for _, s := range steps {
		found := rated(s, s.Findings)
		if r.before != nil {
			found = newIn(s)
		}
		if s.IsAside {
			found = worseOnOtherOLM(s, found, worstOnChosen)
		}
		for _, f := range found {
			all = append(all, stepFinding{f, s})
		}
	}
	for _, group := range byConcern(all) {
		entry := e.of(group[0].step.To)
		entry.Findings = append(entry.Findings, withCutOff(group))
	}
	r.countSteps(e, steps)
}

// worseOnOtherOLM returns the findings that are worse on a step's OLM than on the chosen one. They are warnings for a
// portable bundle, since the upgrade fails only on the clusters that have that OLM. Otherwise they are one note.
func worseOnOtherOLM(s *history.Step, found []finding.Problem, onChosen map[concern]finding.Problem) (
	worse []finding.Problem,
) {
	name := s.Target.Traits().Name
	var lines []string
	for _, f := range found {
		known, has := onChosen[stepFinding{f, s}.concern()]
		if f.Level() != finding.Note && (!has || f.IsWorseThan(known)) {
			worse = append(worse, f.As(finding.Warning).About(finding.Subject{OLM: name}))
			lines = append(lines, f.What)
		}
	}
	if len(worse) == 0 || s.To.Checks.IsPortable() {
		return worse
	}
	subject := worse[0].Subject
	subject.Object = finding.Object{}
	note := worse[0].Check.At(worse[0].Pos, fmt.Sprintf("none is needed, unless you ship for OLM %s too", name),
		"on OLM %s, %s would fail the upgrade or lose data; see --olm %[1]s", name, finding.Count(len(worse), "more change"))
	return []finding.Problem{note.WithDetail(lines...).About(subject).Quietly()}
}

// byConcern groups findings. Each group has its worst first.
func byConcern(all []stepFinding) (groups [][]stepFinding) {
	index := map[concern]int{}
	for _, f := range all {
		i, seen := index[f.concern()]
		if !seen {
			i = len(groups)
			index[f.concern()] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b stepFinding) int { return finding.WorstFirst(a.Problem, b.Problem) })
	}
	return groups
}

// mostCutOff is how many releases a finding names as cut off, at most.
const mostCutOff = 50

// withCutOff returns the worst finding of a group. In a catalog, it names the releases whose way leads into the fault.
func withCutOff(group []stepFinding) finding.Problem {
	worst := group[0].Problem
	if worst.Level() == finding.Note || !group[0].step.IsTaken() {
		return worst
	}
	cutOff := map[string]*graph.Release{}
	more := ""
	for _, f := range group {
		if f.Level() == finding.Note {
			break
		}
		for r := range f.step.Upstream() {
			if len(cutOff) == mostCutOff {
				more = " and more"
				break
			}
			cutOff[r.Name()] = r.Claim.Release
		}
	}
	names := graph.NamesOf(slices.SortedFunc(maps.Values(cutOff), (*graph.Release).Compare))
	line := "cut off from " + worst.Subject.Release + ": " + strings.Join(names, ", ") + more
	return worst.WithDetail(strings.TrimSpace(line + "\n" + worst.Detail))
}

// countSteps counts each pair of releases once, and tells once of each release that could not be read.
func (r *run) countSteps(e *packageEntry, steps []*history.Step) {
	type pair struct {
		from string
		to   *history.Release
	}
	counted := sets.New[pair]()
	var failures finding.Problems
	for _, s := range steps {
		failures.Add(finding.FromError(finding.CannotRun, e.pkg.Source, s.Err)...)
		if counted.Has(pair{s.From.Name(), s.To}) {
			continue
		}
		counted.Insert(pair{s.From.Name(), s.To})
		if s.HasFiles() {
			e.of(s.To).Upgrades++
		} else {
			e.of(s.To).Unseen++
		}
		if origin := s.From.Origin; origin != "" && (r.before == nil || origin != r.before.Name) {
			r.published.Insert(origin)
		}
	}
	e.add(failures...)
}
