package yamledit

import (
	"encoding/json"
	"maps"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Marshal writes a value as YAML, by its json tags. Keys are in byte order: the YAML library's own order is
// not stable for keys such as v2, v10 and v1beta1.
func Marshal[T any](v T) ([]byte, error) {
	raw, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	var tree any
	if err := utiljson.Unmarshal(raw, &tree); err != nil {
		return nil, err
	}
	return MarshalTree(tree)
}

// MarshalTree is Marshal for maps, slices and scalars.
func MarshalTree(tree any) ([]byte, error) { return yamlv2.Marshal(ordered(tree)) }

func ordered(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		out := yamlv2.MapSlice{}
		for _, k := range slices.Sorted(maps.Keys(tree)) {
			out = append(out, yamlv2.MapItem{Key: k, Value: ordered(tree[k])})
		}
		return out
	case []any:
		out := make([]any, len(tree))
		for i := range tree {
			out[i] = ordered(tree[i])
		}
		return out
	}
	return tree
}
