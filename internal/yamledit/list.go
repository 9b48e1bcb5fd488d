package yamledit

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// A list whose items are maps of one key, such as [{name: a}, {name: b}], is edited as the set of their values.

// Names returns the names in a list of named items, as a map with empty values.
func Names(list *yaml.Node, itemKey string) map[string]string {
	out := map[string]string{}
	for _, item := range Items(list) {
		out[Text(Get(item, itemKey))] = ""
	}
	return out
}

// addToList makes an edit with an ItemKey. The map that holds the list must exist.
func (d *Doc) addToList(e Edit, undo *Undo) (splices []splice, _ error) {
	at := d.locate(e.Path)
	list := item{key: e.Path[len(e.Path)-1]}
	for _, name := range slices.Sorted(maps.Keys(e.Add)) {
		list.list = append(list.list, item{key: e.ItemKey, value: name})
	}
	switch value := Resolve(at.Value); {
	case at.found < len(e.Path):
		undo.Created = 1
		splices = d.addItems(value, []item{list})
	case at.Merged || d.isShared(at.Value):
		return nil, finding.Errorf(d.Pos(d.asRead().locate(e.Path).Key),
			"write the list out in full, without the anchor or alias",
			"%s is shared through a YAML anchor, so a change to it would show elsewhere", dotted(e.Path))
	case !IsNull(value) && value.Kind != yaml.SequenceNode:
		return nil, finding.Errorf(d.Pos(d.asRead().locate(e.Path).Key), `start each entry with "- "`,
			"%s is not a list", dotted(e.Path))
	case len(value.Content) == 0:
		undo.Was, splices = d.fill(at, list)
	default:
		splices = []splice{d.extend(at, list.list)}
	}
	return splices, nil
}

// extend adds items to a list that has some: in flow style at its start, so that no existing line needs a comma.
func (d *Doc) extend(at place, items []item) splice {
	s := d.styleIn(at.parent)
	first := at.Value.Content[0]
	s.flow = isFlow(at.Value)
	if !s.flow {
		return d.text.linesAfter(d.text.lastLine(at.Key), s.listLines(items, strings.Repeat(" ", at.Value.Column-1)))
	}
	if !d.text.startsLine(first) {
		return insert(d.text.offset(first), s.inlineItems(items)+", ")
	}
	lines := s.listLines(items, d.text.lead(first))
	lines[len(lines)-1] += ","
	return d.text.linesBefore(first.Line, lines)
}

// isAdded reports whether an item is one of names, and holds nothing else.
func isAdded(item *yaml.Node, names map[string]string) bool {
	if item.Kind != yaml.MappingNode || len(item.Content) != 2 {
		return false
	}
	_, added := names[Text(item.Content[1])]
	return added
}

// gainedOnly reports whether a list is what it was, and has the added items too.
func gainedOnly(before, after *yaml.Node, e Edit) bool {
	rest := slices.DeleteFunc(slices.Clone(Items(after)), func(n *yaml.Node) bool {
		return isAdded(n, e.Add) && IsText(Get(n, e.ItemKey))
	})
	return len(Items(after)) == len(rest)+len(e.Add) &&
		slices.EqualFunc(Items(before), rest, func(a, b *yaml.Node) bool { return reflect.DeepEqual(plain(a), plain(b)) })
}

// removeItems is remove for a list.
func (d *Doc) removeItems(path []string, at place, u Undo) {
	t := d.text
	list := at.Value
	undoing := d.undoing
	kept := slices.DeleteFunc(slices.Clone(list.Content), func(n *yaml.Node) bool { return isAdded(n, u.Added) })
	from := t.afterColon(at.Key)
	switch {
	case len(kept) == len(list.Content):
		return
	case len(kept) == 0 && u.Created > 0:
		d.removeKeys(path[:len(path)-1], []string{at.Key.Value}, "")
		return
	case len(kept) == 0 && isFlow(list):
		undoing.emptied = append(undoing.emptied, splice{from, t.end(list), u.Was})
	case len(kept) == 0:
		undoing.emptied = append(undoing.emptied, insert(from, u.Was))
		undoing.replacements = append(undoing.replacements, t.dropLines(list.Line, t.lastLine(at.Key)))
	default:
		undoing.replacements = append(undoing.replacements, t.dropItems(list, kept)...)
	}
	list.Content = kept
	if len(kept) == 0 && !strings.Contains(u.Was, "[") {
		list.Kind = yaml.ScalarNode
		list.Tag = "!!null"
		list.Style = 0
	}
}

// dropItems removes from a list all but the kept items, of which there is at least one.
func (t text) dropItems(list *yaml.Node, kept []*yaml.Node) (out []splice) {
	lastKept := slices.Index(list.Content, kept[len(kept)-1])
	for i, item := range list.Content {
		if slices.Contains(kept, item) {
			continue
		}
		if isFlow(list) && i < lastKept {
			out = append(out, splice{t.offset(item), t.offset(list.Content[i+1]), ""})
		} else {
			from, to := t.item(list, item)
			out = append(out, splice{from, to, ""})
		}
	}
	return out
}
