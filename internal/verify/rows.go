package verify

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/report"
)

func rowOf(u *olm.Live, knownBy olm.Evidence) report.Row {
	return report.Row{
		Object:     refOf(u),
		KnownBy:    string(knownBy),
		SharedWith: []string{},
		Missing:    []string{},
		Differs:    []string{},
		Values:     map[string]*string{},
	}
}

func (a *audit) rowsOf(op *operator) (rows []report.Row) {
	for _, it := range op.items {
		row := rowOf(it.live, it.knownBy)
		row.Operator = op.Package
		row.OLM = op.survey.Target.Traits().Name
		row.InstalledIn = op.Namespace
		row.Package = op.Package
		row.Version = op.subject().Version
		for _, other := range it.others {
			row.SharedWith = append(row.SharedWith, other.ID())
		}
		for _, g := range it.gaps {
			row.Missing = append(row.Missing, spellKeys(g.slot, g.missing)...)
			row.Differs = append(row.Differs, spellKeys(g.slot, g.differing)...)
		}
		it.addValues(&row)
		rows = append(rows, row)
	}
	return rows
}

// declared returns the values that the user has declared for a slot, without those that came with a deployment.
func (it *item) declared(g gap) map[string]string {
	values := maps.Clone(g.declared)
	maps.DeleteFunc(values, func(key, _ string) bool { return outcome(it.Object, g.slot).Sources[key].WasOnDeployment })
	return values
}

// addValues gives a row what its object has under each declared key, and says whether a Deployment's pods have the
// Deployment's labels and the values that are declared for pods.
func (it *item) addValues(row *report.Row) {
	var ofDeployment map[string]string
	for _, g := range it.gaps {
		wanted := it.declared(g)
		switch {
		case g.slot.ItemKey != "":
			continue
		case g.slot == field.Slot{Field: field.Labels}:
			ofDeployment = wanted
		case g.slot == field.Slot{Field: field.Labels, Pods: true}:
			wanted = labels.Merge(ofDeployment, wanted)
		}
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			value, has := g.have[key]
			row.Values[spellKey(g.slot, key)] = nil
			if has {
				row.Values[spellKey(g.slot, key)] = &value
			}
			if g.slot.Pods {
				hadAll := row.PodsHaveValues == nil || *row.PodsHaveValues
				row.PodsHaveValues = new(hadAll && has && value == wanted[key])
			}
		}
	}
}

// spellKey gives a label's key as it is, and any other after the name of its slot.
func spellKey(slot field.Slot, key string) string {
	if slot == (field.Slot{Field: field.Labels}) {
		return key
	}
	return slot.Key() + ":" + key
}

func spellKeys(slot field.Slot, values map[string]string) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		keys = append(keys, spellKey(slot, key))
	}
	return keys
}

// leftoverRows lists the values that olmlabel gave each leftover, and those under a key that another row has.
func (a *audit) leftoverRows(others []report.Row) (rows []report.Row) {
	declared := report.Keys(others)
	for _, l := range a.leftovers {
		row := rowOf(l.Object, l.KnownBy)
		row.Operator = l.Operator
		row.LeftBehind = len(l.MayBelongTo) == 0
		row.MayBelongTo = l.MayBelongTo
		for _, f := range field.Metadata {
			slot := field.Slot{Field: f}
			ours := slot.OwnedIn(l.Object.GetManagedFields(), field.IsOurs)
			for key, value := range valuesOf(slot, l.Object) {
				if ours[key] || slices.Contains(declared, spellKey(slot, key)) {
					row.Values[spellKey(slot, key)] = &value
				}
			}
		}
		rows = append(rows, row)
	}
	return rows
}
