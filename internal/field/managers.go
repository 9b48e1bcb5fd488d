package field

import (
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Manager is the field manager under which "verify --fix" writes. A policy treats those values as its own.
const Manager = "olmlabel"

// WrittenBy returns the keys of a field of metadata that any of some field managers owns.
func (f *Field) WrittenBy(entries []metav1.ManagedFieldsEntry, managers ...string) map[string]bool {
	out := map[string]bool{}
	for _, e := range entries {
		var owned struct {
			Metadata map[string]map[string]json.RawMessage `json:"f:metadata"`
		}
		if e.FieldsV1 == nil || !slices.Contains(managers, e.Manager) {
			continue
		}
		raw, _ := e.FieldsV1.MarshalJSON() // it only returns what it holds
		_ = json.Unmarshal(raw, &owned)    // the API server wrote it
		for member := range owned.Metadata["f:"+f.Name] {
			if key, ok := strings.CutPrefix(member, "f:"); ok {
				out[key] = true
			}
		}
	}
	return out
}
