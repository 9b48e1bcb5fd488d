package lock

import (
	"reflect"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field"
)

// newestFormat is the last that this olmlabel reads.
const newestFormat = 2

// oldestFormat returns the oldest format that can hold the lock. An earlier olmlabel thus opens every lock that
// it would understand, and refuses the others.
func (l Lock) oldestFormat() int {
	newField := func(e Edit) bool { at, _ := e.Location(); return at.Field != field.Labels }
	if usesFormat2(reflect.ValueOf(l)) || slices.ContainsFunc(l.Edits, newField) {
		return 2
	}
	return 1
}

func usesFormat2(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer:
		return usesFormat2(v.Elem())
	case reflect.Slice:
		for _, item := range v.Seq2() {
			if usesFormat2(item) {
				return true
			}
		}
	case reflect.Struct:
		for f, value := range v.Fields() {
			if f.Tag.Get("since") == "2" && isWritten(value) || usesFormat2(value) {
				return true
			}
		}
	}
	return false
}

// isWritten is the opposite of JSON's omitempty.
func isWritten(v reflect.Value) bool {
	if v.Kind() == reflect.Map || v.Kind() == reflect.Slice {
		return v.Len() > 0
	}
	return !v.IsZero()
}
