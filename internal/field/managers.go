package field

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Manager is the field manager under which "verify --fix" writes, and under which the policy for all operators
// records what it added. Every policy for one operator, of any release, takes such values for its own, and so wins.
const Manager = "olmlabel"

// OperatorPrefix starts the manager of an entry that records whose an object is: "<namespace>/<package>" follows.
// The entry owns only metadata.name, which never changes, so the API server keeps it for the object's life.
const OperatorPrefix = Manager + "/"

// NomineePrefix starts the manager of an entry in which a lookup passes an operator to the policy for all operators.
// That policy removes the entry within the same write.
const NomineePrefix = Manager + "?"

// OperatorFields is the fieldsV1 of the entry that records whose an object is.
const OperatorFields = `{"f:metadata": {"f:name": {}}}`

// MaxManager is the length at which the API server refuses a manager's name.
const MaxManager = 128

// WrittenBy returns the keys of a field of metadata that any of some field managers owns.
func (f *Field) WrittenBy(entries []metav1.ManagedFieldsEntry, managers ...string) map[string]bool {
	return Slot{Field: f}.WrittenBy(entries, managers...)
}

// WrittenBy returns the keys of the slot that any of some field managers owns.
func (s Slot) WrittenBy(entries []metav1.ManagedFieldsEntry, managers ...string) map[string]bool {
	out := map[string]bool{}
	for _, e := range entries {
		if e.FieldsV1 == nil || !slices.Contains(managers, e.Manager) {
			continue
		}
		var owned fieldSet
		raw, _ := e.FieldsV1.MarshalJSON() // it only returns what it holds
		_ = json.Unmarshal(raw, &owned)    // the API server wrote it
		for _, step := range s.InObject() {
			owned = owned["f:"+step]
		}
		for member := range owned {
			if key, ok := strings.CutPrefix(member, "f:"); ok {
				out[key] = true
			}
		}
	}
	return out
}

// IsOurs reports whether one of olmlabel's policies, or "verify --fix", made an entry of managedFields.
func IsOurs(e metav1.ManagedFieldsEntry) bool {
	isRecord := e.Operation == metav1.ManagedFieldsOperationApply &&
		slices.ContainsFunc([]string{Manager + "-", OperatorPrefix, NomineePrefix}, func(prefix string) bool {
			return strings.HasPrefix(e.Manager, prefix)
		})
	return isRecord || e.Manager == Manager
}

// OwnedIn returns the keys of the slot that the entries own for which pick holds.
func (s Slot) OwnedIn(entries []metav1.ManagedFieldsEntry, pick func(metav1.ManagedFieldsEntry) bool) map[string]bool {
	out := map[string]bool{}
	for _, e := range entries {
		if pick(e) {
			maps.Copy(out, s.WrittenBy([]metav1.ManagedFieldsEntry{e}, e.Manager))
		}
	}
	return out
}

// Owning returns the fieldsV1 of an entry that owns some keys of each slot.
func Owning(keys map[Slot][]string) *metav1.FieldsV1 {
	owned := fieldSet{}
	for slot, some := range keys {
		for _, key := range some {
			owned.add(append(slot.InObject(), key))
		}
	}
	data, _ := json.Marshal(owned) // maps of strings always encode
	return metav1.NewFieldsV1(string(data))
}

// fieldSet is the fieldsV1 of an entry of managedFields.
type fieldSet map[string]fieldSet

func (s fieldSet) add(path []string) {
	for _, step := range path {
		if s["f:"+step] == nil {
			s["f:"+step] = fieldSet{}
		}
		s = s["f:"+step]
	}
}
