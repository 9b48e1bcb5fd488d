package history

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Footprint lists the CRDs, cluster-scoped names and selectors that a release occupies.
type Footprint struct {
	Package string
	Place   graph.Place
	// CRDs names those that the CSV owns.
	CRDs sets.Set[string]

	// Names holds the shipped objects that are in no namespace, but for the owned CRDs.
	Names     sets.Set[string]
	Selectors []selector.Selector
	Pods      []labels.Set
}

func footprintOf(b *manifest.Snapshot) *Footprint {
	f := &Footprint{Package: b.Release.Package, Place: graph.At(b.NamePos())}
	f.CRDs = sets.New[string]()
	f.Names = sets.New[string]()
	for _, api := range b.CSV.CRDs {
		f.CRDs.Insert(api.Name)
	}
	for _, m := range b.Original.All {
		isOwned := m.ID.Kind == "CustomResourceDefinition" && f.CRDs.Has(m.ID.Name)
		if manifest.Kinds[m.ID.Kind].ClusterScoped && !isOwned && !m.HasGenerateName {
			f.Names.Insert(m.ID.String())
		}
	}
	for _, d := range olm.Deployments(b.CSV) {
		f.Selectors = append(f.Selectors, d.SelectorIn(b))
		f.Pods = append(f.Pods, b.Current.CSV.Strings(field.Labels.Path(field.Pods, d.Position)))
	}
	return f
}

// digest is the same for two footprints that clash with the same others.
func (f *Footprint) digest() tree.Digest {
	if f == nil {
		return tree.Digest{}
	}
	parts := []any{sets.List(f.CRDs), sets.List(f.Names)}
	for _, s := range f.Selectors {
		parts = append(parts, metav1.FormatLabelSelector(&s.LabelSelector))
	}
	for _, pod := range f.Pods {
		// A label that follows the version changes with every release, and no other package selects by it.
		pod = maps.Clone(pod)
		maps.DeleteFunc(pod, func(_, value string) bool { return VersionLike.MatchString(value) })
		parts = append(parts, pod)
	}
	return tree.DigestOf(parts...)
}
