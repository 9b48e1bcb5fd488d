package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func (p *planner) addDeployments() {
	m := p.b.csvFile
	for i, d := range p.b.csv.Deployments {
		entry := append(slices.Clone(deploymentsPath), strconv.Itoa(i))
		o := p.object("apps/v1", "Deployment", d.Name, fmt.Sprintf("deployments[%d]", i))
		o.Delivery, o.File = Edit, m.file

		e := edit{deployment: d.Name, Edit: yamledit.Edit{Path: slices.Concat(entry, []string{"label"})}}
		o.LabelSet, e.Add = p.resolve(d.Labels, m.labelsAt(e.Path))
		// OLM cannot decode a CSV with an unquoted true or 1.10 here.
		for _, l := range yamledit.Entries(yamledit.Get(m.doc.Root, e.Path...)) {
			if yamledit.Resolve(l.Value).Kind == yaml.ScalarNode && !yamledit.IsText(l.Value) && yamledit.Text(l.Value) != "" {
				e.Quote = append(e.Quote, l.Key.Value)
			}
		}
		p.addEdit(m, e)

		o.Pods = p.labelPods(d, slices.Concat(entry, []string{"spec", "template", "metadata", "labels"}))
		p.list(o)
	}
}

func (p *planner) labelPods(d csv.Deployment, path []string) *LabelSet {
	levels := []csv.Labels{d.PodLabels}
	if p.opts.Pods {
		levels = []csv.Labels{p.install, d.Labels, d.PodLabels}
	}
	wanted := csv.Merge(levels...)
	if len(wanted) == 0 {
		return nil
	}
	pod := p.b.csvFile.labelsAt(path)
	set, add := resolve(pod, levels...)
	var reasons []string
	for _, k := range slices.Sorted(maps.Keys(wanted)) {
		_, deliberate := d.PodLabels[k]
		if obstacle := p.selectorAgainst(d, pod, k, wanted[k].Value, deliberate); obstacle != "" {
			delete(add, k)
			delete(set.Overridden, k)
			if _, kept := pod[k]; !kept {
				delete(set.Labels, k)
			}
			set.Missing[k], set.Sources[k] = wanted[k].Value, wanted[k].Source
			reasons = append(reasons, fmt.Sprintf("%s would change what %s selects", k, obstacle))
		} else if v, ok := add[k]; ok {
			pod[k] = v
		}
	}
	set.Reason = strings.Join(reasons, "; ")
	p.addEdit(p.b.csvFile, edit{deployment: d.Name, Edit: yamledit.Edit{Path: path, Add: add}})
	return &set
}

// selectorAgainst names an object whose choice of pods would change if d's pods got the label. A
// deliberate label may change other objects' choices: that can be what it is for.
func (p *planner) selectorAgainst(d csv.Deployment, pod map[string]string, key, value string, deliberate bool) string {
	after := labels.Merge(pod, labels.Set{key: value})
	if fixed, ok := d.Selector.MatchLabels[key]; ok && fixed != value || flips(&d.Selector, pod, after) {
		return "Deployment " + d.Name
	}
	if _, kept := pod[key]; kept || deliberate {
		return ""
	}
	for _, other := range p.b.csv.Deployments {
		// The Service that OLM makes for a deployment uses matchLabels alone.
		if flips(&other.Selector, pod, after) || flips(&metav1.LabelSelector{MatchLabels: other.Selector.MatchLabels}, pod, after) {
			return "Deployment " + other.Name
		}
	}
	for _, m := range p.b.manifests {
		if flips(m.podSelector, pod, after) {
			return m.id.kind + " " + m.id.name
		}
	}
	return ""
}

// flips reports whether a selector matches exactly one of two label sets.
func flips(selector *metav1.LabelSelector, before, after labels.Set) bool {
	s, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && s.Matches(before) != s.Matches(after)
}
