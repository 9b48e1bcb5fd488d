package yamledit

import (
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// confirm checks that out means what d meant, plus the edits and nothing else.
func (d *Doc) confirm(out *Doc, edits []Edit) error {
	want := plain(d.Root)
	for _, e := range edits {
		if list := out.locate(e.Path); e.ItemKey != "" {
			if !gainedOnly(Get(d.Root, e.Path...), list.Value, e) {
				return d.cannotEdit(e.Path)
			}
			mapAt(want, e.Path[:len(e.Path)-1])[list.Key.Value] = plain(list.Value)
			continue
		}
		m := mapAt(want, e.Path)
		typed := Strings(Get(d.Root, e.Path...))
		if m == nil {
			return d.cannotEdit(e.Path)
		}
		for k, v := range e.Add {
			m[k] = v
		}
		for _, k := range e.Quote {
			m[k] = typed[k]
		}
	}
	if reflect.DeepEqual(want, plain(out.Root)) {
		return nil
	}
	for _, e := range edits {
		if d.sharedOn(e.Path) != nil {
			return d.cannotEdit(e.Path)
		}
	}
	return d.cannotEdit(edits[0].Path)
}

// mapAt returns the map at path in a plain tree, and creates it if it is missing or null.
func mapAt(tree any, path []string) map[string]any {
	for _, step := range path {
		switch n := tree.(type) {
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(n) {
				return nil
			}
			tree = n[i]
		case map[string]any:
			if _, exact := n[step]; !exact {
				for k := range n {
					if strings.EqualFold(k, step) {
						step = k
					}
				}
			}
			if n[step] == nil {
				n[step] = map[string]any{}
			}
			tree = n[step]
		default:
			return nil
		}
	}
	m, _ := tree.(map[string]any)
	return m
}

// sharedOn returns an anchor or alias above the map at path, or nil.
func (d *Doc) sharedOn(path []string) *yaml.Node {
	for i := range path {
		if at := d.locate(path[:i]); at.Merged || d.isShared(at.Value) {
			return at.Value
		}
	}
	return nil
}

func (d *Doc) cannotEdit(path []string) error {
	d = d.asRead()
	if n := d.sharedOn(path); n != nil {
		return finding.Errorf(d.Pos(n), "write this block out in full, without the anchor or alias",
			"%s is inside a block that is shared through a YAML anchor, so a change to it would show elsewhere", dotted(path))
	}
	return finding.Errorf(d.Pos(d.locate(path).Value), "write it as plain key: value lines",
		"%s cannot be edited without changing something else", dotted(path))
}

// dotted spells a path for people.
func dotted(path []string) string {
	var b strings.Builder
	for _, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			b.WriteString("[" + step + "]")
		} else {
			b.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// SameMeaning reports whether OLM decodes two files to the same value.
func SameMeaning(a, b []byte) bool {
	first, errA := Parse("", a)
	second, errB := Parse("", b)
	return errA == nil && errB == nil && reflect.DeepEqual(plain(first.Root), plain(second.Root))
}
