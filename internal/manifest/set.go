package manifest

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/manifest/selector"
)

// Set is the manifests of a bundle.
type Set struct {
	// All is in the order of the file names, which is OLM's.
	All []*Manifest
	// CSV is one of All.
	CSV *Manifest

	aggregators []selector.Selector
	byID        map[ID][]*Manifest
}

// NewSet indexes manifests.
func NewSet(all []*Manifest) *Set {
	s := &Set{All: all, byID: map[ID][]*Manifest{}}
	for _, m := range all {
		s.byID[m.ID] = append(s.byID[m.ID], m)
		s.aggregators = append(s.aggregators, m.RBAC.Aggregators(m.Pos())...)
		if m.ID.Kind == v1alpha1.ClusterServiceVersionKind && s.CSV == nil {
			s.CSV = m
		}
	}
	return s
}

// Files returns the manifests for an object. There is seldom more than one.
func (s *Set) Files(id ID) []*Manifest { return s.byID[id] }

// Find returns the manifest that OLM uses for an object, or nil.
func (s *Set) Find(id ID) *Manifest {
	if len(s.byID[id]) == 0 {
		return nil
	}
	return s.byID[id][0]
}
