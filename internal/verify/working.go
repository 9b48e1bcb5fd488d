package verify

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// An OLM's working objects are verified as an operator's are, one namespace at a time, and reported as one entry.

func (r Request) takesWorking() bool { return r.takesAll() && r.Inputs.Extension == "" }

// kindsOf returns the kinds to look at.
func (r Request) kindsOf(t olm.Target) []string {
	if r.takesWorking() {
		return t.Marks().AllKinds()
	}
	return t.Marks().Kinds
}

func (a *audit) chooseWorking(surveys []*cluster.Survey) {
	for _, s := range surveys {
		for _, in := range s.Working {
			op := &operator{Installed: in, survey: s, rebuilt: true, isOLM: true}
			op.title = "OLM " + s.Target.Traits().Name + "'s own objects"
			if a.takesWorking() && a.isWhereFlagsSay(op) {
				a.plan(op)
				a.chosen = append(a.chosen, op)
			}
		}
	}
}

// results returns an entry for each chosen operator, and then one for the working objects.
func (a *audit) results() (out []finding.Entry) {
	var working []*operator
	for _, op := range a.chosen {
		if op.isOLM {
			working = append(working, op)
		} else {
			out = append(out, a.resultOf(op))
		}
	}
	if joined := a.resultOfWorking(working); joined.Counts != nil || len(joined.Findings) > 0 {
		out = append(out, joined)
	}
	return out
}

func (a *audit) resultOfWorking(working []*operator) (joined finding.Entry) {
	if len(working) == 0 {
		return joined
	}
	var counts finding.Counts
	var found finding.Problems
	for _, op := range working {
		result := a.resultOf(op)
		for _, f := range result.Findings {
			if f.Subject.Object == (finding.Object{}) { // so that what each namespace says of the policy is said once
				f.Subject.InstalledIn = ""
				found.Add(f)
			} else {
				found = append(found, f)
			}
		}
		if c := result.Counts; c != nil {
			counts.Objects += c.Objects
			counts.Labelled += c.Labelled
			counts.Missing += c.Missing
		}
	}
	first := working[0]
	joined = finding.Entry{Path: first.title, Subject: finding.Subject{OLM: first.subject().OLM}, IsRest: true}
	if counts.Objects > 0 {
		joined.Counts = &counts
	}
	// No bundle can label them, so only an admin who has applied their policy expects the values.
	if !slices.ContainsFunc(working, func(op *operator) bool { return len(op.policies) > 0 }) {
		found = asOneNote(found, first.title, counts.Missing)
	}
	joined.Findings = a.rated(append(found, first.unlistedWorking()...))
	return joined
}

func asOneNote(found []finding.Problem, title string, missing int) []finding.Problem {
	rest := slices.DeleteFunc(slices.Clone(found), func(f finding.Problem) bool { return f.Check == LabelMissing })
	if len(rest) == len(found) {
		return found
	}
	return append(rest, LabelMissing.At(finding.Pos{File: title},
		`if your cluster requires the values, apply today's output of "olmlabel policy --all", and run again with --fix`,
		"the declared values are missing on %s, such as InstallPlans and unpack Jobs",
		finding.Count(missing, "object")).AsNote())
}

func (op *operator) unlistedWorking() []finding.Problem {
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(op.survey.Unlisted)), func(kind string) bool {
		return !slices.Contains(op.survey.Target.Marks().Working, kind)
	})
	if len(kinds) == 0 {
		return nil
	}
	return []finding.Problem{KindUnlisted.At(finding.Pos{File: op.title}, seeAccess,
		"you may not list %s, so those were not checked", finding.Some(kinds))}
}
