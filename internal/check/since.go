package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/fbc"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/since"
	"github.com/olmlabel/olmlabel/internal/source"
)

// runSince reports what the work since a commit is to blame for.
func (r *Request) runSince(ctx context.Context, args []string) (report finding.Result, err error) {
	work, err := since.Open(ctx, r.Since, args, r.reader)
	if err != nil {
		return report, err
	}
	defer work.Close()
	report.Scope = work.Scope()

	results := r.checkEach(ctx, work.Bundles)
	byPath := map[string]*result{}
	for _, res := range results {
		byPath[res.ref.Name] = res
	}
	var ofHistory []*result
	for _, p := range work.Packages {
		ofHistory = append(ofHistory, r.checkChanged(ctx, p, byPath))
	}
	report.Entries = r.reportsOf(results)
	for _, b := range r.reportsOf(ofHistory) {
		b.IsRest = true
		if len(b.Findings)+b.Upgrades > 0 {
			report.Entries = append(report.Entries, b)
		}
	}
	report.Entries = append(report.Entries, r.restOf([]source.Ref{{Name: args[0]}}, work.Unread)...)
	ofTrees := report.Entries
	for _, c := range work.Catalogs {
		report.Entries = append(report.Entries, withoutRepeats(ofTrees, r.checkChangedCatalog(ctx, work, c))...)
	}
	return report, nil
}

// checkChanged adds to the results of a package's changed bundles, and returns the findings about its other releases.
func (r *Request) checkChanged(ctx context.Context, p *since.Package, byPath map[string]*result) *result {
	rest := &result{ref: source.Ref{Name: p.Now.Source}, checks: r.Inputs.Check(config.Settings{})}
	if len(p.Now.Members) == 0 {
		rest.found.Add(p.Before.Gone(p.Now.Source))
		return rest
	}
	target := r.reader.TargetOf(p.Now.Name)
	rest.portable = rest.checks.IsPortable(r.Portable)
	resultOf := map[*lineage.Member]*result{}
	constant := constantsOf(p.Now, nil)
	for _, m := range p.Now.Members {
		was, isChanged := p.Changed[m]
		if res := byPath[m.Ref.Name]; isChanged && res != nil {
			resultOf[m] = res
			res.dropConstants(constant)
			res.found = append(res.found, r.edits(ctx, was, m)...)
			target = res.target
			rest.checks = res.checks
			rest.portable = res.portable
		}
	}

	for _, m := range p.Now.Members {
		steps := p.Into(m)
		if res := resultOf[m]; res != nil {
			res.judge(p.Now, steps)
			continue
		}
		judged := &result{ref: rest.ref, target: target, portable: rest.portable}
		judged.judge(p.Now, slices.DeleteFunc(steps, func(s lineage.Step) bool {
			return resultOf[s.From] == nil && hadStep(p.Before, s)
		}))
		rest.found = append(rest.found, judged.found...)
		rest.upgrades += judged.upgrades
	}

	var before []*lineage.Lineage
	if p.Before != nil {
		before = append(before, p.Before)
	}
	for _, f := range r.graphFindings(p.Now, target, rest.portable, before) {
		res := cmp.Or(resultOf[p.Now.Named(f.Subject.Release)], rest)
		res.found = append(res.found, f)
	}
	return rest
}

// hadStep reports whether a package had a step already, and was as sure of it.
func hadStep(before *lineage.Lineage, s lineage.Step) bool {
	if before == nil || before.Named(s.To.Name()) == nil {
		return false
	}
	return slices.ContainsFunc(before.Into(before.Named(s.To.Name())), func(old lineage.Step) bool {
		return old.From.Name() == s.From.Name() && (s.Guessed || !old.Guessed)
	})
}

// edits returns a note if a bundle keeps its name, and installs something else than it did.
func (r *Request) edits(ctx context.Context, was, now *lineage.Member) []finding.Problem {
	if was == nil || was.Name() != now.Name() {
		return nil
	}
	d, err := (&diff.Request{Registry: r.Registry, Inputs: r.Inputs}).Compare(ctx, was.Ref, now.Ref)
	if err != nil || !d.ChangesInstall() { // the bundle's own check has the error
		return nil
	}
	return []finding.Problem{finding.ReleaseEdited.At(now.Claim.Place(),
		"none is needed if "+now.Name()+" is not released yet; otherwise publish the change as a new version",
		"%s installs other objects or values than at %s. Clusters that already run this version never get the change",
		now.Name(), r.Since)}
}

// checkChangedCatalog judges a part of a catalog against its former self. If that cannot be read, all findings are new.
func (r *Request) checkChangedCatalog(ctx context.Context, work *since.Work, c since.Catalog) []finding.Entry {
	run := catalogRun{Request: r, name: c.Now, judgesSteps: true, isWhole: true, edited: work.Edited}
	if c.Before != "" && fbc.IsCatalog(c.Before) {
		_, run.before.lineages, _ = r.reader.Catalog(ctx, c.Before, nil)
	}
	if fbc.IsCatalog(c.Now) {
		var err error
		_, run.now, err = r.reader.Catalog(ctx, c.Now, nil)
		if err != nil {
			return []finding.Entry{finding.Failed(c.Now, err)}
		}
	}
	return run.check()
}
