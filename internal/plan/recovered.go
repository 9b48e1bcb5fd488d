package plan

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// namespaceTemplate is the CSV's annotation from which OpenShift's console makes the namespace that it suggests.
const namespaceTemplate = "operatorframework.io/suggested-namespace-template"

// fromManifests is the source of every recovered value.
const fromManifests = "--from-manifests"

func (d *declarer) declares(e olm.Entry, f *field.Field, key string) bool {
	_, isDeclared := overlay(d.Install[f], d.ofEntry(e, f))[key]
	return isDeclared
}

// fromRecovered checks each value again, since it may be from a lock file.
func (d *declarer) fromRecovered(all []sdk.Recovered) {
	d.recovered = map[recoveredKey]Values{}
	for _, r := range all {
		values := Values{}
		for _, f := range field.All {
			values[f] = Level{}
			for _, k := range slices.Sorted(maps.Keys(r.Values()[f])) {
				values[f][k] = Value{Text: r.Values()[f][k], Source: Source{Name: fromManifests}}
				if problem := f.Check(finding.Pos{File: d.b.Tree.Path(tree.Lock)}, k, values[f][k].Text, false); problem != nil {
					d.errs = append(d.errs, problem)
				}
			}
		}
		d.recovered[recoveredKey{r.Kind, r.ServiceAccount, r.Index}] = values
	}
}

// suggestNamespace aims the template at the CSV, below all that the user aims there. The template has a name only if
// the bundle has a namespace already: any other name would change where the console installs the operator.
func (d *declarer) suggestNamespace(recovered []sdk.Recovered) {
	i := slices.IndexFunc(recovered, func(r sdk.Recovered) bool { return r.Kind == sdk.NamespaceKind })
	if i < 0 {
		return
	}
	r := recovered[i]
	at := []string{"metadata", "annotations", namespaceTemplate}
	csv := d.b.Original.CSV
	if own := csv.Text(at...); own != "" {
		d.noteLacking(csv.Pos(at...), own, r)
		return
	}
	name := cmp.Or(d.install.Namespace, d.b.CSV.SuggestedNamespace)
	template, _ := json.Marshal(metav1.PartialObjectMetadata{ // it is plain data
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: sdk.NamespaceKind},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: r.Labels, Annotations: r.Annotations},
	})
	value := Value{Text: string(template), Source: Source{Name: fromManifests}}
	d.Aims = slices.Insert(d.Aims, 0, Aim{
		Kind:        csv.ID.Kind,
		Values:      Values{field.Annotations: {namespaceTemplate: value}},
		matchesName: func(string) bool { return true },
	})
	d.SuggestsNamespace = name
	if name == "" {
		d.notes.Add(sdk.NotRecovered.At(d.b.NamePos(),
			"name one in the CSV's annotation operatorframework.io/suggested-namespace",
			"the Namespace's values are in the CSV's suggested-namespace-template, but have no effect: "+
				"the CSV suggests no namespace").Quietly())
	}
}

// noteLacking tells of the Namespace's values that the author's own template does not have.
func (d *declarer) noteLacking(pos finding.Pos, template string, r sdk.Recovered) {
	var own metav1.PartialObjectMetadata
	_ = json.Unmarshal([]byte(template), &own) // then the console finds no values in it either
	has := sdk.Recovered{Labels: own.Labels, Annotations: own.Annotations}.Values()
	var lacking []field.Value
	for f, values := range r.Values() {
		for key, value := range values {
			if got, isThere := has[f][key]; !isThere || got != value {
				lacking = append(lacking, field.Value{Field: f, Key: key, Value: value})
			}
		}
	}
	if len(lacking) > 0 {
		d.notes.Add(sdk.NotRecovered.At(pos, "add them there, if the namespace needs them",
			"your own suggested-namespace-template stays, and lacks values of the Namespace: %s",
			field.Spell(lacking)).Quietly())
	}
}
