package yamledit

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Nearly every edit only puts new lines between the entries of a block map. Such edits need no second
// parse of the file: without anchors, nothing but that map can change.

// insertAll makes the edits in one pass, if all are of that sort.
func (d *Doc) insertAll(edits []Edit) (data []byte, undos []Undo, ok bool) {
	if d.anchored {
		return nil, nil, false
	}
	var all []splice
	touched := map[*yaml.Node]bool{}
	taken := map[int]bool{}
	for _, e := range edits {
		at := d.locate(e.Path)
		m := at.Value
		missing := e.Path[at.found:]
		onlyAdds := e.ItemKey == "" && len(e.Quote)+len(e.Replace) == 0 && len(e.Add) > 0
		if !onlyAdds || at.Merged || !isPlainBlockMap(m) || touched[m] {
			return nil, nil, false
		}
		splices := d.addItems(m, nest(missing, e.Add))
		if slices.ContainsFunc(splices, func(s splice) bool { return taken[s.from] }) ||
			!d.confirmInsert(m, missing, e.Add, splices) {
			return nil, nil, false
		}
		for _, s := range splices {
			taken[s.from] = true
		}
		touched[m] = true
		all = append(all, splices...)
		undos = append(undos, Undo{Added: maps.Clone(e.Add), Created: len(missing)})
	}
	return slices.Concat(d.head, d.text.apply(all), d.tail), undos, true
}

// isPlainBlockMap rules out a tag and "?" keys, with which a key's column is not the map's indentation.
func isPlainBlockMap(m *yaml.Node) bool {
	if !isBlockMap(m) || m.Line != m.Content[0].Line {
		return false
	}
	for pair := range slices.Chunk(m.Content, 2) {
		if pair[0].Column != m.Column {
			return false
		}
	}
	return true
}

// confirmInsert parses m from its start to the last new line. That must give the entries that were
// there, whole, and the new ones.
func (d *Doc) confirmInsert(m *yaml.Node, missing []string, add map[string]string, splices []splice) bool {
	first := m.Content[0]
	start := d.text.offset(first)
	end := 0
	local := []splice{insert(0, strings.Repeat(" ", first.Column-1))}
	for _, s := range splices {
		at := max(s.from, start)
		if s.from < start { // new lines above the first key bring their own indentation
			local = slices.Insert(local, len(local)-1, insert(0, s.with))
		} else {
			local = append(local, insert(at-start, s.with))
		}
		end = max(end, at)
	}
	window, err := parse(d.name, nil, text{data: d.text.data[start:end]}.apply(local), nil)
	if err != nil || window.NextLine > 0 {
		return false
	}
	before := *m
	for i := 0; i < len(m.Content); i += 2 {
		if d.text.offset(m.Content[i]) >= end {
			before.Content = m.Content[:i]
			break
		}
	}
	want := plain(&before)
	labels := mapAt(want, missing)
	for k, v := range add {
		labels[k] = v
	}
	return reflect.DeepEqual(want, plain(window.Root))
}
