package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// labelChange is one value's change, on any number of objects.
type labelChange struct {
	verb           Verb
	name, was, now string
}

// labelChanges has one change for each value, with the objects that it is on. Objects that come or go do not count.
func labelChanges(was, now Side) (out []Change) {
	before := was.labelsByObject()
	objects := map[labelChange][]string{}
	for object, after := range now.labelsByObject() {
		old, existed := before[object]
		if !existed {
			continue
		}
		for name := range sets.KeySet(old).Union(sets.KeySet(after)) {
			oldValue, had := old[name]
			newValue, has := after[name]
			if c := (labelChange{verbOf(had, has), name, oldValue, newValue}); had != has || oldValue != newValue {
				objects[c] = append(objects[c], object)
			}
		}
	}
	for c, names := range objects {
		out = append(out, c.on(names))
	}
	slices.SortFunc(out, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Change, b.Change), cmp.Compare(a.Detail, b.Detail))
	})
	return out
}

func (c labelChange) on(objects []string) Change {
	slices.Sort(objects)
	where := "on " + finding.Count(len(objects), "object")
	if len(objects) == 1 {
		where = "on " + objects[0]
	}
	out := Change{Change: c.verb, Name: c.name, Objects: objects}
	var spelled []string
	if c.verb != Added {
		out.Old = c.was
		spelled = append(spelled, fmt.Sprintf("%q", c.was))
	}
	if c.verb != Removed {
		out.New = c.now
		spelled = append(spelled, fmt.Sprintf("%q", c.now))
	}
	out.Detail = strings.Join(spelled, " -> ") + " " + where
	return out
}

func (s Side) labelsByObject() map[string]map[string]string {
	out := map[string]map[string]string{}
	unedited := s.bundle.Unedited()
	for _, o := range s.Plan.Objects {
		labels := s.labelsOf(o)
		if m := s.Plan.Current.Find(o.ID()); m != nil && manifest.IsStandIn(m.File) && !unedited[m.File] {
			shipped := m.Labels()
			maps.DeleteFunc(shipped, func(key, _ string) bool { return strings.HasPrefix(key, "olm.") })
			for key, value := range shipped {
				labels[field.Labels.Noun+" "+key] = value
			}
		}
		out[s.lastingName(o.Object)] = labels
	}
	return out
}

// labelsOf returns all labels of an object, and the declared values of its other fields, each by a name for people.
func (s Side) labelsOf(o *plan.Object) map[string]string {
	out := map[string]string{}
	for _, f := range field.All {
		for k, v := range o.Fields[f].Values {
			if f == field.Labels || o.Fields[f].Declares(k) {
				out[f.Noun+" "+k] = v
			}
		}
		pods := o.Pods[f]
		if pods == nil && o.Purpose == olm.Workload && f == field.Labels {
			pods = &plan.Outcome{Values: f.Read(s.Plan.Original.CSV.Doc.Root, field.Pods, o.Deployment.Position)}
		}
		for k, v := range cmp.Or(pods, &plan.Outcome{}).Values {
			if f == field.Labels || pods.Declares(k) {
				out["pod "+f.Noun+" "+k] = v
			}
		}
	}
	return out
}
