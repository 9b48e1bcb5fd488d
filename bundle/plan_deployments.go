package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func (p *planner) addDeployments() {
	m := p.b.csvFile
	for i, d := range p.csv.Deployments {
		entry := append(slices.Clone(manifest.Deployments), strconv.Itoa(i))
		o := p.object("apps/v1", "Deployment", d.Name, fmt.Sprintf("deployments[%d]", i))
		o.Delivery, o.File = Edit, m.File

		e := edit{deployment: d.Name, Edit: yamledit.Edit{Path: slices.Concat(entry, []string{"label"})}}
		e.Add = p.resolve(&o, wanted{direct: d.Labels}, m.LabelsAt(e.Path))
		// OLM cannot decode a CSV with an unquoted true or 1.10 here.
		for _, l := range yamledit.Entries(yamledit.Get(m.Doc.Root, e.Path...)) {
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
	meant := csv.Merge(levels...)
	if len(meant) == 0 {
		return nil
	}
	pod := p.b.csvFile.LabelsAt(path)
	set, add := precedence(pod, levels...)
	own := manifest.Selector{LabelSelector: d.Selector}
	for _, k := range slices.Sorted(maps.Keys(meant)) {
		value, reason := meant[k].Value, ""
		kept, has := pod[k]
		_, deliberate := d.PodLabels[k]
		if fixed, ok := d.Selector.MatchLabels[k]; ok && fixed != value || own.Flips(pod, labels.Merge(pod, labels.Set{k: value})) {
			reason = fmt.Sprintf("%s would change what Deployment %s selects", k, d.Name)
		} else if !has {
			reason = p.admit("Pod", "the pods of "+d.Name, pod, k, value, deliberate, p.flipped("Pod", pod, k, value))
		}
		if reason == "" {
			continue
		}
		delete(add, k)
		delete(set.Overridden, k)
		set.withhold(map[string]string{k: value}, reason)
		set.Conflicts = append(set.Conflicts, k)
		if set.Sources[k] = meant[k].Source; has {
			set.Labels[k] = kept
		}
	}
	p.addEdit(p.b.csvFile, edit{deployment: d.Name, Edit: yamledit.Edit{Path: path, Add: add}})
	return &set
}
