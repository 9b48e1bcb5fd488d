package plan

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// Bare is a plan without labels. It needs no settings, and can be made of any bundle that can be read.
type Bare struct {
	olm.Install
	Target olm.Target
	// Objects is a guess if Refused is set.
	Objects []*olm.Object
	// Refused is why the OLM cannot work out the objects in any install mode.
	Refused error
}

// OnEveryOLM returns a bare plan for each target.
func OnEveryOLM(b *manifest.Snapshot) (out []*Bare) {
	for _, target := range targets.All {
		out = append(out, BareFor(target, b))
	}
	return out
}

// BareFor plans for the OLM's default install mode, or else for the first of the CSV's modes that works.
func BareFor(target olm.Target, b *manifest.Snapshot) *Bare {
	var first *Bare
	var modeErr error
	for _, mode := range slices.Concat([]v1alpha1.InstallModeType{""}, b.CSV.InstallModes) {
		modes, err := target.Modes(b, olm.InstallMode{Type: mode})
		if err != nil {
			modeErr = err
			continue
		}
		p := &Bare{Install: olm.Install{Snapshot: b, Modes: modes}, Target: target}
		p.Objects, p.Refused = target.Objects(p.Install)
		if p.Refused == nil {
			return p
		}
		if first == nil {
			first = p
		}
	}
	if first == nil {
		return &Bare{Install: olm.Install{Snapshot: b}, Target: target, Refused: modeErr}
	}
	return first
}

// Installs reports whether the OLM takes the bundle in some install mode.
func (p *Bare) Installs() bool {
	isError := func(refusal finding.Problem) bool { return refusal.Level() == finding.Error }
	return p.Refused == nil && !slices.ContainsFunc(p.Target.Refusals(p.Install), isError)
}
