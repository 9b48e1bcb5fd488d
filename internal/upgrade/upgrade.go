package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// Upgrade is the step from one release to another, on one OLM.
type Upgrade struct {
	From, To *Release
	Target   olm.Target
	// Portable makes the other OLMs count too.
	Portable bool
	// Guessed is set if nothing says that To follows From.
	Guessed bool
	// StoredBy names a release before From that stored a version of a CRD, or returns "". It may be nil.
	StoredBy func(CRDVersion) string
}

// concern is what makes two findings one: the same check, object, release and OLM.
type concern struct {
	check        *finding.Check
	object       finding.Object
	release, olm string
}

func concernOf(p finding.Problem) concern {
	return concern{p.Check, p.Subject.Object, p.Subject.Release, p.Subject.OLM}
}

// Judge returns what goes wrong in the step, or just goes away. What is worse on another OLM is one note, unless the
// upgrade is portable.
func (u Upgrade) Judge() []finding.Problem {
	found := u.JudgeAlone()
	for _, other := range targets.All {
		if other == u.Target || !u.From.InstallsOn(other) || !u.To.InstallsOn(other) {
			continue
		}
		there := u
		there.Target = other
		if worse := Besides(found, other, there.JudgeAlone()); u.Portable {
			found = append(found, worse...)
		} else if len(worse) > 0 {
			found = append(found, asOneNote(other, worse))
		}
	}
	return found
}

// JudgeAlone is Judge without the other OLMs.
func (u Upgrade) JudgeAlone() (out []finding.Problem) {
	for _, f := range u.changes() {
		if u.Guessed {
			f = f.AsNote()
		}
		out = append(out, f.About(u.subject()))
	}
	return out
}

func (u Upgrade) subject() finding.Subject {
	return finding.Subject{Package: u.To.Package, Release: u.To.Name, Earlier: u.From.Name}
}

// Besides returns the findings of another OLM that are worse there than on the chosen OLM. They are warnings, since the
// upgrade fails only on the clusters that have that OLM.
func Besides(chosen []finding.Problem, other olm.Target, found []finding.Problem) (out []finding.Problem) {
	for _, f := range found {
		isKnown := slices.ContainsFunc(chosen, func(own finding.Problem) bool {
			return concernOf(own) == concernOf(f) && !f.IsWorseThan(own)
		})
		if !isKnown && f.Level() != finding.Note {
			out = append(out, f.As(finding.Warning).About(finding.Subject{OLM: other.Traits().Name}))
		}
	}
	return out
}

func asOneNote(other olm.Target, found []finding.Problem) finding.Problem {
	name := other.Traits().Name
	var lines []string
	for _, f := range found {
		lines = append(lines, f.What)
	}
	subject := found[0].Subject
	subject.Object = finding.Object{}
	return found[0].Check.At(found[0].Pos, fmt.Sprintf("none is needed, unless you ship for OLM %s too", name),
		"on OLM %s, %s would fail the upgrade or lose data; see --olm %[1]s", name, finding.Count(len(found), "more change")).
		WithDetail(strings.Join(lines, "\n")).About(subject).AsNote()
}

// Concerns groups the findings of several steps into one release by what they are about. Each group has its worst
// first.
func Concerns(found []finding.Problem) (groups [][]finding.Problem) {
	index := map[concern]int{}
	for _, f := range found {
		i, seen := index[concernOf(f)]
		if !seen {
			i = len(groups)
			index[concernOf(f)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, finding.WorstFirst)
	}
	return groups
}

// Backwards returns a note if the step lowers the version. A user who names the two releases can swap them.
func (u Upgrade) Backwards() []finding.Problem {
	if u.From.Version == nil || u.To.Version == nil || u.To.Version.GTE(*u.From.Version) {
		return nil
	}
	return []finding.Problem{finding.UpgradeUnlikely.At(u.To.namePos(), "swap the two, unless you mean to go back",
		"%s has a lower version than %s, so this is no upgrade", u.To.Name, u.From.Name)}
}
