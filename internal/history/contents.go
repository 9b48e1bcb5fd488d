package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Contents is what is kept of a bundle to judge its upgrades. It is small, so that a run can hold thousands.
type Contents struct {
	Shape
	NamePos, ModesPos graph.Place
	Modes             []v1alpha1.InstallModeType
	// Owned holds the versions of CRDs that the CSV owns.
	Owned sets.Set[CRDVersion]
	// Selectors holds that of each deployment.
	Selectors map[string]selector.Selector
	Shipped   map[manifest.ID]*Shipped
	// Installs is nil if only a catalog's olm.csv.metadata is known.
	Installs  map[olm.Target]*Install
	Footprint *Footprint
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

// Install is what one OLM makes of a release besides its files.
type Install struct {
	// Works is set if the OLM takes the release in some install mode.
	Works bool
	// Generated holds the objects that the OLM makes of the CSV, unless the author ships them.
	Generated sets.Set[manifest.ID]
	// Converted holds the CRDs to which the OLM adds a conversion webhook before it compares them.
	Converted sets.Set[manifest.ID]
	Services  map[string]Service
}

// Service is one for webhooks that a stand-in can replace.
type Service struct {
	Spec corev1.ServiceSpec
	// StandIn is where a stand-in has the spec, if there is one.
	StandIn finding.Pos
}

// Shipped is one of the author's manifests.
type Shipped struct {
	ID     manifest.ID
	Ref    finding.Object
	Pos    finding.Pos
	Frozen Frozen
	// KeptBy names the annotation for which each OLM leaves the object when a release drops it.
	KeptBy map[olm.Target]string
	// CRD is nil for other kinds, and for a CRD that does not decode.
	CRD *crd.Outline
	// IsConverted is set if a webhook converts the CRD: one of the CSV's, or one that its own file names.
	IsConverted bool
}

// Contents returns what is kept of the bundle. Its cache must make outlines.
func (b *Bundle) Contents() *Contents {
	plans := plan.OnEveryOLM(b.Snapshot)
	c := &Contents{
		Shape:     b.Shape(),
		NamePos:   graph.At(b.NamePos()),
		ModesPos:  graph.At(b.Original.CSV.Pos("spec", "installModes")),
		Modes:     b.CSV.InstallModes,
		Owned:     sets.New[CRDVersion](),
		Selectors: map[string]selector.Selector{},
		Shipped:   map[manifest.ID]*Shipped{},
		Installs:  map[olm.Target]*Install{},
		Footprint: footprintOf(b.Snapshot),
	}
	for _, api := range b.CSV.CRDs {
		c.Owned.Insert(CRDVersion{api.Name, api.Version})
	}
	for _, d := range olm.Deployments(b.CSV) {
		c.Selectors[d.Name] = d.SelectorIn(b.Snapshot)
	}
	for _, m := range b.Original.All {
		if m != b.Original.CSV && m == b.Original.Find(m.ID) && !m.HasGenerateName {
			c.Shipped[m.ID] = b.shipped(m, plans)
		}
	}
	for _, p := range plans {
		c.Installs[p.Target] = installOf(p)
	}
	return c
}

func (b *Bundle) shipped(m *manifest.Manifest, plans []*plan.Bare) *Shipped {
	data := b.Tree.Files[m.File].Data
	s := &Shipped{ID: m.ID, Ref: m.Ref(), Pos: m.Pos("metadata", "name"), Frozen: frozenOf(m, data)}
	if m.ID.Kind == manifest.CRDKind {
		decoded, _ := b.CRDs.Decode(m, data) // the bundle's own check reports it, and the step's rules say so
		s.CRD = decoded.Outline
		s.IsConverted = kube.IsConverted(b.Snapshot, m.ID.Name) || (s.CRD != nil && s.CRD.Converts)
	}
	asShipped := cmp.Or(b.Current.Find(m.ID), m)
	for _, p := range plans {
		if keptBy := p.Target.Marks().Keep.On(asShipped); keptBy != "" {
			s.KeptBy = map[olm.Target]string{p.Target: keptBy}
		}
	}
	return s
}

func installOf(p *plan.Bare) *Install {
	in := &Install{
		Works:     p.Installs(),
		Generated: sets.New[manifest.ID](),
		Converted: sets.New[manifest.ID](),
		Services:  map[string]Service{},
	}
	for _, o := range p.Objects {
		if o.Purpose == olm.Account || o.Purpose == olm.Serving {
			in.Generated.Insert(o.ID())
		}
		if o.GetsConversion {
			in.Converted.Insert(o.ID())
		}
		if generated, ok := cmp.Or(o.StandIn, &olm.StandIn{}).Manifest.(*corev1.Service); ok {
			in.Services[o.Name] = serviceOf(generated, p.Current.Find(o.ID()))
		}
	}
	return in
}

func serviceOf(generated *corev1.Service, m *manifest.Manifest) Service {
	s := Service{Spec: generated.Spec}
	slices.SortFunc(s.Spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Port, b.Port) })
	if m != nil && manifest.IsStandIn(m.File) {
		s.StandIn = m.Pos("spec")
	}
	return s
}

// sketchOf returns what an entry's olm.csv.metadata tells, or nil if the entry has none.
func sketchOf(pkg string, b *catalog.Bundle) *Contents {
	metadata := b.Metadata()
	if metadata == nil {
		return nil
	}
	c := &Contents{NamePos: b.Place, ModesPos: b.Place, Owned: sets.New[CRDVersion]()}
	for _, mode := range metadata.InstallModes {
		if mode.Supported {
			c.Modes = append(c.Modes, mode.Type)
		}
	}
	for _, owned := range metadata.CRDDescriptions.Owned {
		c.Owned.Insert(CRDVersion{owned.Name, owned.Version})
	}
	c.Footprint = &Footprint{Package: pkg, Place: b.Place, CRDs: c.OwnedCRDs()}
	return c
}

// IsSketch reports whether the release's files are unknown.
func (c *Contents) IsSketch() bool { return c.Installs == nil }

// InstallsOn reports whether an OLM takes the release in some install mode. It is false for a sketch.
func (c *Contents) InstallsOn(target olm.Target) bool {
	return !c.IsSketch() && c.Installs[target].Works
}

func (c *Contents) shipsAllOwned() bool {
	return !slices.ContainsFunc(sets.List(c.OwnedCRDs()), func(name string) bool {
		return c.Shipped[manifest.Identify("apiextensions.k8s.io/v1", manifest.CRDKind, name)] == nil
	})
}

// OwnedCRDs returns the names of the CRDs that the CSV owns.
func (c *Contents) OwnedCRDs() sets.Set[string] {
	names := sets.New[string]()
	for owned := range c.Owned {
		names.Insert(owned.CRD)
	}
	return names
}

// Outline returns the outline of a shipped CRD, or nil.
func (c *Contents) Outline(id manifest.ID) *crd.Outline { return cmp.Or(c.Shipped[id], &Shipped{}).CRD }

// Sorted returns the shipped objects by kind and name.
func (c *Contents) Sorted() []*Shipped {
	return slices.SortedFunc(maps.Values(c.Shipped), func(a, b *Shipped) int {
		return cmp.Or(cmp.Compare(a.ID.Kind, b.ID.Kind), cmp.Compare(a.ID.Name, b.ID.Name),
			cmp.Compare(a.ID.Group, b.ID.Group))
	})
}
