// Package rules says which values go with what a policy can see of an object, in no engine's language.
package rules

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Rules are those for one operator.
type Rules struct {
	// Name is the policy's, and that of the field manager under which it records what it added.
	Name     string
	Plan     *plan.Plan
	Versions olm.Versions
	// Extension is set on OLM v1, where its name on an object is all that a policy needs.
	Extension string
	// Kinds lists those to look at.
	Kinds []string
	// Tables has one for each field in which there is anything to add.
	Tables map[*field.Field]*Table
	// UniqueNames, LocalNames and APIs recognise the objects that name no CSV, as in olm.Identity.
	UniqueNames, LocalNames []Key
	APIs                    []string
	// CopiedKeys lists the labels that a ClusterRole or its binding has from the start if OLM v0 made it of a Role or RoleBinding.
	CopiedKeys []string
	// Warnings tell of values that a policy cannot deliver.
	Warnings diag.Problems
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// NameFor returns the name of the policy for a plan.
func NameFor(p *plan.Plan) string {
	name, suffix := cmp.Or(p.Release.Package, olm.VersionsOf(p.Release).Prefix, p.CSV.Name), ""
	if p.Settings.IsV1() {
		name, suffix = cmp.Or(p.Settings.Extension, name), ".v1"
	}
	return fmt.Sprintf("olmlabel-%s%s", strings.Trim(fmt.Sprintf("%.100s", unsafeInName.ReplaceAllString(strings.ToLower(name), "-")), "-"), suffix)
}

// From returns the rules that carry out a plan.
func From(p *plan.Plan) (*Rules, error) {
	if err := cmp.Or(p.RequireLabels(), refuseAggregation(p)); err != nil {
		return nil, err
	}
	r := &Rules{Name: NameFor(p), Plan: p, Versions: olm.VersionsOf(p.Release), Tables: map[*field.Field]*Table{}}
	if err := r.identify(); err != nil {
		return nil, err
	}
	for _, f := range field.All {
		t := newTable(p, f, r.Kinds)
		if p.Settings.IsV1() {
			t = t.timeless(r.Versions, f)
		}
		if !t.isEmpty() {
			r.Tables[f] = t
		}
	}
	if len(r.Tables) == 0 && !p.Declared.BeyondOLM {
		return nil, p.NothingDeclared()
	}
	if len(r.Tables) == 0 {
		return nil, diag.Errorf(p.InstallPos(), `deliver pod labels and versions with "olmlabel expand", or declare labels for other objects`,
			"a policy would add none of the declared labels: it changes no pod template, replaces no value, and on OLM v1 knows no version")
	}
	r.warn()
	return r, nil
}

// identify sets what the operator's objects are known by.
func (r *Rules) identify() error {
	p := r.Plan
	if p.Settings.IsV1() {
		r.Extension, r.Kinds = cmp.Or(p.Settings.Extension, p.Release.Package), olmv1.Kinds()
		if r.Extension == "" || len(validation.IsValidLabelValue(r.Extension)) > 0 {
			return diag.Errorf(diag.Pos{File: "--extension"}, "give the ClusterExtension's metadata.name", "%q cannot be the name of a ClusterExtension", r.Extension)
		}
		return nil
	}
	r.Kinds = slices.DeleteFunc(slices.Sorted(maps.Keys(manifest.Kinds)), func(kind string) bool { return manifest.Kinds[kind].Group == manifest.CertManager })
	for _, o := range p.Objects {
		switch o.Identity {
		case olm.ByUniqueName:
			r.UniqueNames = append(r.UniqueNames, nameKey(o))
		case olm.ByLocalName:
			r.LocalNames = append(r.LocalNames, nameKey(o))
		}
		if mayBeLifted(p, o) {
			r.CopiedKeys = slices.AppendSeq(r.CopiedKeys, maps.Keys(o.Labels().Wanted()))
		}
	}
	for _, api := range p.CSV.CRDs {
		r.APIs = append(r.APIs, api.Name)
	}
	for _, api := range p.CSV.APIServices {
		r.APIs = append(r.APIs, api.Version+"."+api.Group)
	}
	return nil
}

// ShippedSuffix ends the name of the policy for LocalNames.
const ShippedSuffix = ".shipped"

// Shipped returns the rules for the objects of LocalNames alone. These name no CSV, and so get no version.
func (r Rules) Shipped() *Rules {
	all := r.Tables
	r.Name, r.Kinds, r.Tables = r.Name+ShippedSuffix, []string{"Role", "RoleBinding", "ServiceAccount"}, map[*field.Field]*Table{}
	for f, t := range all {
		r.Tables[f] = t.timeless(r.Versions, f)
		maps.DeleteFunc(r.Tables[f].Rows, func(k Key, _ Values) bool {
			return !slices.Contains(r.LocalNames, k) && (k.By != Kind || !slices.Contains(r.Kinds, k.Kind))
		})
	}
	return &r
}
