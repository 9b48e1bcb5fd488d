package rewrite

import (
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// A moved list stays in the CSV under another key. That key alone tells of the move, so undoing it needs no lock.

// withListsBack returns the manifests with the CSV's lists under OLM's keys.
func withListsBack(set *manifest.Set) (_ *manifest.Set, err error) {
	if len(olm.MovedLists(set.CSV)) == 0 {
		return set, nil
	}
	csv := *set.CSV
	for _, list := range olm.MovedLists(set.CSV) {
		if yamledit.Get(csv.Doc.Root, list.Path()...) != nil {
			return nil, finding.Errorf(csv.Pos(list.Path()...),
				fmt.Sprintf("put all entries under %s, and run the command again", list.Moved()),
				"the CSV has both %s and %s", list, list.Moved())
		}
		csv.Doc, err = csv.Doc.Renamed(list.Moved().Path(), string(list))
		if err != nil {
			return nil, err
		}
	}
	all := slices.Clone(set.All)
	all[slices.Index(all, set.CSV)] = &csv
	return manifest.NewSet(all), nil
}

// withListsMoved returns the CSV without the lists, as far as any OLM can tell.
func withListsMoved(csv *yamledit.Doc, lists []olm.List) (*yamledit.Doc, error) {
	csv, err := csv.Restore()
	for _, list := range lists {
		if err == nil {
			csv, err = csv.Renamed(list.Path(), string(list.Moved()))
		}
	}
	return csv, err
}
