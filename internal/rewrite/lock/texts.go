package lock

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
)

// longText is the length from which a value is recorded by its digest.
const longText = 256

// withLongValuesDigested keeps a long value only if it holds the release: following a bump takes the text.
func (l Lock) withLongValuesDigested() Lock {
	release := l.Release(label.Spellings{})
	l.Edits = slices.Clone(l.Edits)
	for i, e := range l.Edits {
		short := map[string]string{}
		long := map[string]string{}
		maps.Copy(long, e.AddedLong)
		for key, value := range e.Added {
			if len(value) < longText || release.In(value) {
				short[key] = value
			} else {
				long[key] = standin.Digest(value)
			}
		}
		l.Edits[i].Added = short
		l.Edits[i].AddedLong = long
	}
	return l
}

// WithLongValues returns the edit with its long values in Added, taken from the map as it is now. A value that the map
// has lost stays a digest. The result shares no Added with the lock.
func (e Edit) WithLongValues(now map[string]string) Edit {
	added := map[string]string{}
	maps.Copy(added, e.Added)
	for key, digest := range e.AddedLong {
		added[key] = digest
		if standin.Digest(now[key]) == digest {
			added[key] = now[key]
		}
	}
	e.Added = added
	e.AddedLong = nil
	return e
}

// resolveTexts puts format 3's shared values into their edits.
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
