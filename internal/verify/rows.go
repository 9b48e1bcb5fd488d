package verify

import (
	"maps"
	"slices"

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
	}
}

func (a *audit) rowsOf(op *operator) (rows []report.Row) {
	for _, it := range op.items {
		row := rowOf(it.live, it.knownBy)
		row.Operator = op.Package
		row.OLM = op.survey.Target.Traits().Name
		row.InstalledIn = op.Namespace
		for _, other := range it.others {
			row.SharedWith = append(row.SharedWith, other.ID())
		}
		for _, g := range it.gaps {
			row.Missing = append(row.Missing, spellKeys(g.slot, g.missing)...)
			row.Differs = append(row.Differs, spellKeys(g.slot, g.differing)...)
		}
		rows = append(rows, row)
	}
	return rows
}

// spellKeys gives a label's key as it is, and any other after the name of its slot.
func spellKeys(slot field.Slot, values map[string]string) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if slot != (field.Slot{Field: field.Labels}) {
			key = slot.Key() + ":" + key
		}
		keys = append(keys, key)
	}
	return keys
}

func (a *audit) leftoverRows() (rows []report.Row) {
	for _, l := range a.leftovers {
		row := rowOf(l.Object, l.KnownBy)
		row.Operator = l.Operator
		row.LeftBehind = true
		rows = append(rows, row)
	}
	return rows
}
