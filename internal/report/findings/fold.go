package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// recurring is what a finding has in common with the same finding in another release of its package.
type recurring struct {
	cause
	key finding.Key
	// nth tells apart the findings of one release that have the same key.
	nth int
}

func byVersion(a, b finding.Problem) int {
	one, _ := semver.ParseTolerant(a.Subject.Version)
	other, _ := semver.ParseTolerant(b.Subject.Version)
	return one.Compare(other)
}

// forPeople leaves out, under --since, the notes that ask nothing of the author.
func (r Report) forPeople() []finding.Problem {
	return slices.DeleteFunc(r.All(), func(f finding.Problem) bool { return f.IsQuiet && r.Since != "" && !r.Verbose })
}

// folded returns the findings for people. One cause in several releases is one finding, at the highest release, with
// a count. Findings about an upgrade stay apart, since each breaks another step.
func (r Report) folded() (out []finding.Problem) {
	all := r.forPeople()
	if r.Verbose {
		return all
	}
	var order []recurring
	groups := map[recurring][]finding.Problem{}
	seen := map[finding.Key]int{}
	for i, f := range all {
		key := f.Keys()[0]
		same := recurring{cause{f.Name(), f.Fix, f.Level()}, key.InAnyRelease(), seen[key]}
		seen[key]++
		if f.Subject.Version == "" || f.Subject.Earlier != "" || f.Subject.InstalledIn != "" {
			same = recurring{nth: i}
		}
		if groups[same] == nil {
			order = append(order, same)
		}
		groups[same] = append(groups[same], f)
	}
	for _, same := range order {
		latest := slices.MaxFunc(groups[same], byVersion)
		if n := len(groups[same]); n > 1 {
			latest.What += fmt.Sprintf(" (in %d releases)", n)
		}
		out = append(out, latest)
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
