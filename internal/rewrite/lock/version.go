package lock

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/field"
)

// newestFormat is the last that this olmlabel reads.
const newestFormat = 3

// oldestFormat returns the oldest format that can hold the lock. An earlier olmlabel thus opens every lock that
// it would understand, and refuses the others.
func (l Lock) oldestFormat() int {
	format := formatOf(reflect.ValueOf(l))
	for _, e := range l.Edits {
		if at, _ := e.Location(); at.Field != field.Labels {
			format = max(format, 2)
		}
	}
	return format
}

// formatOf returns the newest format among the fields that a value has set.
func formatOf(v reflect.Value) int {
	format := 1
	switch v.Kind() {
	case reflect.Pointer:
		return formatOf(v.Elem())
	case reflect.Slice:
		for _, item := range v.Seq2() {
			format = max(format, formatOf(item))
		}
	case reflect.Struct:
		for f, value := range v.Fields() {
			if since, err := strconv.Atoi(f.Tag.Get("since")); err == nil && isWritten(value) {
				format = max(format, since)
			}
			format = max(format, formatOf(value))
		}
	}
	return format
}

// MarshalAsFormat2 returns the bytes that an olmlabel without format 3 wrote for the same run.
func (l Lock) MarshalAsFormat2() ([]byte, error) {
	l.Version = nil
	l.StandIns = slices.Clone(l.StandIns)
	for i, s := range l.StandIns {
		l.StandIns[i].Print = Print{Exact: s.Exact}
	}
	l.Edits = slices.Clone(l.Edits)
	for i := range l.Edits {
		l.Edits[i].Inherited = nil
	}
	return l.marshal()
}

// isWritten is the opposite of JSON's omitempty.
func isWritten(v reflect.Value) bool {
	if v.Kind() == reflect.Map || v.Kind() == reflect.Slice {
		return v.Len() > 0
	}
	return !v.IsZero()
}
