// Package targets lists the OLMs.
package targets

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/olm"
	v0 "github.com/olmlabel/olmlabel/internal/olm/v0"
	v1 "github.com/olmlabel/olmlabel/internal/olm/v1"
)

// All lists the OLMs. The first is the default.
var All = []olm.Target{v0.Target{}, v1.Target{}}

// Names returns what --olm takes.
func Names() (names []string) {
	for _, t := range All {
		names = append(names, t.Traits().Name)
	}
	return names
}

// Named returns the target of a name, or else the default.
func Named(name string) olm.Target { return All[max(slices.Index(Names(), name), 0)] }

// Spelling returns the name as files and flags have it, where the default is left out.
func Spelling(t olm.Target) string {
	if name := t.Traits().Name; name != All[0].Traits().Name {
		return name
	}
	return ""
}

// With returns the first target that passes a test, or else the default.
func With(test func(olm.Target) bool) olm.Target { return All[max(slices.IndexFunc(All, test), 0)] }
