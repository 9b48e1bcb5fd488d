package check

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// checkCatalog judges every package of a catalog, or those of some names. For the named packages, and for those that
// the config file lists, it also checks the bundle that a new install would get.
func (r *Request) checkCatalog(ctx context.Context, name string, packages []string) []finding.Entry {
	catalog, all, err := r.reader.Catalog(ctx, name, packages)
	if err != nil {
		return []finding.Entry{finding.Failed(name, err)}
	}
	heads := packages
	if len(heads) == 0 {
		heads = r.Inputs.Packages()
	}
	var out []finding.Entry
	if len(heads) > 0 {
		out = r.checkBundles(ctx, catalog.Heads(heads, r.Inputs))
	} else if len(r.previous.bundles) > 0 {
		return []finding.Entry{finding.Failed(name, finding.Errorf(finding.Pos{File: "--previous"},
			"give the earlier catalog, or name a package with --package",
			"--previous names a bundle, but a whole catalog can only be compared with a catalog or a tree"))}
	}
	run := catalogRun{Request: r, name: name, now: all, before: r.previous}
	// With --package, the steps into the head are those that count, unless the user says where all contents are.
	run.judgesSteps = len(packages) == 0 || r.Pull || r.Bundles != ""
	run.isWhole = len(packages) == 0
	return append(out, withoutRepeats(out, run.check())...)
}

// withoutRepeats drops from the packages' findings those that the bundles have already.
func withoutRepeats(bundles, packages []finding.Entry) []finding.Entry {
	spell := func(f finding.Problem) string { return f.Subject.Package + " " + string(f.Level()) + " " + f.What }
	known := sets.New[string]()
	for _, f := range (finding.Result{Entries: bundles}).All() {
		known.Insert(spell(f))
	}
	for i, p := range packages {
		packages[i].Findings = slices.DeleteFunc(p.Findings, func(f finding.Problem) bool { return known.Has(spell(f)) })
	}
	return packages
}

// catalogRun is the check of one catalog.
type catalogRun struct {
	*Request
	name   string
	now    []*lineage.Lineage
	before previous
	// edited names the bundles whose files have changed since the commit of --since.
	edited sets.Set[string]
	// isWhole is set if now has all of the catalog's packages.
	judgesSteps, isWhole bool
}

// walk is one OLM's ways through one package, with the steps to judge.
type walk struct {
	*lineage.Walks
	steps []*lineage.Taken
}

func (c catalogRun) check() (out []finding.Entry) {
	checks := c.Inputs.Check(config.Settings{})
	portable := checks.IsPortable(c.Portable)
	walks := map[*lineage.Lineage][]walk{}
	var steps []*lineage.Taken
	for _, l := range c.now {
		for _, target := range targetsOf(c.reader.TargetOf(l.Name), portable) {
			w := c.walk(l, target)
			walks[l] = append(walks[l], w)
			steps = append(steps, w.steps...)
		}
	}
	lineage.Judge(steps, c.Progress)

	ofClashes := map[string][]finding.Problem{}
	if c.judgesSteps && c.Since == "" {
		for _, f := range clashes(currentOf(c.now, c.reader.TargetOf)) {
			ofClashes[f.Subject.Package] = append(ofClashes[f.Subject.Package], f)
		}
	}
	for _, l := range c.now {
		b := finding.Entry{Path: c.name, Subject: l.Subject(nil, nil), IsPackage: true}
		b.Findings = c.graphFindings(l, walks[l][0].Target, portable, c.before.of(l.Name))
		c.addSteps(&b, walks[l])
		b.Findings = checks.Judged(append(b.Findings, ofClashes[l.Name]...))
		out = append(out, b)
	}
	if gone := checks.Judged(c.before.gone(c.now, c.name)); c.isWhole && len(gone) > 0 {
		out = append(out, finding.Entry{Path: c.name, Findings: gone, IsRest: true})
	}
	return out
}

// walk leaves out, with --since, the steps that the catalog had before between the same bundles.
func (c catalogRun) walk(l *lineage.Lineage, target olm.Target) walk {
	before := c.before.of(l.Name)
	w := walk{Walks: l.Walk(target, before...)}
	if c.judgesSteps {
		w.steps = slices.Clone(w.Steps)
	}
	for _, old := range before {
		if c.Since == "" {
			break
		}
		former := old.Walk(target)
		w.steps = slices.DeleteFunc(w.steps, func(step *lineage.Taken) bool {
			return former.Has(step) && !c.edited.HasAny(step.From.Name, step.To.Name)
		})
	}
	return w
}

// addSteps adds what the judged steps show. The chosen OLM's walk comes first.
func (c catalogRun) addSteps(b *finding.Entry, walks []walk) {
	chosen := walks[0].Findings(walks[0].steps)
	b.Findings = append(b.Findings, chosen...)
	for _, other := range walks[1:] {
		b.Findings = append(b.Findings, upgrade.Besides(chosen, other.Target, other.Findings(other.steps))...)
	}
	counted := sets.New[[2]string]()
	failures := sets.New[string]()
	for _, w := range walks {
		for _, step := range w.steps {
			if step.Err != nil && !failures.Has(step.Err.Error()) {
				failures.Insert(step.Err.Error())
				b.Findings = append(b.Findings, finding.FromError(finding.CannotRun, c.name, step.Err)...)
			}
			pair := [2]string{step.From.Name, step.To.Name}
			if step.Looked && !counted.Has(pair) {
				b.Upgrades++
			} else if !counted.Has(pair) {
				b.Unseen++
			}
			counted.Insert(pair)
		}
	}
}
