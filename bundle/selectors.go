package bundle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// A new label can change what a selector in the bundle matches. Where that would change traffic or rights,
// an inherited label is left off. One declared for that very place is delivered: that can be what it is for.

const selectorMatch = "selector-match"

// picker is a selector and the object that has it.
type picker struct {
	manifest.Selector
	owner manifest.ID
}

func (p *planner) collectPickers() {
	for _, d := range p.csv.Deployments {
		owner, pos := manifest.ID{Kind: "Deployment", Name: d.Name}, p.b.csvPos(p.b.lineOnDisk(p.b.csvFile, d.Line))
		p.pickers["Pod"] = append(p.pickers["Pod"], picker{manifest.Selector{LabelSelector: d.Selector, Pos: pos}, owner})
		if len(d.Selector.MatchExpressions) > 0 { // the Service that OLM makes for it uses matchLabels alone
			plain := metav1.LabelSelector{MatchLabels: d.Selector.MatchLabels}
			p.pickers["Pod"] = append(p.pickers["Pod"], picker{manifest.Selector{LabelSelector: plain, Pos: pos}, owner})
		}
	}
	for _, m := range p.b.manifests {
		for _, s := range m.Selectors {
			p.pickers[s.Picks] = append(p.pickers[s.Picks], picker{s, m.ID})
		}
	}
}

// flipped returns the selectors of a kind whose choice changes when an object gets one more label.
func (p *planner) flipped(kind string, have labels.Set, key, value string) (out []picker) {
	for _, s := range p.pickers[kind] {
		if s.Uses(key) && s.Flips(have, labels.Merge(have, labels.Set{key: value})) {
			out = append(out, s)
		}
	}
	return out
}

// admit adds a label to have, unless it is inherited and changes a selector's choice. It returns why not.
func (p *planner) admit(kind, what string, have labels.Set, key, value string, deliberate bool, pickers []picker) (reason string) {
	for _, s := range pickers {
		if deliberate {
			p.warnOfMatch(s, what, !s.Matches(have), key+"="+value)
			continue
		}
		reason = fmt.Sprintf("%s would change what %s selects", key, s.owner)
		p.warn(diag.Named(selectorMatch, s.Pos, "use another key, or declare the label for just the place that should match",
			"label %s=%s would change which %ss %s selects, so it is left off %s", key, value, kind, s.owner, what))
	}
	if reason == "" {
		have[key] = value
	}
	return reason
}

func (p *planner) warnOfMatch(s picker, what string, gains bool, cause string) {
	change := map[bool]string{true: "now selects", false: "no longer selects"}[gains]
	p.warn(diag.Named(selectorMatch, s.Pos, "if that is not meant, make the selector more specific, or keep the label off with --skip-kind or another key",
		"%s %s %s, because of %s", s.owner, change, what, cause))
}

// keepOutOfAggregates takes from add what would feed a role into one of the bundle's aggregated roles.
func (p *planner) keepOutOfAggregates(o *Object, own, add map[string]string, direct csv.Labels) {
	// In AllNamespaces mode an entry's Role becomes a ClusterRole too.
	lifted := o.Kind == "Role" && len(o.Origin) > 0 && o.Delivery != Impossible && slices.Contains(p.csv.InstallModes, v1alpha1.InstallModeTypeAllNamespaces)
	if len(p.pickers["ClusterRole"]) == 0 || o.Kind != "ClusterRole" && !lifted {
		return
	}
	have := labels.Merge(own, nil)
	for _, k := range slices.Sorted(maps.Keys(add)) {
		_, deliberate := direct[k]
		others := slices.DeleteFunc(p.flipped("ClusterRole", have, k, add[k]), func(s picker) bool { return s.owner.Name == o.Name })
		if reason := p.admit("ClusterRole", o.Kind+" "+o.Name, have, k, add[k], deliberate && !lifted, others); reason != "" {
			o.withhold(map[string]string{k: add[k]}, reason)
			o.Conflicts = append(o.Conflicts, k)
			delete(add, k)
		}
	}
}

// warnOfMonitors tells of a ServiceMonitor that the added labels point at a Service, or away from it.
func (p *planner) warnOfMonitors(o Object, own, add map[string]string) {
	if o.Kind != "Service" {
		return
	}
	after := labels.Merge(own, add)
	for _, s := range p.pickers["Service"] {
		if s.Flips(own, after) {
			cause := maps.Clone(add)
			maps.DeleteFunc(cause, func(k, _ string) bool { return !s.Uses(k) })
			p.warnOfMatch(s, "Service "+o.Name, s.Matches(after), labels.Set(cause).String())
		}
	}
}
