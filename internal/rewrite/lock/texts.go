package lock

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// longText is the length from which a value is worth a place of its own.
const longText = 256

// withTextsShared returns the lock with each long value that several edits added moved to Texts.
func (l Lock) withTextsShared() Lock {
	uses := map[string]int{}
	for _, e := range l.Edits {
		for _, value := range e.Added {
			if len(value) >= longText {
				uses[value]++
			}
		}
	}
	maps.DeleteFunc(uses, func(_ string, n int) bool { return n == 1 })
	if len(uses) == 0 {
		return l
	}
	l.Texts = slices.Sorted(maps.Keys(uses))
	l.Edits = slices.Clone(l.Edits)
	for i, e := range l.Edits {
		short := map[string]string{}
		shared := map[string]int{}
		for key, value := range e.Added {
			if index, found := slices.BinarySearch(l.Texts, value); found {
				shared[key] = index
			} else {
				short[key] = value
			}
		}
		l.Edits[i].Added = short
		l.Edits[i].AddedTexts = shared
	}
	return l
}

// resolveTexts is the reverse, in place.
func (l *Lock) resolveTexts() error {
	for i := range l.Edits {
		e := &l.Edits[i]
		for _, key := range slices.Sorted(maps.Keys(e.AddedTexts)) {
			index := e.AddedTexts[key]
			if index < 0 || index >= len(l.Texts) {
				return finding.Errorf(e.Pos, restore, "the lock file is damaged: it has no text %d for %s", index, key)
			}
			if e.Added == nil {
				e.Added = map[string]string{}
			}
			e.Added[key] = l.Texts[index]
		}
		e.AddedTexts = nil
	}
	l.Texts = nil
	return nil
}
