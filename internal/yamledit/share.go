package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A map behind an anchor is often a selector too. To add to it in one place only, the value V
// becomes {<<: V}, and the entries go into that new map.

func (d *Doc) isShared(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || d.aliased[n] }

func (d *Doc) unshare(at place) []splice {
	t := d.text
	if isFlow(at.parent) {
		return []splice{insert(t.offset(at.Value), "{<<: "), insert(t.end(at.Value), "}")}
	}
	step := d.styleIn(at.parent).step
	out := []splice{insert(t.afterColon(at.Key), t.eol(at.Key.Line)+strings.Repeat(" ", at.Key.Column-1)+step+"<<:")}
	for n, last := at.Key.Line+1, t.lastLine(at.Key); n <= last; n++ {
		if t.line(n) != "" {
			out = append(out, insert(t.lineStart(n), step))
		}
	}
	return out
}

func (d *Doc) reshareAll(edits []Past) (out []splice) {
	seen := map[*yaml.Node]bool{}
	for _, e := range edits {
		if at := d.locate(e.Path); e.Unshared && at.found == len(e.Path) && !at.Merged && !seen[at.Value] {
			out = append(out, d.reshare(at)...)
			seen[at.Value] = true
		}
	}
	return out
}

// reshare turns {<<: V} back into V, if nothing else is in the map.
func (d *Doc) reshare(at place) []splice {
	t := d.text
	m := at.Value
	if m.Kind != yaml.MappingNode || len(m.Content) != 2 || !isMergeKey(m.Content[0]) || !IsMap(m.Content[1]) {
		return nil
	}
	merge := m.Content[0]
	inner := m.Content[1]
	if isFlow(m) {
		return []splice{{t.offset(m), t.offset(inner), ""}, {t.end(inner), t.end(m), ""}}
	}
	step := merge.Column - at.Key.Column
	out := []splice{{t.afterColon(at.Key), t.afterColon(merge), ""}}
	for n, last := merge.Line+1, t.lastLine(merge); n <= last; n++ {
		out = append(out, splice{t.lineStart(n), t.lineStart(n) + min(step, indentOf(t.line(n))), ""})
	}
	return out
}
