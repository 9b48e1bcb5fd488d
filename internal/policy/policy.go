// Package policy makes the policies that label an operator's objects as OLM writes them.
package policy

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/kyverno"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// Engine writes rules as the objects of one sort of policy. apiVersion is that of the policy's own API.
type Engine func(r *rules.Rules, apiVersion string) ([]metav1.Object, error)

// Engines holds them by name.
var Engines = map[string]Engine{"admission": admission.Write, "kyverno": kyverno.Write}

// Policy is what to apply for one operator.
type Policy struct {
	*rules.Rules
	Objects []metav1.Object
}

// Compile returns the policy for a bundle. Of the settings, only those that declare labels count, and a
// namespace, which tells more entries apart but does not confine the policy.
func Compile(b *manifest.Snapshot, s config.Settings, engine Engine, apiVersion string) (*Policy, error) {
	if s.Extension != "" && !s.Target().Marks().HasExtensions {
		other := targets.With(func(t olm.Target) bool { return t.Marks().HasExtensions })
		return nil, diag.Errorf(diag.Pos{File: "--extension"}, "add --olm "+other.Traits().Name+", or leave it out",
			"it has no meaning for OLM %s", s.Target().Traits().Name)
	}
	s.AnyNamespace, s.EditOnly = false, false
	p, err := plan.New(b, s, olm.InstallMode{})
	if err != nil {
		return nil, err
	}
	r, err := rules.From(p)
	if err != nil {
		return nil, err
	}
	objects, err := engine(r, apiVersion)
	return &Policy{r, objects}, err
}
