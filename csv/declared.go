package csv

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// declared reads one of the label maps that only olmlabel knows. Values are taken as typed.
func (p *parser) declared(n *yaml.Node, source string, mayAggregate bool) Labels {
	out := Labels{}
	if !p.isLabelMap(n, source) {
		return out
	}
	p.refuseRepeats(n, source)
	for _, e := range yamledit.Entries(n) {
		key := e.Key.Value
		value := yamledit.Text(e.Value)
		if yamledit.Resolve(e.Value).Kind != yaml.ScalarNode {
			p.fail(e.Key, "give it one string", "label %s in %s is a list or a map", key, source)
		} else if problem := label.Check(p.pos(e.Key), key, value, mayAggregate || !isKubernetesKey(key)); problem != nil {
			p.errs = append(p.errs, problem)
		}
		out[key] = Label{Value: value, Source: source, Line: e.Key.Line}
	}
	return out
}

func (p *parser) isLabelMap(n *yaml.Node, source string) bool {
	if !yamledit.IsNull(n) && !yamledit.IsMap(n) {
		p.fail(n, "write it as key: value pairs", "%s is not a map", source)
	}
	return yamledit.IsMap(n)
}

// refuseRepeats catches a key given twice, of which a parser would keep one without a word.
func (p *parser) refuseRepeats(n *yaml.Node, source string) {
	seen := map[string]string{}
	for pair := range slices.Chunk(yamledit.Resolve(n).Content, 2) {
		key := pair[0].Value
		value := yamledit.Text(pair[1])
		if first, ok := seen[key]; ok && first != value {
			p.fail(pair[0], "keep one of them", "%s gives label %s twice, as %q and %q", source, key, first, value)
		}
		seen[key] = value
	}
}

// deploymentLabels joins labels with OLM's own field, label. What label holds was in the bundle before
// olmlabel, so it is never an error: a label that may not be declared just spreads no further.
func (p *parser) deploymentLabels(deployment *yaml.Node, at string) Labels {
	out := p.declared(yamledit.Get(deployment, "labels"), at+".labels", true)
	n := yamledit.Get(deployment, "label")
	source := at + ".label"
	if !p.isLabelMap(n, source) {
		return out
	}
	for _, e := range yamledit.Entries(n) {
		key := e.Key.Value
		value := yamledit.Text(e.Value)
		if other, ok := out[key]; ok && other.Value != value {
			p.fail(e.Key, "give both the same value, or keep only label",
				"label and labels of %s disagree on %s: %q here, %q on line %d", at, key, value, other.Value, other.Line)
		}
		if problem := label.Check(p.pos(e.Key), key, value, true); problem != nil {
			p.warn(label.LabelNotSpread, e.Key, problem.Fix,
				"%s; it stays on the Deployment and is copied nowhere", problem.What)
		} else if yamledit.Resolve(e.Value).Kind == yaml.ScalarNode {
			out[key] = Label{Value: value, Source: source, Line: e.Key.Line}
		}
	}
	return out
}

// misplaced warns of a declaration that is one slip away from a real one, and that nothing reads.
func (p *parser) misplaced(n *yaml.Node, field, instead string) {
	if wrong := yamledit.Get(n, field); !yamledit.IsNull(wrong) {
		p.warn(label.IgnoredField, wrong, "use "+instead, "neither OLM nor olmlabel reads %q here", field)
	}
}

// isKubernetesKey picks the aggregation labels that stop a CSV from being read. The plan refuses the others,
// so that a bundle that was expanded with one can still be reverted.
func isKubernetesKey(key string) bool { return strings.HasPrefix(key, "rbac.authorization.k8s.io/") }

// annotationsOf notes annotations beside a map of labels, where only the config file can have them.
func (p *parser) annotationsOf(n *yaml.Node, fields ...string) {
	for _, field := range fields {
		if found := yamledit.Get(n, field); !yamledit.IsNull(found) {
			p.warn(label.IgnoredAnnotations, found, "declare them in olmlabel.yaml",
				"neither OLM nor olmlabel reads %q here", field)
		}
	}
}
