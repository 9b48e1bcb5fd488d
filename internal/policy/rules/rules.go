// Package rules says which values go with what a policy can see of an object, in no engine's language.
package rules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Rules say which values the policy for one operator gives to which objects.
type Rules struct {
	// Name is the policy's, and that of the field manager under which it records what it added.
	Name string
	// FormerName is the name that earlier releases gave the policy. It may be the same.
	FormerName string
	Plan       *plan.Plan
	olm.Operator
	// Kinds lists those to look at.
	Kinds []string
	// Tables has one for each slot in which there is anything to add.
	Tables map[field.Slot]*Table
	// podTemplates is set if the pod values count.
	podTemplates bool
	// Warnings tell of values that a policy cannot deliver.
	Warnings finding.Problems
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// NamesFor returns the name of the policy for a plan, and the one that earlier releases gave it.
func NamesFor(p *plan.Plan) (name, former string) {
	marks := p.Target.Marks()
	subject := p.Release.Package
	if marks.IsByRequest() {
		subject = cmp.Or(p.Settings.Extension, subject)
	}
	base := cmp.Or(subject, olm.VersionsOf(p.Release).Prefix, p.CSV.Name)
	safe := strings.Trim(fmt.Sprintf("%.100s", unsafeInName.ReplaceAllString(strings.ToLower(base), "-")), "-")
	former = "olmlabel-" + safe + marks.PolicySuffix
	if subject == "" || safe == subject {
		return former, former
	}
	// No other safe name has two dashes in a row, so a.b and a-b cannot meet.
	sum := sha256.Sum256([]byte(subject))
	return fmt.Sprintf("olmlabel-%s--%x%s", safe, sum[:3], marks.PolicySuffix), former
}

// From returns the rules that carry out a plan. With podTemplates, they cover its pod values too.
func From(p *plan.Plan, podTemplates bool) (*Rules, error) {
	if err := cmp.Or(p.RequireLabels(), refuseAggregation(p)); err != nil {
		return nil, err
	}
	r := &Rules{Plan: p, Kinds: p.Target.Marks().Kinds, Tables: map[field.Slot]*Table{}, podTemplates: podTemplates}
	r.Name, r.FormerName = NamesFor(p)
	r.Operator = olm.Operator{Package: p.Release.Package, Versions: olm.VersionsOf(p.Release), Namespace: p.Namespace}
	if err := r.identify(); err != nil {
		return nil, err
	}
	for _, slot := range field.Slots {
		t := r.table(slot)
		if !p.Target.Marks().NamesVersion {
			t = t.timeless(r.Versions, slot.Field)
		}
		if !t.isEmpty() {
			r.Tables[slot] = t
		}
	}
	if len(r.Tables) == 0 && !p.Declared.HasDeclarations {
		return nil, p.NothingDeclared()
	}
	if len(r.Tables) == 0 {
		return nil, finding.Errorf(p.InstallPos(),
			`pass --pod-templates for pod labels, deliver versions with "olmlabel expand", or declare labels for other objects`,
			"a policy would add none of the declared labels: it changes no pod template, replaces no value, "+
				"and on OLM v1 knows no version")
	}
	r.warn()
	return r, nil
}

func (r *Rules) table(slot field.Slot) *Table {
	switch {
	case !slot.Pods:
		return newTable(r.Plan, slot.Field, r.Kinds)
	case r.podTemplates:
		return newPodTable(r.Plan, slot.Field)
	}
	return &Table{}
}

// identify sets what the operator's objects are known by.
func (r *Rules) identify() error {
	p := r.Plan
	if kind := p.Target.Marks().Request; kind != "" {
		r.Extension = cmp.Or(p.Settings.Extension, p.Release.Package)
		if r.Extension == "" || len(validation.IsValidLabelValue(r.Extension)) > 0 {
			return finding.Errorf(finding.Pos{File: "--extension"}, "give the "+kind+"'s metadata.name",
				"%q cannot be the name of a %s", r.Extension, kind)
		}
		return nil
	}
	for _, o := range p.Objects {
		switch o.Identity {
		case olm.ByUniqueName:
			r.UniqueNames = append(r.UniqueNames, nameKey(o).String())
		case olm.ByLocalName:
			r.LocalNames = append(r.LocalNames, nameKey(o).String())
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
	r.FormerName += ShippedSuffix
	r.Name += ShippedSuffix
	r.Kinds = []string{"Role", "RoleBinding", "ServiceAccount"}
	r.Tables = map[field.Slot]*Table{}
	for slot, t := range all {
		if slot.Pods {
			continue
		}
		r.Tables[slot] = t.timeless(r.Versions, slot.Field)
		maps.DeleteFunc(r.Tables[slot].Rows, func(k Key, _ Values) bool {
			return !slices.Contains(r.LocalNames, k.String()) && (k.By != Kind || !slices.Contains(r.Kinds, k.Kind))
		})
	}
	return &r
}
