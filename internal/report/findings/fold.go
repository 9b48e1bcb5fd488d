package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// recurring is what a finding has in common with the same finding in another release of its package.
type recurring struct {
	cause
	pkg, what string
}

func recurringOf(f finding.Problem) recurring {
	what := f.What
	for _, own := range []string{f.Subject.Release, f.Subject.Earlier, f.Subject.Version} {
		if own != "" {
			what = strings.ReplaceAll(what, own, "")
		}
	}
	return recurring{cause{f.Name(), f.Fix, f.Level()}, f.Subject.Package, what}
}

func byVersion(a, b finding.Problem) int {
	one, _ := semver.ParseTolerant(a.Subject.Version)
	other, _ := semver.ParseTolerant(b.Subject.Version)
	return one.Compare(other)
}

// folded returns the findings for people. One cause in several releases is one finding, at the highest release, with
// a count. Findings about an upgrade stay apart, since each breaks another step.
func (r Report) folded() (out []finding.Problem) {
	if r.Verbose {
		return r.All()
	}
	groups := map[recurring][]finding.Problem{}
	releases := map[recurring]sets.Set[string]{}
	for _, f := range r.All() {
		if key := recurringOf(f); f.Subject.Version != "" && f.Subject.Earlier == "" && f.Subject.InstalledIn == "" {
			groups[key] = append(groups[key], f)
			if releases[key] == nil {
				releases[key] = sets.New[string]()
			}
			releases[key].Insert(f.Subject.Release)
		}
	}
	for _, f := range r.All() {
		key := recurringOf(f)
		if len(releases[key]) < 2 || f.Subject.Earlier != "" {
			out = append(out, f)
		} else if group := groups[key]; group != nil {
			latest := slices.MaxFunc(group, byVersion)
			what := fmt.Sprintf("%s (%d times, in %d releases)", latest.What, len(group), len(releases[key]))
			out = append(out, latest.Check.At(latest.Pos, latest.Fix, "%s", what).
				WithDetail(latest.Detail).As(latest.Level()).About(latest.Subject))
			groups[key] = nil
		}
	}
	return out
}

// worstFirst returns the folded findings for a host that shows only the first ones.
func (r Report) worstFirst() []finding.Problem {
	return slices.SortedStableFunc(slices.Values(r.folded()), finding.WorstFirst)
}

// verdicts returns a table that says for each package whether the OLM installs its highest release.
func (r Report) verdicts() string {
	highest := map[string]finding.Entry{}
	for _, b := range r.Entries {
		known, has := highest[b.Subject.Package]
		isHigher := !has || byVersion(finding.Problem{Subject: b.Subject}, finding.Problem{Subject: known.Subject}) > 0
		if b.Verdict != nil && isHigher {
			highest[b.Subject.Package] = b
		}
	}
	if len(highest) < 2 {
		return ""
	}
	rows := ""
	olm := ""
	for _, pkg := range slices.Sorted(maps.Keys(highest)) {
		b := highest[pkg]
		olm = b.Verdict.OLM
		why := strings.TrimPrefix(b.Verdict.Why, "OLM "+olm+" cannot install this bundle: ")
		answer := strings.TrimSuffix(string(b.Verdict.Installs)+": "+why, ": ")
		rows += fmt.Sprintf("%s\t%s\t%s\n", finding.OneLine(pkg), finding.OneLine(b.Subject.Version), finding.OneLine(answer))
	}
	return "\n" + finding.Printable(output.Align("PACKAGE\tVERSION\tINSTALLS ON OLM "+olm+"\n"+rows)) + "\n"
}
