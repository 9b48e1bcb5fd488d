package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/source/batch"
)

// judgePackages judges those of one tree or one catalog: their steps, their members, their graphs, and all together.
func (r *run) judgePackages(packages []*history.Package) {
	steps := map[*history.Package][]*history.Step{}
	var all []*history.Step
	for _, p := range packages {
		steps[p] = changedSteps(p)
		all = append(all, steps[p]...)
	}
	JudgeSteps(all, r.now.Progress())

	inGraphs := make([][]finding.Problem, 0, len(packages))
	batch.Run(len(packages), nil, func(i int) []finding.Problem { return newInGraph(packages[i]) },
		func(found []finding.Problem) { inGraphs = append(inGraphs, found) })

	entries := map[string]*packageEntry{}
	for i, p := range packages {
		e := r.entryOf(p)
		entries[p.Name] = e
		e.add(finding.FromError(finding.CannotRun, p.Source, p.Err)...)
		r.addSteps(e, steps[p])
		r.judgeMembers(p)
		e.add(inGraphs[i]...)
	}
	for _, f := range r.judgeTogether(packages) {
		cmp.Or(entries[f.Subject.Package], entries[packages[0].Name]).add(f)
	}
}

// packageEntry takes the findings of a package.
type packageEntry struct {
	*run
	pkg *history.Package
	// rest takes those that are about no bundle of the run.
	rest *finding.Entry
}

func (r *run) entryOf(p *history.Package) *packageEntry {
	rest := &finding.Entry{Path: p.Source, IsRest: true}
	if p.Catalog != nil {
		rest = &finding.Entry{Path: p.Source, Subject: p.Subject(nil, nil), IsPackage: true}
	}
	r.others = append(r.others, rest)
	return &packageEntry{r, p, rest}
}

// of returns the entry for the findings about a release, which may be nil.
func (e *packageEntry) of(release *history.Release) *finding.Entry {
	if b := e.byRelease[release]; b != nil {
		return &b.Entry
	}
	return e.rest
}

func (e *packageEntry) add(found ...finding.Problem) {
	for _, f := range found {
		entry := e.of(cmp.Or(e.pkg.Named(f.Subject.Release), e.pkg.Latest()))
		entry.Findings = append(entry.Findings, f)
	}
}

func newInGraph(p *history.Package) []finding.Problem {
	if !p.IsWhole() {
		return nil
	}
	found := findingsInGraph(p)
	if p.Base == nil || len(found) == 0 {
		return found
	}
	return subtract(found, findingsInGraph(p.Base), sameKey)
}

func findingsInGraph(p *history.Package) (found []finding.Problem) {
	for _, f := range slices.Concat(p.Invalid, rule.Packages.Run(p)) {
		found = append(found, f.About(p.Subject(nil, nil)))
	}
	return judgedIn(p, found)
}

// judgedIn applies the config file. A finding that names no release is accepted as one of the latest.
func judgedIn(p *history.Package, found []finding.Problem) []finding.Problem {
	if p.Latest() == nil {
		return p.Checks.Judged(found)
	}
	return p.Checks.JudgedAs(p.Latest().Claim.VersionText(), found)
}

func (r *run) judgeMembers(p *history.Package) {
	for _, release := range p.Members {
		b := r.byRelease[release]
		if b == nil || release.Err != nil {
			continue
		}
		b.pkg = p
		found := findingsOfMember(p, release)
		if was := r.unchanged(release); was != nil && p.Base != nil && len(found) > 0 {
			JudgeSteps(p.Base.StepsInto(was), nil)
			found = subtract(found, findingsOfMember(p.Base, was), sameKey)
		}
		b.Findings = append(b.Findings, found...)
	}
}

func findingsOfMember(p *history.Package, r *history.Release) (found []finding.Problem) {
	if r.Claim == nil {
		return nil
	}
	for _, f := range rule.Members.Run(rule.Member{Release: r, Package: p}) {
		found = append(found, f.About(p.Subject(nil, r.Claim.Release)))
	}
	return r.Checks.Judged(found)
}

// judgeTogether reads the packages that have not changed only if a change bears on them.
func (r *run) judgeTogether(changed []*history.Package) []finding.Problem {
	if r.before == nil {
		return findingsInGroup(changed)
	}
	if !slices.ContainsFunc(changed, (*history.Package).BearsOnOthers) {
		return nil
	}
	all := history.WithOthers(changed)
	var was []*history.Package
	for _, p := range all {
		if !slices.Contains(changed, p) {
			was = append(was, p)
		} else if p.Base != nil {
			was = append(was, p.Base)
		}
	}
	return subtract(findingsInGroup(all), findingsInGroup(was), sameKey)
}

func findingsInGroup(packages []*history.Package) (found []finding.Problem) {
	byName := map[string]*history.Package{}
	for _, p := range packages {
		if !p.IsGone() {
			byName[p.Name] = p // copies of a package are not installed together
		}
	}
	var group []*history.Package
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		group = append(group, byName[name])
	}
	for _, f := range rule.Groups.Run(group) {
		found = append(found, judgedIn(byName[f.Subject.Package], []finding.Problem{f})...)
	}
	return found
}
