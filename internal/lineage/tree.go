package lineage

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/forecast"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/upgrade"
)

// folder returns the one that holds the bundle's folder, or "" for a bundle that is not on disk.
func (m *Member) folder() string {
	if m.Ref.Name == "" || m.Ref.IsImage {
		return ""
	}
	return filepath.Join(m.Ref.Name, "..")
}

// Histories sorts bundles into lineages. A package has one, unless it has several copies of a release. Then the copies
// that were made for another profile or OLM, or that are in another folder, are a history of their own.
// Each of the further bundles joins the histories of its package that lack a release of its name.
func Histories(members []*Member, further ...*Member) (out []*Lineage) {
	type key struct {
		pkg, folder string
		variant     [2]string
	}
	names := sets.New[[2]string]()
	hasCopies := sets.New[string]()
	for _, m := range members {
		if names.Has([2]string{m.Package, m.Name()}) {
			hasCopies.Insert(m.Package)
		}
		names.Insert([2]string{m.Package, m.Name()})
	}
	var order []key
	groups := map[key][]*Member{}
	for _, m := range members {
		k := key{pkg: m.Package}
		if hasCopies.Has(m.Package) {
			k = key{m.Package, m.folder(), m.variant}
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], m)
	}
	furtherOf := map[string][]*Member{}
	for _, m := range further {
		furtherOf[m.Package] = append(furtherOf[m.Package], m)
	}
	for _, k := range order {
		group := groups[k]
		known := sets.New[string]()
		for _, m := range group {
			known.Insert(m.Name())
		}
		for _, m := range furtherOf[k.pkg] {
			if !known.Has(m.Name()) {
				known.Insert(m.Name())
				group = append(group, m)
			}
		}
		out = append(out, History(packageFolder(group), group))
	}
	return out
}

// packageFolder returns the first folder that has a ci.yaml, or else the first.
func packageFolder(members []*Member) string {
	for _, m := range members {
		if _, err := os.Stat(filepath.Join(m.folder(), forecast.CIFile)); err == nil && m.folder() != "" {
			return m.folder()
		}
	}
	return members[0].folder()
}

// History returns the lineage of one package's bundles. dir holds the files that say how they are published.
func History(dir string, members []*Member) *Lineage {
	l := &Lineage{Source: dir, byName: map[string]*Member{}}
	l.Members = slices.SortedStableFunc(slices.Values(members), func(a, b *Member) int {
		return a.Claim.Compare(b.Claim.Release)
	})
	var claims []*forecast.Claim
	var releases []*graph.Release
	for _, m := range l.Members {
		if first := l.byName[m.Name()]; first != nil {
			l.Invalid = append(l.Invalid, notRaised(first, m)...)
			continue
		}
		l.byName[m.Name()] = m
		claims = append(claims, m.Claim)
		releases = append(releases, m.Claim.Release)
	}
	f := forecast.Of(members[0].Package, dir, claims)
	l.Package = f.Package
	l.Invalid = slices.Concat(l.Invalid, f.Unread, f.RepeatedVersions(), f.MissingDefault())
	l.earlier = graph.Earlier(f.Entries, releases)
	l.ordered = f.Ordered
	l.faults = sync.OnceValue(f.Faults)
	return l
}

var namedAfterVersion = regexp.MustCompile(`^v?\d`)

// notRaised reports two folders that are named after versions and hold one CSV. Other folders may be copies.
func notRaised(first, second *Member) []finding.Problem {
	for _, m := range []*Member{first, second} {
		if !namedAfterVersion.MatchString(filepath.Base(m.Ref.Name)) {
			return nil
		}
	}
	subject := finding.Subject{Package: second.Package, Release: second.Name(), Version: second.Claim.VersionText()}
	return []finding.Problem{finding.VersionRepeated.At(second.Claim.Place(), "raise the CSV's name and version",
		"%s is also in %s, so no upgrade leads from the one to the other", second.Name(), first.Ref.Name).About(subject)}
}

// Step is an upgrade from one member to another.
type Step struct {
	From, To *Member
	// Guessed is set if nothing says that To follows From.
	Guessed bool
}

// Into returns the steps that lead to a member of a tree, from the latest. given are those that the user says it
// follows. Without any edge into it, the member is taken to follow the next lower version.
func (l *Lineage) Into(m *Member, given ...*Member) (steps []Step) {
	release := l.Releases[m.Name()]
	earlier := slices.Clone(given)
	for _, r := range l.earlier[release] {
		if !slices.ContainsFunc(given, func(g *Member) bool { return g.Name() == r.Name }) {
			earlier = append(earlier, l.byName[r.Name])
		}
	}
	slices.SortStableFunc(earlier, func(a, b *Member) int { return b.Claim.Compare(a.Claim.Release) })
	for _, from := range earlier {
		steps = append(steps, Step{From: from, To: m})
	}
	if len(steps) > 0 || l.ordered.Has(release) {
		return steps
	}
	lower := l.Members[:sort.Search(len(l.Members), func(i int) bool {
		return l.Members[i].Claim.Compare(release) >= 0
	})]
	for _, from := range slices.Backward(lower) {
		if from.Claim.IsBelow(release) {
			return l.guess(from, m)
		}
	}
	return nil
}

// guess returns no step if the edges name an absent release that may well stand between the two.
func (l *Lineage) guess(from, to *Member) []Step {
	isMistaken := func(f finding.Problem) bool {
		return f.Check == finding.ReplacesUnknown && f.Subject.Release == to.Name()
	}
	hasEdges := len(to.Claim.Named()) > 0 || to.Claim.SkipRange != ""
	isInTree := to.Ref.Root != ""
	if hasEdges && len(to.Claim.BadRange()) == 0 && (!isInTree || !slices.ContainsFunc(l.faults(), isMistaken)) {
		return nil
	}
	return []Step{{From: from, To: to, Guessed: true}}
}

// Judge returns the findings of a step in a tree. Any lower release counts for the versions that a cluster has stored.
// looked is false if the files of one side are unknown.
func (l *Lineage) Judge(s Step, target olm.Target, portable bool) (found []finding.Problem, looked bool, err error) {
	lower := func(yield func(*Member) bool) {
		for _, m := range l.Members {
			if m.Claim.IsBelow(s.From.Claim.Release) && !yield(m) {
				return
			}
		}
	}
	u, err := upgradeOf(s, target, lower)
	if u == nil {
		return nil, false, err
	}
	u.Portable = portable
	found = u.Judge()
	if s.Guessed {
		found = append(found, finding.UpgradeGuessed.At(s.To.Claim.Place(),
			"the step's findings are only notes until you pass --previous, or spec.replaces names a release that is here",
			"no edge leads to the CSV, so it was compared with the next lower version, %s", s.From.Name()))
	}
	return found, !u.From.IsSketch() && !u.To.IsSketch(), nil
}

// upgradeOf returns nil if nothing is known of one side. before yields the releases that a cluster may have run
// earlier.
func upgradeOf(s Step, target olm.Target, before iter.Seq[*Member]) (*upgrade.Upgrade, error) {
	from, fromErr := s.From.Contents()
	to, err := s.To.Contents()
	if err := cmp.Or(fromErr, err); err != nil || from == nil || to == nil {
		return nil, err
	}
	u := &upgrade.Upgrade{From: from.Release, To: to.Release, Target: target, Guessed: s.Guessed}
	u.StoredBy = func(version upgrade.CRDVersion) string {
		for m := range before {
			// The step into that release reports an error.
			if contents, _ := m.Contents(); contents != nil && slices.Contains(contents.Stored(), version) {
				return m.Name()
			}
		}
		return ""
	}
	return u, nil
}
