package yamledit

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// replaceValues writes the new values of the keys that the map has already, and records the old text.
func (d *Doc) replaceValues(e Edit, undo *Undo) (splices []splice, _ error) {
	if len(e.Replace) == 0 {
		return nil, nil
	}
	at := d.locate(e.Path)
	undo.Replaced = map[string]string{}
	for _, entry := range Entries(at.Value) {
		key := entry.Key.Value
		value := entry.Value
		if !slices.Contains(e.Replace, key) {
			continue
		}
		pos := d.Pos(d.asRead().locate(append(slices.Clip(e.Path), key)).Value)
		if at.Merged || entry.Merged || d.isShared(at.Value) || d.isShared(value) {
			return nil, finding.Errorf(pos, "write this block out in full, without the anchor or alias",
				"the value of %s is shared through a YAML anchor, so overwriting it would show elsewhere", key)
		}
		old := d.text.spanOf(at.Value, entry)
		was := string(d.text.data[old.from:old.to])
		if scalarIn(was) == nil {
			return nil, finding.Errorf(pos, "write it in quotes on one line, or delete it",
				"the value of %s cannot be overwritten so that revert restores it", key)
		}
		undo.Replaced[key] = was
		old.with = d.styleIn(at.Value).scalar(e.Add[key])
		splices = append(splices, old)
	}
	return splices, nil
}

// additions returns the entries of Add that the map lacks.
func (e Edit) additions() map[string]string {
	out := maps.Clone(e.Add)
	for _, key := range e.Replace {
		delete(out, key)
	}
	return out
}

// spanOf returns where the text of a scalar in the map m is.
func (t text) spanOf(m *yaml.Node, e Entry) splice {
	from := t.offset(e.Value)
	isBlock := e.Value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	isWrapped := !isQuoted(e.Value) && !isFlow(m) && t.lastLine(e.Key) > e.Value.Line
	if isBlock || isWrapped {
		return splice{from: from, to: t.lineEnd(t.lastLineOf(e.Key, e.Value))}
	}
	return splice{from: from, to: t.end(e.Value)}
}

// scalarIn returns the scalar that one line of text spells, or nil.
func scalarIn(text string) *yaml.Node {
	var doc yaml.Node
	if strings.ContainsAny(text, "\r\n") || yaml.Unmarshal([]byte("- "+text), &doc) != nil {
		return nil
	}
	n := doc.Content[0].Content[0]
	if n.Kind != yaml.ScalarNode || text == "" {
		return nil
	}
	return n
}

// Originals returns the values that an edit replaced.
func (u Undo) Originals() map[string]string {
	out := map[string]string{}
	for key, text := range u.Replaced {
		out[key] = Text(scalarIn(text))
	}
	return out
}

// putBack restores the values that were replaced, where the new ones are still there.
func (d *Doc) putBack(path []string, u Undo) {
	m := Get(d.Root, path...)
	if len(u.Replaced) == 0 || m == nil || m.Kind != yaml.MappingNode {
		return
	}
	for i := 0; i < len(m.Content); i += 2 {
		now := Entry{Key: m.Content[i], Value: m.Content[i+1]}
		was := u.Replaced[now.Key.Value]
		old := scalarIn(was)
		added, isOurs := u.Added[now.Key.Value]
		if old == nil || !isOurs || now.Value.Kind != yaml.ScalarNode || now.Value.Value != added {
			continue
		}
		span := d.text.spanOf(m, now)
		span.with = was
		if !d.fits(m, was) {
			span.with = quote(old.Value)
			old = scalarIn(span.with)
		}
		old.Line = now.Value.Line
		old.Column = now.Value.Column
		m.Content[i+1] = old
		d.undoing.replacements = append(d.undoing.replacements, span)
	}
}

// fits reports whether a scalar's text can stand in a map, which may have become JSON or flow style since.
func (d *Doc) fits(m *yaml.Node, text string) bool {
	if !isFlow(m) || json.Valid([]byte(text)) {
		return true
	}
	return !json.Valid(d.text.data) && (isQuoted(scalarIn(text)) || !strings.ContainsAny(text, ",[]{}"))
}
