package plan

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
)

func (r *resolver) editDeployment(o *Object) {
	i := o.Deployment.Position
	r.edit(o, r.csvFile, field.Deployment, i)
	o.Pods = map[*field.Field]*Outcome{}
	for _, f := range field.Metadata {
		levels := r.podLevels(i, f)
		own := f.Read(r.csvFile.Doc.Root, field.Pods, i)
		meant := overlay(levels...)
		if len(meant) == 0 {
			continue
		}
		o.Pods[f] = r.declared.merge(f, own, levels...)
		if f.Selectable {
			r.selectors.keepPodsSelected(o.Deployment, own, o.Pods[f], meant, r.declared.pods[i][f])
		}
		if f == field.Annotations && r.installedCSV != nil {
			yieldToCSV(o.Pods[f], r.installedCSV.Fields[f].Values)
		}
		o.addEdit(r.csvFile, field.Location{Field: f, Place: field.Pods, Deployment: i}, o.Pods[f])
	}
}

// podLevels returns what is declared for a deployment's pods, lowest first.
func (r *resolver) podLevels(deployment int, f *field.Field) []Level {
	direct := r.declared.pods[deployment][f]
	if !r.options.Pods {
		return []Level{direct}
	}
	return []Level{r.declared.Install[f], r.declared.shared[deployment][f], direct}
}

// OLM v0 copies the CSV's annotations onto every pod template, over those that the template has.

// keepOffPods keeps the install level off the CSV, unless all pods should have the very same value.
func (r *resolver) keepOffPods(out *Outcome, l levels) {
	for _, k := range slices.Sorted(maps.Keys(out.Added)) {
		if _, aimed := l.aimed[k]; aimed || (r.options.Pods && r.allPodsWant(k, out.Added[k])) {
			continue
		}
		out.takeBack(k)
		delete(out.Sources, k)
	}
	out.skip(l.install)
}

func (r *resolver) allPodsWant(key, value string) bool {
	for i := range r.csv.Deployments {
		f := field.Annotations
		own := f.Read(r.csvFile.Doc.Root, field.Pods, i)
		if r.declared.merge(f, own, r.podLevels(i, f)...).Values[key] != value {
			return false
		}
	}
	return true
}

func yieldToCSV(pods *Outcome, onCSV map[string]string) {
	for _, k := range slices.Sorted(maps.Keys(pods.Added)) {
		if other, has := onCSV[k]; has && other != pods.Added[k] {
			pods.refuse(k, pods.Added[k], olm.Obstacle("OLM replaces "+k+" with the CSV's own"))
		}
	}
}
