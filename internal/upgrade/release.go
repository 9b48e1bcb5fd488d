// Package upgrade judges the step from one release of an operator to another, by what each OLM does about it.
package upgrade

import (
	"cmp"
	"maps"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Release is what is kept of a bundle's plans to judge its upgrades. It is small, so that a run can hold thousands.
type Release struct {
	Package, Name string
	// Version is nil if the CSV has none that is valid.
	Version *semver.Version
	Shape

	namePos, modesPos graph.Place
	modes             []v1alpha1.InstallModeType
	// owned holds the versions of CRDs that the CSV owns.
	owned     sets.Set[CRDVersion]
	selectors map[string]selector.Selector
	shipped   map[manifest.ID]*shipped
	// installs is nil for a sketch.
	installs map[olm.Target]*install
}

// CRDVersion names a version of a CRD.
type CRDVersion struct{ CRD, Version string }

// Shape is the OLM and the namespace that a bundle's files were expanded for.
type Shape struct {
	// MadeFor is the only OLM that its stand-ins work on. It is nil if it has none.
	MadeFor olm.Target
	// PinnedTo is the only namespace that it installs in, or "".
	PinnedTo string
}

// install is what one OLM makes of a release besides its files.
type install struct {
	works bool
	// generated holds the objects that the OLM makes of the CSV, unless the author ships them.
	generated sets.Set[manifest.ID]
	// converted holds the CRDs to which the OLM adds a conversion webhook before it compares them.
	converted sets.Set[manifest.ID]
	services  map[string]service
}

// service is one for webhooks that a stand-in can replace.
type service struct {
	spec corev1.ServiceSpec
	// standIn is where a stand-in has the spec, if there is one.
	standIn finding.Pos
}

// shipped is one of the author's manifests.
type shipped struct {
	ref    finding.Object
	pos    finding.Pos
	frozen frozen
	// keptBy names the annotation for which each OLM leaves the object when a release drops it.
	keptBy map[olm.Target]string
	// crd is nil for other kinds, and for a CRD that does not decode.
	crd *crd.Outline
}

// NewRelease reads a bundle's plans, one for each OLM. The cache must make outlines.
func NewRelease(plans []*plan.Bare, shape Shape, crds *crd.Cache) *Release {
	p := plans[0] // the files are the same in all
	r := &Release{
		Package:   p.Release.Package,
		Name:      p.CSV.Name,
		Shape:     shape,
		namePos:   graph.At(p.NamePos()),
		modesPos:  graph.At(p.Original.CSV.Pos("spec", "installModes")),
		modes:     p.CSV.InstallModes,
		owned:     sets.New[CRDVersion](),
		selectors: map[string]selector.Selector{},
		shipped:   map[manifest.ID]*shipped{},
		installs:  map[olm.Target]*install{},
	}
	if version, err := semver.ParseTolerant(p.CSV.Version); err == nil {
		r.Version = &version
	}
	for _, api := range p.CSV.CRDs {
		r.owned.Insert(CRDVersion{api.Name, api.Version})
	}
	for _, d := range olm.Deployments(p.CSV) {
		r.selectors[d.Name] = d.SelectorIn(p.Snapshot)
	}
	for _, m := range p.Original.All {
		if m != p.Original.CSV && m == p.Original.Find(m.ID) && !m.HasGenerateName {
			r.shipped[m.ID] = shippedOf(m, plans, crds)
		}
	}
	for _, p := range plans {
		r.installs[p.Target] = installOf(p)
	}
	return r
}

func shippedOf(m *manifest.Manifest, plans []*plan.Bare, crds *crd.Cache) *shipped {
	data := plans[0].Tree.Files[m.File].Data
	s := &shipped{ref: m.Ref(), pos: m.Pos("metadata", "name"), frozen: frozenOf(m, data)}
	if m.ID.Kind == crdKind {
		decoded, _ := crds.Decode(m, data) // validation reports it
		s.crd = decoded.Outline
	}
	asShipped := cmp.Or(plans[0].Current.Find(m.ID), m)
	for _, p := range plans {
		if keptBy := p.Target.Marks().Keep.On(asShipped); keptBy != "" {
			s.keptBy = map[olm.Target]string{p.Target: keptBy}
		}
	}
	return s
}

func installOf(p *plan.Bare) *install {
	in := &install{
		works:     p.Installs(),
		generated: sets.New[manifest.ID](),
		converted: sets.New[manifest.ID](),
		services:  map[string]service{},
	}
	for _, o := range p.Objects {
		if o.Purpose == olm.Account || o.Purpose == olm.Serving {
			in.generated.Insert(o.ID())
		}
		if o.GetsConversion {
			in.converted.Insert(o.ID())
		}
		if generated, ok := cmp.Or(o.StandIn, &olm.StandIn{}).Manifest.(*corev1.Service); ok {
			in.services[o.Name] = serviceOf(generated, p.Current.Find(o.ID()))
		}
	}
	return in
}

func serviceOf(generated *corev1.Service, m *manifest.Manifest) service {
	s := service{spec: generated.Spec}
	slices.SortFunc(s.spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Port, b.Port) })
	if m != nil && manifest.IsStandIn(m.File) {
		s.standIn = m.Pos("spec")
	}
	return s
}

// Sketch returns a release of which only a catalog's olm.csv.metadata is known.
func Sketch(pkg string, release *graph.Release, modes []v1alpha1.InstallModeType, owned []CRDVersion) *Release {
	return &Release{
		Package:  pkg,
		Name:     release.Name,
		Version:  release.Version,
		namePos:  release.Place,
		modesPos: release.Place,
		modes:    modes,
		owned:    sets.New(owned...),
	}
}

// IsSketch reports whether the release's files are unknown.
func (r *Release) IsSketch() bool { return r.installs == nil }

// InstallsOn reports whether an OLM takes the release in some install mode. It is false for a sketch.
func (r *Release) InstallsOn(target olm.Target) bool {
	return !r.IsSketch() && r.installs[target].works
}

// Pos returns where the release has its name.
func (r *Release) Pos() finding.Pos { return r.namePos() }

// OwnedCRDs returns the names of the CRDs that the CSV owns.
func (r *Release) OwnedCRDs() sets.Set[string] {
	names := sets.New[string]()
	for owned := range r.owned {
		names.Insert(owned.CRD)
	}
	return names
}

// Outline returns the outline of a shipped CRD, or nil.
func (r *Release) Outline(id manifest.ID) *crd.Outline { return cmp.Or(r.shipped[id], &shipped{}).crd }

// Stored returns the version in which the release stores the objects of each CRD.
func (r *Release) Stored() (out []CRDVersion) {
	for _, id := range sortedIDs(r.shipped) {
		for _, v := range cmp.Or(r.Outline(id), &crd.Outline{}).Versions {
			if v.Stored {
				out = append(out, CRDVersion{id.Name, v.Name})
			}
		}
	}
	return out
}

const crdKind = "CustomResourceDefinition"

func sortedIDs[V any](objects map[manifest.ID]V) []manifest.ID {
	return slices.SortedFunc(maps.Keys(objects), func(a, b manifest.ID) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
	})
}
