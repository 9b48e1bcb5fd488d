// Package upgrade compares two releases of an operator: what changes on a cluster, and what each OLM does about it.
package upgrade

import (
	"cmp"
	"maps"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/webhooks"
)

// Release is what is kept of a bundle to judge its upgrades. It is small, so that a run can hold hundreds.
type Release struct {
	Package, Name string
	// Version is nil if the CSV has none that is valid.
	Version *semver.Version
	Shape

	replaces  []string
	skipRange string
	// others are the other OLMs that can install it.
	others []olm.Target

	namePos, modesPos diag.Pos
	modes             []v1alpha1.InstallModeType
	selectors         map[string]selector.Selector
	services          map[string]service
	shipped           map[manifest.ID]*shipped
	// generated holds the accounts and Services that OLM makes of the CSV, which an author may ship or not.
	generated map[manifest.ID]bool
}

// Shape says whom a bundle's files are for.
type Shape struct {
	// Target is the OLM to judge it for.
	Target olm.Target
	// MadeFor is the only OLM that its stand-ins work on. It is nil if it has none.
	MadeFor olm.Target
	// PinnedTo is the only namespace that it installs in, or "".
	PinnedTo string
}

// service is one that OLM v0 makes for webhooks.
type service struct {
	spec corev1.ServiceSpec
	// standIn is where a stand-in has the spec, if there is one.
	standIn diag.Pos
}

// shipped is one of the author's manifests.
type shipped struct {
	pos    diag.Pos
	frozen frozen
	// crd is nil for other kinds, and for a CRD that does not decode.
	crd *crd.Outline
}

// NewRelease reads one. The cache must make outlines.
func NewRelease(b *manifest.Snapshot, shape Shape, crds *crd.Cache) *Release {
	r := &Release{
		Package:   b.Release.Package,
		Name:      b.CSV.Name,
		Shape:     shape,
		replaces:  b.Predecessors(),
		skipRange: b.Original.CSV.Text("metadata", "annotations", "olm.skipRange"),
		namePos:   b.NamePos(),
		modesPos:  b.Original.CSV.Pos("spec", "installModes"),
		modes:     b.CSV.InstallModes,
		selectors: map[string]selector.Selector{},
		services:  servicesOf(b),
		shipped:   map[manifest.ID]*shipped{},
	}
	if version, err := semver.ParseTolerant(b.CSV.Version); err == nil {
		r.Version = &version
	}
	for _, t := range targets.All {
		if t != shape.Target && canInstall(t, b) {
			r.others = append(r.others, t)
		}
	}
	r.generated = map[manifest.ID]bool{}
	for name := range r.services {
		r.generated[manifest.ID{Kind: "Service", Name: name}] = true
	}
	for _, entries := range olm.Accounts(b.CSV) {
		r.generated[manifest.ID{Kind: rbacv1.ServiceAccountKind, Name: entries[0].ServiceAccount}] = true
	}
	for _, d := range olm.Deployments(b.CSV) {
		r.selectors[d.Name] = d.SelectorIn(b)
	}
	for _, m := range b.Original.All {
		if m == b.Original.CSV || m != b.Original.Find(m.ID) || m.HasGenerateName {
			continue
		}
		data := b.Tree.Files[m.File].Data
		s := &shipped{pos: m.Pos("metadata", "name"), frozen: frozenOf(m, data)}
		if m.ID.Kind == crdKind {
			decoded, _ := crds.Decode(m, data) // validation reports it
			s.crd = decoded.Outline
		}
		r.shipped[m.ID] = s
	}
	return r
}

const crdKind = "CustomResourceDefinition"

func canInstall(t olm.Target, b *manifest.Snapshot) bool {
	return slices.ContainsFunc(b.CSV.InstallModes, func(mode v1alpha1.InstallModeType) bool {
		modes, err := t.Modes(b, olm.InstallMode{Type: mode})
		if err == nil {
			_, err = t.Objects(olm.Install{Snapshot: b, Modes: modes})
		}
		return err == nil
	})
}

func servicesOf(b *manifest.Snapshot) map[string]service {
	out := map[string]service{}
	servers, _ := webhooks.Servers(b.CSV, "") // an error is reported with the plan
	for _, server := range servers {
		s := service{spec: server.Service.Spec}
		slices.SortFunc(s.spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Port, b.Port) })
		m := b.Current.Find(manifest.ID{Kind: "Service", Name: server.Service.Name})
		if m != nil && manifest.IsStandIn(m.File) {
			s.standIn = m.Pos("spec")
		}
		out[server.Service.Name] = s
	}
	return out
}

func sortedIDs[V any](objects map[manifest.ID]V) []manifest.ID {
	return slices.SortedFunc(maps.Keys(objects), func(a, b manifest.ID) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
	})
}
