package bundle

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/label"
)

// wanted holds the labels meant for an object, above the install level.
type wanted struct {
	// inherited were declared for something that the object belongs to.
	inherited csv.Labels
	// recovered were the object's before operator-sdk dropped them.
	recovered csv.Labels
	// direct were declared for the object itself.
	direct csv.Labels
}

// resolve sets an object's labels, given those it has already, and returns the ones to add.
func (p *planner) resolve(o *Object, w wanted, own map[string]string) map[string]string {
	var add map[string]string
	if p.skipped[o.Kind] {
		o.LabelSet, add = precedence(own, w.recovered, w.direct)
		o.Skipped = csv.Merge(p.install, w.inherited).Values()
		maps.DeleteFunc(o.Skipped, func(k, _ string) bool { _, has := o.Labels[k]; return has })
	} else {
		o.LabelSet, add = precedence(own, p.install, w.recovered, w.inherited, w.direct)
	}
	p.keepOutOfAggregates(o, own, add, w.direct)
	return add
}

// precedence lets each level win over those before it, and what is there already over all.
func precedence(own map[string]string, levels ...csv.Labels) (set LabelSet, add map[string]string) {
	merged := csv.Merge(levels...)
	set = LabelSet{Labels: merged.Values(), Missing: map[string]string{}, Sources: map[string]string{}, Overridden: map[string]string{}}
	add = merged.Values()
	for k, l := range merged {
		set.Sources[k] = l.Source
	}
	for k, v := range own {
		delete(add, k)
		if l, declared := merged[k]; !label.Reserved(k) && (!declared || l.Value != v) {
			set.Labels[k], set.Sources[k] = v, FromManifest
		}
	}
	for _, level := range levels {
		for k, l := range level {
			if set.Labels[k] != l.Value {
				set.Overridden[k] = l.Value
			}
		}
	}
	return set, add
}

// withhold moves labels from Labels to Missing.
func (s *LabelSet) withhold(labels map[string]string, reason string) {
	for k, v := range labels {
		delete(s.Labels, k)
		s.Missing[k] = v
	}
	s.Reason = strings.TrimPrefix(s.Reason+"; "+reason, "; ")
}

func (s LabelSet) clone() LabelSet {
	s.Labels, s.Missing, s.Sources = maps.Clone(s.Labels), maps.Clone(s.Missing), maps.Clone(s.Sources)
	s.Overridden, s.Skipped, s.Conflicts = maps.Clone(s.Overridden), maps.Clone(s.Skipped), slices.Clone(s.Conflicts)
	return s
}
