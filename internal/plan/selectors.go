package plan

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// A new label can change what a selector in the bundle matches. Where that would change traffic or rights,
// an inherited label is left off. One declared for that very place is delivered: that can be what it is for.

// selectors holds the bundle's selectors, by the kind that they select.
type selectors struct {
	byKind   map[string][]selector.Selector
	warnings *finding.Problems
}

func newSelectors(b *manifest.Snapshot, warnings *finding.Problems) *selectors {
	all := &selectors{map[string][]selector.Selector{}, warnings}
	add := func(s selector.Selector) { all.byKind[s.Kind] = append(all.byKind[s.Kind], s) }
	for _, d := range b.CSV.Deployments {
		s := selector.Selector{
			LabelSelector: d.Selector,
			Kind:          "Pod",
			Owner:         selector.Owner{Kind: "Deployment", Name: d.Name},
			Pos:           finding.Pos{File: b.CSV.File, Line: d.Line},
		}
		add(s)
		if len(s.MatchExpressions) > 0 { // the Service that OLM makes for it uses matchLabels alone
			s.MatchExpressions = nil
			add(s)
		}
	}
	for _, m := range b.Original.All {
		for _, s := range m.Selectors {
			add(s)
		}
	}
	return all
}

// flipped returns the selectors of a kind whose choice changes when an object gets one more label.
func (all *selectors) flipped(kind string, have labels.Set, key, value string) (out []selector.Selector) {
	for _, s := range all.byKind[kind] {
		if s.Uses(key) && s.Flips(have, labels.Merge(have, labels.Set{key: value})) {
			out = append(out, s)
		}
	}
	return out
}

// admit adds a label to have, unless it is inherited and flips a selector. It returns why not.
func (all *selectors) admit(
	what string, have labels.Set, key, value string, direct bool, flipped []selector.Selector,
) (reason olm.Obstacle) {
	for _, s := range flipped {
		if direct {
			all.warnOfMatch(s, what, !s.Matches(have), key+"="+value)
			continue
		}
		reason = changesSelection(key, s.Owner)
		all.warnings.Addf(SelectorMatch, s.Pos,
			"use another key, or declare the label for just the place that should match",
			"label %s=%s would change which %ss %s selects, so it is left off %s", key, value, s.Kind, s.Owner, what)
	}
	if reason == "" {
		have[key] = value
	}
	return reason
}

func changesSelection(key string, owner selector.Owner) olm.Obstacle {
	return olm.Obstacle(fmt.Sprintf("%s would change what %s selects", key, owner))
}

func (all *selectors) warnOfMatch(s selector.Selector, what string, gains bool, cause string) {
	change := "no longer selects"
	if gains {
		change = "now selects"
	}
	all.warnings.Addf(SelectorMatch, s.Pos,
		"if that is not meant, make the selector more specific, or keep the label off with --skip-kind or another key",
		"%s %s %s, because of %s", s.Owner, change, what, cause)
}

// keepSelected refuses the labels that would feed a role into one of the bundle's aggregated roles, or change whether
// one of the bundle's webhooks is called for the object.
func (all *selectors) keepSelected(o *Object, own map[string]string, out *Outcome, direct Level) {
	if !o.Aggregable && len(all.byKind[o.Kind]) == 0 {
		return
	}
	have := labels.Merge(own, nil)
	for _, k := range slices.Sorted(maps.Keys(out.Added)) {
		_, isDirect := direct[k]
		value := out.Added[k]
		flipped := slices.DeleteFunc(all.flipped(o.Kind, have, k, value), func(s selector.Selector) bool {
			return s.Owner.Kind != manifest.WebhookOwner
		})
		if o.Aggregable {
			aggregates := slices.DeleteFunc(all.flipped("ClusterRole", have, k, value), func(s selector.Selector) bool {
				return s.Owner.Kind != "ClusterRole" || s.Owner.Name == o.Name
			})
			flipped = append(flipped, aggregates...)
			// Whoever labels a Role does not mean the ClusterRole that OLM makes of it.
			isDirect = isDirect && (len(aggregates) == 0 || declaredKind(o.Object) == "ClusterRole")
		}
		if reason := all.admit(o.Kind+" "+o.Name, have, k, value, isDirect, flipped); reason != "" {
			out.refuse(k, value, reason)
		}
	}
}

// keepPodsSelected refuses the pod labels that would change what the Deployment, or another selector, matches.
func (all *selectors) keepPodsSelected(d *olm.Deployment, own map[string]string, out *Outcome, meant, direct Level) {
	have := labels.Merge(own, nil)
	theirs := selector.Selector{LabelSelector: d.Selector}
	for _, k := range slices.Sorted(maps.Keys(meant)) {
		var reason olm.Obstacle
		value := meant[k].Text
		_, isDirect := direct[k]
		fixed, isFixed := d.Selector.MatchLabels[k]
		contradicts := isFixed && fixed != value
		if contradicts || theirs.Flips(have, labels.Merge(have, labels.Set{k: value})) {
			reason = changesSelection(k, selector.Owner{Kind: "Deployment", Name: d.Name})
		} else if !have.Has(k) {
			reason = all.admit("the pods of "+d.Name, have, k, value, isDirect, all.flipped("Pod", have, k, value))
		}
		if reason != "" {
			out.refuse(k, value, reason)
			out.Sources[k] = meant[k].Source
			delete(out.Overridden, k)
		}
	}
}

// warnOfMonitors tells of a ServiceMonitor that the added labels point at a Service, or away from it.
func (all *selectors) warnOfMonitors(o *Object, own map[string]string, ports []string) {
	if o.Kind != "Service" {
		return
	}
	after := labels.Merge(own, o.Labels().Added)
	for _, s := range all.byKind["Service"] {
		if s.Owner.Kind == "ServiceMonitor" && s.Flips(own, after) && s.Scrapes(ports) {
			cause := maps.Clone(o.Labels().Added)
			maps.DeleteFunc(cause, func(k, _ string) bool { return !s.Uses(k) })
			all.warnOfMatch(s, "Service "+o.Name, s.Matches(after), labels.Set(cause).String())
		}
	}
}

// Selects reports whether a selector in the bundle, or an aggregation rule anywhere, may look at a label.
func (p *Plan) Selects(key string) bool {
	for _, selectors := range newSelectors(p.Snapshot, nil).byKind {
		if slices.ContainsFunc(selectors, func(s selector.Selector) bool { return s.Uses(key) }) {
			return true
		}
	}
	return label.Aggregates(key)
}
