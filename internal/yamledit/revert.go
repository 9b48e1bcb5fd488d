package yamledit

import (
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

var bareToken = regexp.MustCompile(`^[\w.+~-]+$`)

// Revert takes an edit out of the map at path. The file may have been edited, reformatted or generated
// anew since: an entry that is gone or has another value is no longer ours, and stays as it is.
func (d *Doc) Revert(path []string, u Undo) (*Doc, error) {
	out, err := d.remove(path, u)
	if err != nil {
		return nil, err
	}
	if u.Unshared {
		if at := out.locate(path); at.found == len(path) && !at.Merged {
			if out, err = out.splice(path, out.reshare(at)); err != nil {
				return nil, err
			}
		}
	}
	unquote := func(v string) string {
		if bareToken.MatchString(v) {
			return v
		}
		return quote(v)
	}
	return out.splice(path, out.requote(path, u.Quoted, unquote))
}

// remove deletes the added entries, and the maps that were made to hold them.
func (d *Doc) remove(path []string, u Undo) (*Doc, error) {
	at := d.locate(path)
	if at.found < len(path) || at.Merged || at.Value.Kind != yaml.MappingNode {
		return d, nil
	}
	var keys []string
	for _, e := range Entries(at.Value) {
		if v, ok := u.Added[e.Key.Value]; ok && !e.Merged && Text(e.Value) == v {
			keys = append(keys, e.Key.Value)
		}
	}
	if len(keys) == 0 {
		return d, nil
	}
	all := func() bool { return 2*len(keys) == len(at.Value.Content) }
	for created := u.Created; created > 0 && all() && at.Key != nil; created-- {
		keys, path = []string{at.Key.Value}, path[:len(path)-1]
		at = d.locate(path)
	}

	var splices []splice
	if all() && at.Key != nil {
		splices = d.empty(at, u.Was)
	} else {
		splices = d.dropKeys(Resolve(at.Value), keys)
	}
	out, err := d.splice(path, splices)
	if err != nil {
		return nil, err
	}
	if !d.sameBesides(out, path, keys) {
		return nil, d.cannotEdit(path)
	}
	return out, nil
}

// sameBesides reports whether out is d without the given keys of the map at path.
func (d *Doc) sameBesides(out *Doc, path, keys []string) bool {
	if len(d.aliased) > 0 {
		// What inherits from the map changes with it, as it did when the keys were added.
		return len(Entries(Get(out.Root, path...))) <= len(Entries(Get(d.Root, path...)))
	}
	want, got := plain(d.Root), plain(out.Root)
	for _, k := range keys {
		delete(mapAt(want, path), k)
	}
	mapAt(got, path) // an emptied map may read as null
	return reflect.DeepEqual(want, got)
}

// empty puts back the value that a map replaced.
func (d *Doc) empty(at place, was string) []splice {
	t := d.text
	from := t.afterColon(at.Key)
	if !isFlow(at.Value) {
		var keys []string
		for _, e := range Entries(at.Value) {
			keys = append(keys, e.Key.Value)
		}
		return append([]splice{insert(from, was)}, d.dropKeys(at.Value, keys)...)
	}
	if was == "" && isFlow(at.parent) {
		was = " {}"
	}
	return []splice{{from, t.end(at.Value), was}}
}

// dropKeys removes entries from m.
func (d *Doc) dropKeys(m *yaml.Node, keys []string) []splice {
	t := d.text
	var out []splice
	var kept *yaml.Node // the value of the last entry that stays
	for i := 0; i < len(m.Content); i += 2 {
		key, value := m.Content[i], m.Content[i+1]
		last := i+2 == len(m.Content)
		switch {
		case !slices.Contains(keys, key.Value):
			kept = value
		case !isFlow(m) && t.startsLine(key):
			out = append(out, t.dropLines(key.Line, t.lastLine(key)))
		case !last:
			out = append(out, splice{t.offset(key), t.offset(m.Content[i+2]), ""})
		case kept != nil && isFlow(m):
			// A formatter moved ours to the end, where the comma before it must go too.
			out = append(out, splice{t.end(kept), t.end(value), ""})
		}
	}
	return out
}
