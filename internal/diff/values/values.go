// Package values compares two JSON documents value by value. It matches the items of a list by their keys, as
// Kubernetes' types declare them, and never by position.
package values

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// Value is decoded JSON of any shape: a map, a list or a scalar. It is nil for what is absent or null.
type Value = any

// Map is a JSON object.
type Map = map[string]Value

// Change is a value that differs, comes or goes.
type Change struct {
	// Path is like spec.containers[main].image. It ends at the list for an item that has no key.
	Path     string
	Old, New Value
	// IsReorder is set if a list keeps its items. Old and New then hold their keys, or the items themselves.
	IsReorder bool
}

// Compare returns the changes between two documents. like is a value of their Go type, or nil if they have none.
func Compare(was, now Value, like any) []Change {
	var c comparison
	var types strategicpatch.LookupPatchMeta
	if like != nil {
		types, _ = strategicpatch.NewPatchMetaFromStruct(like) // it fails only for what is no struct
	}
	c.compare("", was, now, types, "")
	return c.changes
}

type comparison struct{ changes []Change }

// Child returns the path of a map's key.
func Child(path, key string) string {
	if key == "" || strings.ContainsAny(key, ".[] ") {
		return path + "[" + strconv.Quote(key) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// compare takes the types of a map's fields or of a list's items, and a list's merge key. Both may be unknown.
func (c *comparison) compare(path string, was, now Value, types strategicpatch.LookupPatchMeta, mergeKey string) {
	oldMap, wasMap := was.(Map)
	newMap, isMap := now.(Map)
	oldList, wasList := was.([]Value)
	newList, isList := now.([]Value)
	switch {
	case wasMap && isMap:
		c.maps(path, oldMap, newMap, types)
	case (wasList || was == nil) && (isList || now == nil):
		c.lists(path, oldList, newList, types, mergeKey)
	case !reflect.DeepEqual(was, now):
		c.changes = append(c.changes, Change{Path: path, Old: was, New: now})
	}
}

func (c *comparison) maps(path string, was, now Map, types strategicpatch.LookupPatchMeta) {
	for _, key := range sets.List(sets.KeySet(was).Union(sets.KeySet(now))) {
		if reflect.DeepEqual(was[key], now[key]) {
			continue
		}
		inner, mergeKey := lookUp(types, key, was[key], now[key])
		c.compare(Child(path, key), was[key], now[key], inner, mergeKey)
	}
}

// lookUp returns the types within a field, and its merge key. A field that the type lacks has neither.
func lookUp(types strategicpatch.LookupPatchMeta, key string, was, now Value) (strategicpatch.LookupPatchMeta, string) {
	if types == nil {
		return nil, ""
	}
	find := types.LookupPatchMetadataForStruct
	_, wasList := was.([]Value)
	if _, isList := now.([]Value); wasList || isList {
		find = types.LookupPatchMetadataForSlice
	}
	inner, meta, err := find(key)
	if err != nil {
		return nil, ""
	}
	return inner, meta.GetPatchMergeKey()
}

// fallbackKeys tell items apart in the lists whose types declare no key, such as those of a CSV.
var fallbackKeys = [][]string{{"name"}, {"name", "version"}, {"type"}, {"path"}}

// keysOf returns each item's key, or false unless every item has one of its own.
func keysOf(list []Value, fields []string) (keys []string, ok bool) {
	for _, item := range list {
		m, _ := item.(Map)
		var parts []string
		for _, field := range fields {
			if m[field] == nil {
				return nil, false
			}
			parts = append(parts, fmt.Sprint(m[field]))
		}
		keys = append(keys, strings.Join(parts, "/"))
	}
	return keys, len(sets.New(keys...)) == len(keys)
}

func (c *comparison) lists(path string, was, now []Value, types strategicpatch.LookupPatchMeta, mergeKey string) {
	for _, fields := range slices.Concat([][]string{{mergeKey}}, fallbackKeys) {
		oldKeys, wasKeyed := keysOf(was, fields)
		newKeys, isKeyed := keysOf(now, fields)
		if wasKeyed && isKeyed {
			c.keyed(path, byKey(oldKeys, was), byKey(newKeys, now), types)
			c.order(path, oldKeys, newKeys)
			return
		}
	}
	c.unkeyed(path, was, now, types)
}

func byKey(keys []string, items []Value) Map {
	out := Map{}
	for i, key := range keys {
		out[key] = items[i]
	}
	return out
}

func (c *comparison) keyed(path string, was, now Map, types strategicpatch.LookupPatchMeta) {
	for _, key := range sets.List(sets.KeySet(was).Union(sets.KeySet(now))) {
		c.compare(path+"["+key+"]", was[key], now[key], types, "")
	}
}

// order reports a change in the order of the items that both lists have. It counts for arguments and variables.
func (c *comparison) order(path string, was, now []string) {
	common := func(own, other []string) (out []Value) {
		inOther := sets.New(other...)
		for _, key := range own {
			if inOther.Has(key) {
				out = append(out, key)
			}
		}
		return out
	}
	before := common(was, now)
	after := common(now, was)
	if len(before) == len(after) && !slices.Equal(before, after) {
		c.changes = append(c.changes, Change{Path: path, Old: before, New: after, IsReorder: true})
	}
}

// unkeyed matches equal items. If one item goes and one comes, the one has become the other.
func (c *comparison) unkeyed(path string, was, now []Value, types strategicpatch.LookupPatchMeta) {
	gone := without(was, now)
	come := without(now, was)
	if len(gone) == 1 && len(come) == 1 {
		c.compare(path+"[]", gone[0], come[0], types, "")
	} else {
		for _, item := range gone {
			c.changes = append(c.changes, Change{Path: path + "[]", Old: item})
		}
		for _, item := range come {
			c.changes = append(c.changes, Change{Path: path + "[]", New: item})
		}
	}
	c.order(path, spellAll(was), spellAll(now))
}

func spellAll(items []Value) (texts []string) {
	for _, item := range items {
		texts = append(texts, Spell(item))
	}
	return texts
}

// without returns the items that are left when each of the others takes away one equal item.
func without(items, others []Value) (rest []Value) {
	// Spell will not do, since hidden values all print alike.
	identity := func(v Value) string { return fmt.Sprintf("%#v", v) }
	count := map[string]int{}
	for _, other := range others {
		count[identity(other)]++
	}
	for _, item := range items {
		id := identity(item)
		count[id]--
		if count[id] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}
