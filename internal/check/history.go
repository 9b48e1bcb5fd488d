package check

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/clash"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// checkHistories judges the steps between a run's bundles, their graphs, and the clashes between their packages.
// It adds each finding to the result of the bundle that it is about, and returns those that are about none.
func (r *Request) checkHistories(results []*result) (rest []finding.Problem) {
	var members []*lineage.Member
	further := r.previous.members()
	resultOf := map[*lineage.Member]*result{}
	for _, res := range results {
		if res.member != nil {
			members = append(members, res.member)
			further = append(further, res.earlier...)
			resultOf[res.member] = res
		}
	}
	if len(members) == 0 {
		return nil
	}
	own := lineage.Histories(members)
	withEarlier := own
	if len(further) > 0 {
		withEarlier = lineage.Histories(members, further...)
	}
	r.checkSteps(withEarlier, resultOf)

	for _, l := range own {
		// Bundles that were named one by one may be any part of their package.
		if slices.ContainsFunc(l.Members, func(m *lineage.Member) bool { return m.Ref.Root == "" }) {
			continue
		}
		latest := resultOf[l.Members[len(l.Members)-1]]
		for _, f := range r.graphFindings(l, latest.target, latest.portable, r.previous.of(l.Name)) {
			res := cmp.Or(resultOf[l.Named(f.Subject.Release)], latest)
			res.found = append(res.found, f)
		}
	}
	current := currentOf(own, func(string) olm.Target { return nil })
	for _, f := range clashes(current) {
		res := resultOf[current[f.Subject.Package]]
		res.found = append(res.found, f)
	}
	if root := members[0].Ref.Root; root != "" {
		return r.previous.gone(own, root)
	}
	return nil
}

// checkSteps judges the steps into each member that has a result.
func (r *Request) checkSteps(histories []*lineage.Lineage, resultOf map[*lineage.Member]*result) {
	var work []func()
	for _, l := range histories {
		constant := constantsOf(l, r.previous.bundles)
		for _, m := range l.Members {
			if res := resultOf[m]; res != nil {
				res.dropConstants(constant)
				work = append(work, func() { r.checkStepsInto(l, res) })
			}
		}
	}
	batch.Each(work)
}

func (r *Request) checkStepsInto(l *lineage.Lineage, res *result) {
	given, err := r.previous.given(res.member)
	res.found.Add(finding.FromError(finding.CannotRun, res.ref.Name, err)...)
	if err != nil {
		return
	}
	res.found = append(res.found, r.previous.lacks(res.member)...)
	for _, from := range given {
		res.found = append(res.found, unlikely(from, res.member)...)
	}
	res.judge(l, l.Into(res.member, slices.Concat(given, res.earlier)...))
}

// judge adds the findings of some steps into one release. Of several findings about one thing it keeps the worst.
func (res *result) judge(l *lineage.Lineage, steps []lineage.Step) {
	var all []finding.Problem
	for _, s := range steps {
		found, looked, err := l.Judge(s, res.target, res.portable)
		res.found.Add(finding.FromError(finding.CannotRun, res.ref.Name, inspect.AsEarlier(err))...)
		for _, f := range found {
			all = append(all, f.About(l.Subject(nil, s.To.Claim.Release)))
		}
		if looked {
			res.upgrades++
		} else {
			res.unseen++
		}
	}
	for _, group := range upgrade.Concerns(all) {
		res.found = append(res.found, group[0])
	}
}

// targetsOf returns the chosen OLM, and after it the others if they count too.
func targetsOf(chosen olm.Target, portable bool) []olm.Target {
	out := []olm.Target{chosen}
	for _, other := range targets.All {
		if portable && other != chosen {
			out = append(out, other)
		}
	}
	return out
}

// graphFindings returns what is wrong with a package's edges. With --since, only what is new counts.
func (r *Request) graphFindings(l *lineage.Lineage, target olm.Target, portable bool, before []*lineage.Lineage) (
	found []finding.Problem,
) {
	var reach graph.Reach
	for _, t := range targetsOf(target, portable) {
		reach.OLMs = append(reach.OLMs, olm.Follower(t))
	}
	type fault struct {
		check   *finding.Check
		level   finding.Severity
		subject finding.Subject
	}
	known := sets.New[fault]()
	for _, old := range before {
		if r.Since == "" {
			break
		}
		for _, f := range slices.Concat(old.Faults(), reach.Of(old.Package)) {
			known.Insert(fault{f.Check, f.Level(), f.Subject})
		}
	}
	for _, old := range before {
		reach.Before = append(reach.Before, old.Package)
	}
	reach.OnlyNew = r.Since != ""
	return slices.DeleteFunc(slices.Concat(l.Faults(), reach.Of(l.Package)), func(f finding.Problem) bool {
		isPassedOver := f.Check == finding.EdgesUnread && f.Level() == finding.Note
		return known.Has(fault{f.Check, f.Level(), f.Subject}) && f.Check != finding.UpgradeStranded && !isPassedOver
	})
}

// currentOf returns the bundle that a new install of each package gets.
func currentOf(all []*lineage.Lineage, targetOf func(pkg string) olm.Target) map[string]*lineage.Member {
	current := map[string]*lineage.Member{}
	for _, l := range all {
		if m := l.Current(targetOf(l.Name)); m != nil {
			current[l.Name] = m
		}
	}
	return current
}

func clashes(current map[string]*lineage.Member) []finding.Problem {
	if len(current) < 2 {
		return nil
	}
	var footprints []*clash.Footprint
	for _, pkg := range slices.Sorted(maps.Keys(current)) {
		// The step into that release reports an error.
		if contents, _ := current[pkg].Contents(); contents != nil {
			footprints = append(footprints, contents.Footprint)
		}
	}
	return clash.Find(footprints)
}
