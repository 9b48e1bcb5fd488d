// Package check is the one driver behind check, diff and graph. It runs the rules on each unit of a state, and works
// out which findings are new. It writes nothing.
package check

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	_ "github.com/olmlabel/olmlabel/internal/rules" // it declares all that this package runs
	"github.com/olmlabel/olmlabel/internal/rules/upgrade"
)

// run holds what one run has found so far.
type run struct {
	// before is nil if all findings count.
	now, before *history.State

	bundles   []*bundle
	byRelease map[*history.Release]*bundle
	// others holds the entries of the packages, which come after those of the bundles.
	others []*finding.Entry
	// published names the tags and commits that steps have started from.
	published sets.Set[string]
}

// Run judges each unit of a state that an earlier state does not have too, and returns what is new. before may be nil.
func Run(now, before *history.State) finding.Result { return judge(now, before).result() }

func judge(now, before *history.State) *run {
	r := &run{now: now, before: before, byRelease: map[*history.Release]*bundle{}, published: sets.New[string]()}
	now.AddHeads()
	r.judgeBundles()
	r.judgePackages(now.TreePackages(before))
	r.finishBundles()

	// A repository with a tree and its catalogs has many faults in both.
	inTrees := finding.Result{Entries: r.entries()}.All()
	ofTrees := len(r.others)
	for _, c := range now.ChangedCatalogs(before) {
		r.judgeCatalog(c)
	}
	for _, e := range r.others[ofTrees:] {
		e.Findings = subtract(e.Findings, inTrees, sameKey)
	}
	r.judgeRest()
	return r
}

func (r *run) judgeCatalog(c history.Catalog) {
	if c.Err != nil {
		r.others = append(r.others, new(finding.Failed(c.Name, c.Err)))
		return
	}
	if c.BaseErr != nil {
		unread := upgrade.FormerUnread.At(finding.Pos{File: c.Name}, "name the published catalog with --previous",
			"the catalog cannot be read as it was at %s, so nothing tells what it has lost since", r.before.Name)
		r.addRest(c.Name, r.now.Checks().Judged([]finding.Problem{unread}))
	}
	r.judgePackages(c.Packages)
}

// judgeRest adds the findings that are about no bundle and no package.
func (r *run) judgeRest() {
	restOf := func(s *history.State) []finding.Problem {
		if s == nil {
			return nil
		}
		if len(r.bundles) > 0 { // each has the warnings about its config file
			return s.Checks().Judged(s.PassedOver)
		}
		return s.Checks().Judged(slices.Concat(s.PassedOver, s.Inputs.File.Warnings()))
	}
	if found := subtract(restOf(r.now), restOf(r.before), sameKey); len(found) > 0 {
		r.addRest(r.now.Path(), found)
	}
}

func (r *run) addRest(path string, found []finding.Problem) {
	r.others = append(r.others, &finding.Entry{Path: path, Findings: found, IsRest: true})
}

func (r *run) entries() (out []finding.Entry) {
	for _, b := range r.bundles {
		out = append(out, b.Entry)
	}
	for _, e := range r.others {
		if !e.IsRest || len(e.Findings)+e.Upgrades+e.Unseen > 0 {
			out = append(out, *e)
		}
	}
	return out
}

func (r *run) result() finding.Result {
	result := finding.Result{Entries: r.entries(), Published: sets.List(r.published), Excluded: len(r.now.Excluded)}
	result.UnmatchedGlob = r.now.UnmatchedGlob
	for _, e := range result.Entries {
		r.placeInFolders(e.Findings)
		slices.SortStableFunc(e.Findings, byPlace)
	}
	if r.before != nil {
		result.Since = r.before.Since()
		result.Unrelated = r.now.Unrelated(r.before)
	}
	return result
}

// placeInFolders gives the findings the lines that the user's files have.
func (r *run) placeInFolders(found []finding.Problem) {
	for i, f := range found {
		found[i].Pos = r.now.InFolder(f.Pos)
	}
}

func byPlace(a, b finding.Problem) int {
	return cmp.Or(
		cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
		cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.What, b.What))
}
