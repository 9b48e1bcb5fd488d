// Package policy makes the policies that label an operator's objects as OLM writes them.
package policy

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// Engine writes rules as the objects of one sort of policy. apiVersion is that of the policy's own API.
type Engine func(r *rules.Rules, apiVersion string) ([]runtime.Object, error)

// Engines holds them by name.
var Engines = map[string]Engine{"admission": admission.Write}

// Policy is what to apply for one operator.
type Policy struct {
	*rules.Rules
	Objects []runtime.Object
}

// Compile returns the policy for a bundle. Of the settings, only those that declare labels count, and a
// namespace, which tells more entries apart but does not confine the policy.
func Compile(b *manifest.Snapshot, s config.Settings, engine Engine, apiVersion string) (*Policy, error) {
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

// Marshal returns the policies' objects as one stream, in yaml or json.
func Marshal(policies []*Policy, format string) (string, error) {
	var out strings.Builder
	seen := map[string]*Policy{}
	for _, p := range policies {
		if other := seen[p.Name]; other != nil {
			return "", diag.Errorf(diag.Pos{File: p.Bundle.Tree.Name}, "give only the newest: a policy serves all versions",
				"%s is of the same package", other.Bundle.Tree.Name)
		}
		seen[p.Name] = p
		for _, o := range p.Objects {
			text, err := findings.Indented(o)
			if format == "yaml" && err == nil {
				var data []byte
				data, err = yaml.JSONToYAML([]byte(text))
				text = "---\n" + string(data)
			}
			if err != nil {
				return "", err
			}
			out.WriteString(text)
		}
	}
	return out.String(), nil
}
