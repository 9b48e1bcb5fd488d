package yamledit

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Edit is a change to one string map, or to one list of names.
type Edit struct {
	// Path leads to the map by field names and list indexes. Missing maps on the way are created.
	Path []string
	// Add holds the new entries. Replace lists those of its keys that the map has with another value.
	Add     map[string]string
	Replace []string
	// Quote lists keys whose unquoted values are to become strings.
	Quote []string
	// ItemKey is set if Path leads to a list. Each key of Add then becomes an item {ItemKey: key}.
	ItemKey string
}

// Undo is what Without needs to know of an edit.
type Undo struct {
	Added  map[string]string
	Quoted []string
	// Created counts the keys at the end of the path that did not exist.
	Created int
	// Was is the text of an empty value that gave way to a map, such as " {}" or " null".
	Was string
	// Unshared says that the map was an anchor or alias, and now merges it.
	Unshared bool
	// Inherited lists the keys of Added that only repeat what a merge gave the map's parent.
	Inherited []string
	// Replaced holds the text that stood in the file for each key of Added that had a value.
	Replaced map[string]string
}

// Apply makes the edits, given in document order, and confirms that nothing else changed.
// It returns the whole file.
func (d *Doc) Apply(edits []Edit) ([]byte, []Undo, error) {
	d, err := d.Restore()
	if err != nil {
		return nil, nil, err
	}
	if len(edits) == 0 {
		return d.Bytes(), nil, nil
	}
	if data, undos, ok := d.insertAll(edits); ok {
		return data, undos, nil
	}
	if data, undos, err := d.applyInRounds(edits, len(edits)); err == nil {
		return data, undos, nil
	}
	return d.applyInRounds(edits, 1) // anchors within anchors need that, and an error is then of the right edit
}

// editSteps make one edit, in this order. The document is parsed again after each that changes it.
var editSteps = []func(*Doc, Edit, *Undo) ([]splice, error){
	(*Doc).replaceValues, (*Doc).quoteValues, (*Doc).unshareMap, (*Doc).addEntries,
}

// applyInRounds can make any edit. A round makes up to most edits that do not touch, and parses the whole document.
func (d *Doc) applyInRounds(edits []Edit, most int) ([]byte, []Undo, error) {
	undos := make([]Undo, len(edits))
	out := d
	var left []int
	// Last first: what inherits from an anchor gets its own map before the anchor changes.
	for i := range slices.Backward(edits) {
		left = append(left, i)
	}
	for len(left) > 0 {
		var round, later []int
		touched := map[*yaml.Node]bool{}
		for _, i := range left {
			if at := out.locate(edits[i].Path).Value; len(round) < most && !touched[at] {
				round = append(round, i)
				touched[at] = true
			} else {
				later = append(later, i)
			}
		}
		for _, step := range editSteps {
			var all []splice
			for _, i := range round {
				splices, err := step(out, edits[i], &undos[i])
				if err != nil {
					return nil, nil, err
				}
				all = append(all, splices...)
			}
			var err error
			out, err = out.splice(edits[round[0]].Path, all)
			if err != nil {
				return nil, nil, err
			}
		}
		left = later
	}
	return out.Bytes(), undos, d.confirm(out, edits)
}

func (d *Doc) quoteValues(e Edit, undo *Undo) (quotes []splice, _ error) {
	undo.Added = maps.Clone(e.Add)
	undo.Quoted = e.Quote
	for _, v := range d.scalars(e.Path, e.Quote) {
		quotes = append(quotes, d.text.replaceScalar(v, quote(v.Value)))
	}
	return quotes, nil
}

func (d *Doc) unshareMap(e Edit, undo *Undo) ([]splice, error) {
	at := d.locate(e.Path)
	isOwnMap := at.found == len(e.Path) && !at.Merged && IsMap(at.Value)
	undo.Unshared = len(e.Add) > 0 && isOwnMap && d.isShared(at.Value)
	if !undo.Unshared {
		return nil, nil
	}
	return d.unshare(at), nil
}

func (d *Doc) addEntries(e Edit, undo *Undo) (splices []splice, _ error) {
	e.Add = e.additions()
	if len(e.Add) == 0 {
		return nil, nil
	}
	if e.ItemKey != "" {
		return d.addToList(e, undo)
	}
	at := d.locate(e.Path)
	missing := e.Path[at.found:]
	undo.Created = len(missing)
	switch value := Resolve(at.Value); {
	case !IsNull(value) && !IsMap(value):
		pos := d.Pos(d.asRead().locate(e.Path).Value)
		return nil, finding.Errorf(pos, "write it as key: value pairs", "%s is not a map", dotted(e.Path[:at.found]))
	case at.Merged && len(missing) == 0:
		// An own key replaces a merged one whole, so it repeats what was inherited.
		maps.Copy(undo.Added, Strings(value))
		undo.Inherited = slices.Sorted(maps.Keys(Strings(value)))
		undo.Created = 1
		return d.addItems(at.parent, nest(e.Path[at.found-1:], undo.Added)), nil
	case len(value.Content) == 0 && at.Key != nil:
		undo.Was, splices = d.fill(at, item{children: nest(missing, e.Add)})
		return splices, nil
	default:
		return d.addItems(value, nest(missing, e.Add)), nil
	}
}

// place is how far a path leads.
type place struct {
	Entry
	parent *yaml.Node
	found  int // steps that exist
}

func (d *Doc) locate(path []string) place {
	at := place{Entry: Entry{Value: d.Root}}
	for _, step := range path {
		next := Entry{Value: Get(at.Value, step)}
		if next.Value == nil {
			break
		}
		if IsMap(at.Value) {
			next, _ = field(at.Value, step)
		}
		at = place{Entry: next, parent: Resolve(at.Value), found: at.found + 1}
	}
	return at
}

func (d *Doc) splice(path []string, splices []splice) (*Doc, error) {
	if len(splices) == 0 {
		return d, nil
	}
	out, err := parse(d.name, d.head, d.text.apply(splices), d.tail)
	if err != nil || out.Root == nil {
		return nil, d.cannotEdit(path)
	}
	out.NextLine = d.NextLine
	out.read = d.asRead()
	return out, nil
}

// Unquoted returns the keys of a map whose values OLM would read as numbers or booleans.
func (d *Doc) Unquoted(path []string) (keys []string) {
	for _, e := range Entries(Get(d.Root, path...)) {
		if !IsText(e.Value) && Text(e.Value) != "" {
			keys = append(keys, e.Key.Value)
		}
	}
	return keys
}

// scalars returns the values of the given keys of a map.
func (d *Doc) scalars(path, keys []string) (out []*yaml.Node) {
	for _, e := range Entries(Get(d.Root, path...)) {
		if v := Resolve(e.Value); slices.Contains(keys, e.Key.Value) && v.Kind == yaml.ScalarNode {
			out = append(out, v)
		}
	}
	return out
}

// styleIn returns the style for entries added to m.
func (d *Doc) styleIn(m *yaml.Node) style {
	s := style{step: "  ", flow: isFlow(m)}
	s.json = s.flow && len(m.Content) > 0 && m.Content[0].Style == yaml.DoubleQuotedStyle
	for _, e := range Entries(d.Root) {
		if inner := e.Value.Content; IsMap(e.Value) && len(inner) > 0 && d.text.startsLine(inner[0]) {
			if step, ok := strings.CutPrefix(d.text.lead(inner[0]), d.text.lead(e.Key)); ok && step != "" {
				s.step = step
				break
			}
		}
	}
	return s
}

// fill puts the content of an item in place of an empty value, and returns the text that it replaced.
func (d *Doc) fill(at place, it item) (string, []splice) {
	s := d.styleIn(at.parent)
	from := d.text.afterColon(at.Key)
	to := from
	if at.Value.Kind != yaml.ScalarNode || at.Value.Value != "" {
		to = max(from, d.text.end(at.Value))
	}
	was := string(d.text.data[from:to])
	if s.flow {
		return was, []splice{{from, to, " " + s.inlineValue(it)}}
	}
	indent := strings.Repeat(" ", at.Key.Column-1)
	last := at.Key.Line + strings.Count(was, "\n")
	return was, []splice{{from, to, ""}, d.text.linesAfter(last, s.content(it, indent))}
}

// addItems inserts items into a map that has entries, in key order as far as the map has one.
func (d *Doc) addItems(m *yaml.Node, items []item) []splice {
	if len(m.Content) == 0 {
		return nil // confirm reports it
	}
	s := d.styleIn(m)
	var out []splice
	for _, it := range items {
		if s.flow {
			out = append(out, d.addToFlow(m, it, s))
		} else {
			out = append(out, d.addToBlock(m, it, s))
		}
	}
	return out
}

// successor returns the key that a new key should precede, or nil. It is never before a merge, which
// would override it.
func successor(m *yaml.Node, key string, usable func(*yaml.Node) bool) *yaml.Node {
	var next *yaml.Node
	for pair := range slices.Chunk(m.Content, 2) {
		switch k := pair[0]; {
		case isMergeKey(k):
			next = nil
		case next == nil && k.Value > key && usable(k):
			next = k
		}
	}
	return next
}

func (d *Doc) addToBlock(m *yaml.Node, it item, s style) splice {
	lastKey := m.Content[len(m.Content)-2]
	lastValue := m.Content[len(m.Content)-1]
	lines := s.lines(it, strings.Repeat(" ", lastKey.Column-1))
	next := successor(m, it.key, d.text.startsLine)
	if next == nil && endsInBlockScalar(lastValue) && d.text.startsLine(lastKey) {
		next = lastKey // blank lines and "#" lines may belong to such a value
	}
	if next != nil {
		return d.text.linesBefore(d.text.firstLine(next), lines)
	}
	return d.text.linesAfter(d.text.lastLine(lastKey), lines)
}

func endsInBlockScalar(n *yaml.Node) bool {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

// addToFlow always inserts before a key, so that no existing line needs a comma.
func (d *Doc) addToFlow(m *yaml.Node, it item, s style) splice {
	next := successor(m, it.key, func(*yaml.Node) bool { return true })
	if next == nil {
		next = m.Content[len(m.Content)-2]
	}
	if !d.text.startsLine(next) {
		return insert(d.text.offset(next), s.inline(it)+", ")
	}
	lines := s.lines(it, d.text.lead(next))
	lines[len(lines)-1] += ","
	return d.text.linesBefore(next.Line, lines)
}
