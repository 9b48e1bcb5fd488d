package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// object is one of a plan, in its bundle.
type object struct {
	*plan.Object
	bundle *manifest.Snapshot
}

// lastingName is the same for an object in every release, though OLM may build the version into its own.
func lastingName(o *plan.Object) string {
	switch o.Purpose {
	case olm.CSV, olm.Condition:
		return o.Kind + " of the CSV"
	case olm.Grant:
		e := o.Entries[0]
		name := fmt.Sprintf("%s of %s in %s", o.Kind, e.ServiceAccount, e.List)
		if e.Index > 0 {
			name += fmt.Sprintf(", entry %d", e.Index+1)
		}
		if o.CopyOf != nil {
			name += ", copied"
		}
		return name
	}
	return o.ID().String()
}

func everyObjectOf(s Side) map[string]object {
	out := map[string]object{}
	for _, o := range s.Plan.Objects {
		out[lastingName(o)] = object{o, s.Plan.Snapshot}
	}
	return out
}

// objectsOf leaves out what follows from the access, the APIs and the install modes.
func objectsOf(s Side) map[string]object {
	out := everyObjectOf(s)
	maps.DeleteFunc(out, func(_ string, o object) bool {
		return o.Purpose == olm.Grant || o.Purpose == olm.APIRole || o.Kind == crdKind
	})
	return out
}

func describeObject(was, now object) string {
	if now.Purpose == olm.Workload && was.Purpose == olm.Workload {
		return describeDeployment(was.spec(), now.spec())
	}
	if now.Purpose == olm.CSV || len(was.Files) == 0 || len(now.Files) == 0 {
		return ""
	}
	keys := slices.DeleteFunc(changedKeys(was.whole(), now.whole()), func(key string) bool { return key == "metadata" })
	return strings.Join(keys, ", ")
}

// whole parses the file again, since a snapshot keeps only the metadata of most.
func (o object) whole() *goyaml.Node {
	doc, err := yamledit.Parse("", o.bundle.Tree.Files[o.Files[0].File].Data)
	if err != nil {
		return nil
	}
	return doc.Root
}

func (o object) spec() (spec appsv1.DeploymentSpec) {
	path := slices.Concat(field.Deployments, []string{strconv.Itoa(o.Deployment.Position), "spec"})
	_ = yamledit.Decode(yamledit.Get(o.bundle.Original.CSV.Doc.Root, path...), &spec) // check reports it
	return spec
}

// describeDeployment goes from the inside out, and clears each part that it has told of.
func describeDeployment(was, now appsv1.DeploymentSpec) string {
	var parts []string
	for i := range min(len(was.Template.Spec.Containers), len(now.Template.Spec.Containers)) {
		before := &was.Template.Spec.Containers[i]
		after := now.Template.Spec.Containers[i]
		for _, key := range differingKeys(*before, after) {
			if key == "image" {
				parts = append(parts, "image "+after.Image)
			} else {
				parts = append(parts, key+" of "+after.Name)
			}
		}
		*before = after
	}
	parts = append(parts, differingKeys(was.Template.Spec, now.Template.Spec)...)
	if !maps.Equal(was.Template.Annotations, now.Template.Annotations) { // labels have a section of their own
		parts = append(parts, "pod annotations")
	}
	was.Template = now.Template
	return strings.Join(append(parts, differingKeys(was, now)...), ", ")
}

// labelChanges has a line for each change, with the number of objects. Those that come or go are not counted.
func labelChanges(was, now Side) (out []Change) {
	before := everyObjectOf(was)
	objects := map[Change][]string{}
	for name, o := range everyObjectOf(now) {
		old, existed := before[name]
		if !existed {
			continue
		}
		for _, change := range changes(old.values(), o.values(), describeValue) {
			if change.Change == Added {
				change.Detail = fmt.Sprintf("%.63q", o.values()[change.Name])
			}
			objects[change] = append(objects[change], name)
		}
	}
	for change, names := range objects {
		where := diag.Count(len(names), "object")
		if len(names) == 1 {
			where = names[0]
		}
		change.Detail = strings.TrimSpace(change.Detail + " on " + where)
		out = append(out, change)
	}
	slices.SortFunc(out, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Change, b.Change), cmp.Compare(a.Detail, b.Detail))
	})
	return out
}

func describeValue(was, now string) string {
	if was == now {
		return ""
	}
	return fmt.Sprintf("%.63q -> %.63q", was, now)
}

// values returns all labels, and the declared values of other fields, each by a name for people.
func (o object) values() map[string]string {
	out := map[string]string{}
	for _, f := range field.All {
		for k, v := range o.Fields[f].Values {
			if f == field.Labels || o.Fields[f].Declares(k) {
				out[f.Noun+" "+k] = v
			}
		}
		pods := o.Pods[f]
		if pods == nil && o.Purpose == olm.Workload && f == field.Labels {
			pods = &plan.Outcome{Values: f.Read(o.bundle.Original.CSV.Doc.Root, field.Pods, o.Deployment.Position)}
		}
		for k, v := range cmp.Or(pods, &plan.Outcome{}).Values {
			if f == field.Labels || pods.Declares(k) {
				out["pod "+f.Noun+" "+k] = v
			}
		}
	}
	return out
}
