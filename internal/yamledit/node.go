package yamledit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Entry is one key of a map. Value may be an alias.
type Entry struct {
	Key, Value *yaml.Node
	// Merged is set when the entry comes from another map, through "<<".
	Merged bool
}

// Resolve follows an alias.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	n = Resolve(n)
	return n == nil || n.ShortTag() == "!!null"
}

// IsMap reports whether n is a map.
func IsMap(n *yaml.Node) bool {
	n = Resolve(n)
	return n != nil && n.Kind == yaml.MappingNode
}

// IsText reports whether OLM reads n as a string.
func IsText(n *yaml.Node) bool {
	_, ok := plain(n).(string)
	return ok
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isQuoted(n *yaml.Node) bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func isBlockMap(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode && !isFlow(n) }

func isMergeKey(n *yaml.Node) bool {
	return (n.Value == "<<" || n.Style&yaml.TaggedStyle != 0 || n.Alias != nil) && n.ShortTag() == "!!merge"
}

// Entries returns a map's entries as OLM's parser sees them: merges are applied in place, and the
// last of two equal keys wins.
func Entries(n *yaml.Node) []Entry {
	if !IsMap(n) {
		return nil
	}
	out := make([]Entry, 0, len(Resolve(n).Content)/2)
	index := map[string]int{}
	put := func(e Entry) {
		if i, ok := index[e.Key.Value]; ok {
			out[i] = e
			return
		}
		index[e.Key.Value] = len(out)
		out = append(out, e)
	}
	for pair := range slices.Chunk(Resolve(n).Content, 2) {
		if !isMergeKey(pair[0]) {
			put(Entry{Key: Resolve(pair[0]), Value: pair[1]})
			continue
		}
		sources := pair[1:]
		if !IsMap(pair[1]) {
			sources = Items(pair[1])
		}
		for _, source := range slices.Backward(sources) {
			for _, e := range Entries(source) {
				put(Entry{Key: e.Key, Value: e.Value, Merged: true})
			}
		}
	}
	return out
}

// Repeated returns the keys that a map has more than once.
func Repeated(n *yaml.Node) (keys []*yaml.Node) {
	if !IsMap(n) {
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(Resolve(n).Content, 2) {
		if key := Resolve(pair[0]); seen[key.Value] && !isMergeKey(key) {
			keys = append(keys, key)
		} else {
			seen[key.Value] = true
		}
	}
	return keys
}

// Items returns the items of a list, or nil for anything else.
func Items(n *yaml.Node) []*yaml.Node {
	n = Resolve(n)
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// field finds a struct field. Like encoding/json, which OLM decodes with, it accepts any letter case.
func field(n *yaml.Node, name string) (found Entry, ok bool) {
	if !IsMap(n) {
		return found, false
	}
	// Nearly always the key is spelled right, or absent, and there is no merge.
	content := Resolve(n).Content
	unusual := false
	for i := len(content) - 2; i >= 0 && !unusual; i -= 2 {
		key := Resolve(content[i])
		if key.Value == name && !isMergeKey(key) {
			return Entry{Key: key, Value: content[i+1]}, true
		}
		unusual = isMergeKey(key) || strings.EqualFold(key.Value, name)
	}
	if !unusual {
		return found, false
	}
	for _, e := range Entries(n) {
		if e.Key.Value == name {
			return e, true
		}
		if strings.EqualFold(e.Key.Value, name) {
			found = e
			ok = true
		}
	}
	return found, ok
}

// Get follows field names and list indexes from n. It returns nil if the path ends early.
func Get(n *yaml.Node, path ...string) *yaml.Node {
	for _, step := range path {
		if items := Items(n); items != nil {
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
				n = items[i]
				continue
			}
		}
		e, _ := field(n, step)
		n = e.Value
	}
	return n
}

// Text returns a scalar as it was typed, "null" included, or "" for anything else.
func Text(n *yaml.Node) string {
	n = Resolve(n)
	if n == nil || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

// Strings returns a map's values as they were typed.
func Strings(n *yaml.Node) map[string]string {
	out := map[string]string{}
	for _, e := range Entries(n) {
		out[e.Key.Value] = Text(e.Value)
	}
	return out
}

// Tree returns a node as maps, slices and scalars, as OLM reads it.
func Tree(n *yaml.Node) any { return plain(n) }

// Decode fills v the way OLM would: YAML 1.1 to JSON, then encoding/json.
func Decode(n *yaml.Node, v any) error {
	raw, err := json.Marshal(plain(n))
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, v)
}

var yaml11Bools = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// plain converts a tree to maps, slices and scalars that share nothing.
func plain(n *yaml.Node) any {
	if IsNull(n) {
		return nil
	}
	n = Resolve(n)
	switch n.Kind {
	case yaml.MappingNode:
		out := make(map[string]any, len(n.Content)/2)
		if slices.ContainsFunc(n.Content, isMergeKey) {
			for _, e := range Entries(n) {
				out[e.Key.Value] = plain(e.Value)
			}
			return out
		}
		for i := 0; i < len(n.Content); i += 2 {
			out[Resolve(n.Content[i]).Value] = plain(n.Content[i+1])
		}
		return out
	case yaml.SequenceNode:
		out := make([]any, len(n.Content))
		for i, item := range n.Content {
			out[i] = plain(item)
		}
		return out
	}
	if b, ok := yaml11Bools[n.Value]; ok && n.Style == 0 {
		return b
	}
	var v any
	if tag := n.ShortTag(); (tag == "!!bool" || tag == "!!int" || tag == "!!float") && n.Decode(&v) == nil {
		if _, err := json.Marshal(v); err == nil { // .nan and .inf have no JSON form
			return v
		}
	}
	return n.Value
}
