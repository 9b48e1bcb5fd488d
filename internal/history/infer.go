package history

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/source"
)

// inferOptions stands in for a lost lock file: it reads off the stand-ins how the bundle was expanded.
func (b *Bundle) inferOptions() config.Options {
	if len(b.StandIns)+len(b.Moved) == 0 {
		return config.Options{}
	}
	opts := config.Options{Namespace: b.PinnedTo(), Labels: b.Current.CSV.Labels()}
	opts.AnyNamespace = opts.Namespace == ""
	if len(b.Moved) > 0 { // on v1 the CSV gets no labels, but the deployments do
		opts.OLM = b.madeFor().Traits().Name
		opts.InstallMode = string(b.movedFor())
		opts.Labels = b.Current.CSV.Strings(field.Labels.Path(field.Deployment, 0))
	}
	for _, m := range b.StandIns {
		labels := m.Labels()
		maps.DeleteFunc(opts.Labels, func(k, v string) bool {
			_, has := labels[k]
			_, declared := b.CSV.Labels[k]
			return !has || declared || label.Check(finding.Pos{}, k, v, false) != nil
		})
		opts.ServiceAccounts = opts.ServiceAccounts || (m.ID.Kind == "ServiceAccount" && olm.RunsAs(b.CSV, m.ID.Name))
	}
	return opts
}

// madeFor returns the OLM that the stand-ins are for. The lock file is believed if the CSV fits it.
func (b *Bundle) madeFor() olm.Target {
	fits := func(t olm.Target) bool { return t.Traits().MovesLists == (len(b.Moved) > 0) }
	if recorded := b.Lock.Settings().Target(); fits(recorded) {
		return recorded
	}
	return targets.With(fits)
}

// movedFor returns the install mode that the moved lists fit.
func (b *Bundle) movedFor() v1alpha1.InstallModeType {
	supports := func(mode v1alpha1.InstallModeType) bool { return slices.Contains(b.CSV.InstallModes, mode) }
	shipsRole := slices.ContainsFunc(b.Current.All, func(m *manifest.Manifest) bool {
		return m.ID.Kind == "Role" && b.CountsAsStandIn(m)
	})
	switch {
	case supports(v1alpha1.InstallModeTypeSingleNamespace) && !slices.Contains(b.Moved, olm.Permissions):
		return v1alpha1.InstallModeTypeSingleNamespace
	case supports(v1alpha1.InstallModeTypeAllNamespaces) && !shipsRole:
		return v1alpha1.InstallModeTypeAllNamespaces
	}
	return v1alpha1.InstallModeTypeOwnNamespace
}

// PinnedTo returns the namespace that most stand-ins name, or "".
func (b *Bundle) PinnedTo() string { return b.pinnedTo() }

func (b *Bundle) voteOnNamespace() string {
	votes := map[string]int{}
	for _, m := range b.Current.All {
		_, ns := standin.Owner(m)
		if b.CountsAsStandIn(m) && label.CheckNamespace(finding.Pos{}, ns) == nil {
			votes[ns]++
		}
	}
	if len(votes) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(one, other string) int {
		return cmp.Compare(votes[one], votes[other])
	})
}

// shortestStem is how much of the CSV's name a generated name keeps before its hash, at the least.
const shortestStem = 18

// CountsAsStandIn reports whether a manifest's file name or object name is that of a stand-in.
func (b *Bundle) CountsAsStandIn(m *manifest.Manifest) bool {
	if manifest.IsStandIn(m.File) {
		return true
	}
	if m.ID.Group != rbacv1.GroupName {
		return false
	}
	// A stand-in of an earlier release has that release's version in its name.
	stem := cmp.Or(olm.VersionsOf(b.Release).Prefix, b.CSV.Name)
	if !strings.HasPrefix(m.ID.Name, stem[:min(len(stem), shortestStem)]) {
		return false
	}
	return slices.ContainsFunc(targets.All, func(t olm.Target) bool {
		return t.Marks().IsHashed(m.ID.Name) && (len(b.Moved) > 0 || !t.Traits().MovesLists)
	})
}

// withStandInsNamed returns a bundle that a catalog has inlined, with the names that its stand-ins' files had.
func withStandInsNamed(b *Bundle) source.Ref {
	ref := source.Ref{Name: b.Tree.Name, Files: maps.Clone(b.Tree.Files)}
	for _, m := range b.Current.All {
		if csv, _ := standin.Owner(m); m != b.Current.CSV && (csv == b.CSV.Name || b.CountsAsStandIn(m)) {
			ref.Files[path.Join(tree.Manifests, manifest.StandInPrefix+path.Base(m.File))] = ref.Files[m.File]
			delete(ref.Files, m.File)
		}
	}
	return ref
}
