package rewrite

import (
	"errors"
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// withoutStandIns returns the manifests besides the stand-ins: all of them, or those that the lock lists.
func withoutStandIns(manifests []*manifest.Manifest, l *lock.Lock, all bool) []*manifest.Manifest {
	prints := l.Prints()
	return slices.DeleteFunc(slices.Clone(manifests), func(m *manifest.Manifest) bool {
		return manifest.IsStandIn(m.File) && m.ID.Kind != v1alpha1.ClusterServiceVersionKind && (all || prints[m.File] != nil)
	})
}

// Unedited returns the files of the stand-ins that are as the last run wrote them, but for a new version.
func (b *Bundle) Unedited() map[string]bool {
	out := map[string]bool{}
	prints := b.Lock.Prints()
	fresh := sync.OnceValue(func() map[string][]lock.Print { return b.freshStandIns(b.Lock.Settings()).record.Prints() })
	for _, m := range b.Generated() {
		if prints[m.File] == nil || standin.HasAdditions(m) {
			continue
		}
		content := standin.ContentOf(m.Doc)
		matches := func(p lock.Print) bool {
			return content.Matches(standin.Print(p), append([]label.Spellings{b.releases.recorded}, b.releases.bumped...)...)
		}
		matchesOld := func(p lock.Print) bool { return b.matchesOldPrint(content, standin.Print(p)) }
		out[m.File] = slices.ContainsFunc(prints[m.File], matches) ||
			slices.ContainsFunc(fresh()[m.File], matches) ||
			slices.ContainsFunc(prints[m.File], matchesOld)
	}
	return out
}

func (b *Bundle) matchesOldPrint(content standin.Content, p standin.Print) bool {
	var known []string
	for _, name := range append([]string{b.Lock.CSV}, b.Predecessors()...) {
		known = append(known, anyVersion.FindString(name))
	}
	return slices.ContainsFunc(b.releases.bumped, func(release label.Spellings) bool {
		return content.MatchesOldPrint(p, release, known)
	})
}

// freshStandIns returns a result with only the stand-ins that an earlier run's settings would give today. It lacks
// those that cannot be made.
func (b *Bundle) freshStandIns(settings config.Settings) *Result {
	r := &Result{Files: tree.Files{}, b: b, record: &lock.Lock{}}
	p, err := plan.New(b.Snapshot, settings, olm.InstallMode{})
	if err != nil {
		return r
	}
	for _, o := range p.Objects {
		if o.Delivery == plan.ByStandIn && r.ship(o) != nil {
			break
		}
	}
	return r
}

func (b *Bundle) refuseEdited() (err error) {
	unedited := b.Unedited()
	if b.merge != nil {
		for file, isMerged := range b.mergedStandIns() {
			unedited[file] = (unedited[file] || isMerged) && !b.merge.edited[file]
		}
	}
	for _, m := range b.Generated() {
		if !unedited[m.File] {
			err = errors.Join(err,
				finding.Errorf(m.Pos(), "declare the labels or rules, and delete this file; or, to keep a Service or account as "+
					"your own, rename it without the "+manifest.StandInPrefix+" prefix and remove its ownerReferences",
					"olmlabel wrote this file and it was edited since; replacing it would lose the edit"))
		}
	}
	return err
}

// reclaimed returns the bundle with the stand-ins that no lock file lists as olmlabel's again, or nil if there are
// none. The plan has taken them for the author's files, and has refused those that OLM would not generate.
func (b *Bundle) reclaimed(p *plan.Plan) (*Bundle, error) {
	var unlisted []*manifest.Manifest
	for _, o := range p.Objects {
		for _, m := range o.Files {
			if !manifest.IsStandIn(m.File) || o.StandIn == nil {
				continue
			}
			if standin.HasAdditions(m) || len(standin.Differences(m.Doc, o.StandIn.Manifest)) > 0 {
				return nil, standin.Leftover(m, "it is not what OLM would generate")
			}
			unlisted = append(unlisted, m)
		}
	}
	if len(unlisted) == 0 {
		return nil, nil
	}
	snapshot := *b.Snapshot
	out := *b
	isUnlisted := func(m *manifest.Manifest) bool { return slices.Contains(unlisted, m) }
	snapshot.Original = manifest.NewSet(slices.DeleteFunc(slices.Clone(b.Original.All), isUnlisted))
	out.Snapshot = &snapshot
	return &out, nil
}
