package yamledit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Past is an earlier edit, and the path at which its map is now.
type Past struct {
	Path []string
	Undo
}

// undoing is what the text still holds of the edits that Without took out of the tree.
type undoing struct {
	// path is that of one change, for messages.
	path  []string
	edits []Past
	// from is the document that still has the edits.
	from         *Doc
	removals     []*removal
	byMap        map[*yaml.Node]*removal
	replacements []splice
	// emptied puts back the recorded text of empty lists.
	emptied []splice
}

// removal takes keys out of one map. Its place holds the map as it is in the text.
type removal struct {
	place
	path []string
	keys []string
	was  string
}

// Without returns the document as it was before the edits, without parsing anything: its nodes keep the
// lines that they have in the file. The file may have been edited, reformatted or generated anew since. An
// entry that is gone or has another value is no longer ours, and stays as it is.
func (d *Doc) Without(edits []Past) *Doc {
	if len(edits) == 0 {
		return d
	}
	view := d.view(edits[0].Path)
	view.undoing.edits = edits
	view.undoing.from = d
	// Two edits of one map may disagree on whether a key was there. Then it was: its value must come back.
	replaced := map[string]map[string]string{}
	for _, e := range edits {
		if replaced[dotted(e.Path)] == nil {
			replaced[dotted(e.Path)] = map[string]string{}
		}
		maps.Copy(replaced[dotted(e.Path)], e.Replaced)
	}
	for _, e := range edits {
		e.Replaced = replaced[dotted(e.Path)]
		view.remove(e.Path, e.Undo)
		view.unquote(e.Path, e.Quoted)
	}
	for _, e := range edits { // last, since a removal needs the nodes as the text has them
		view.putBack(e.Path, e.Undo)
	}
	_ = view.measure() // the tree has not grown
	return view
}

// view returns a copy whose tree may be changed ahead of its text.
func (d *Doc) view(path []string) *Doc {
	view := *d
	u := *cmp.Or(d.undoing, &undoing{path: path})
	u.byMap = map[*yaml.Node]*removal{}
	u.removals = slices.Clip(u.removals)
	u.replacements = slices.Clip(u.replacements)
	u.emptied = slices.Clip(u.emptied)
	view.Root = clone(d.Root, map[*yaml.Node]*yaml.Node{})
	view.undoing = &u
	return &view
}

func clone(n *yaml.Node, anchors map[*yaml.Node]*yaml.Node) *yaml.Node {
	out := *n
	out.Alias = anchors[n.Alias]
	out.Content = slices.Clone(n.Content)
	if n.Anchor != "" {
		anchors[n] = &out
	}
	for i, child := range n.Content {
		out.Content[i] = clone(child, anchors)
	}
	return &out
}

// remove deletes the added entries, and the maps that were made to hold them.
func (d *Doc) remove(path []string, u Undo) {
	at := d.locate(path)
	if at.found < len(path) || at.Merged || at.Value.Kind == yaml.AliasNode {
		return
	}
	if at.Value.Kind == yaml.SequenceNode {
		d.removeItems(path, at, u)
		return
	}
	// Once a formatter has written the merge out, the map is all that has the inherited entries.
	stillMerges := at.parent != nil && slices.ContainsFunc(at.parent.Content, isMergeKey)
	var keys []string
	for _, e := range Entries(at.Value) {
		if !stillMerges && slices.Contains(u.Inherited, e.Key.Value) {
			continue
		}
		if _, wasThere := u.Replaced[e.Key.Value]; wasThere {
			continue
		}
		if v, ok := u.Added[e.Key.Value]; ok && !e.Merged && Text(e.Value) == v {
			keys = append(keys, e.Key.Value)
		}
	}
	if len(keys) == 0 {
		return
	}
	for created := u.Created; created > 0 && at.holdsOnly(keys); created-- {
		keys = []string{at.Key.Value}
		path = path[:len(path)-1]
		at = d.locate(path)
	}
	d.removeKeys(path, keys, u.Was)
}

// removeKeys deletes entries of the map at path. was is what the map replaced.
func (d *Doc) removeKeys(path, keys []string, was string) {
	at := d.locate(path)
	m := Resolve(at.Value)
	r := d.undoing.byMap[m]
	if r == nil {
		r = &removal{place: at, path: path}
		r.Value = new(*m)
		d.undoing.byMap[m] = r
		d.undoing.removals = append(d.undoing.removals, r)
	}
	r.keys = append(r.keys, keys...)
	r.was = cmp.Or(was, r.was)
	m.Content = nil
	for pair := range slices.Chunk(r.Value.Content, 2) {
		if !slices.Contains(r.keys, pair[0].Value) {
			m.Content = append(m.Content, pair...)
		}
	}
}

// holdsOnly reports whether the place is the value of a key, and a map of just these keys.
func (at place) holdsOnly(keys []string) bool {
	return at.Key != nil && 2*len(keys) == len(at.Value.Content)
}

var bareToken = regexp.MustCompile(`^[\w.+~-]+$`)

func (d *Doc) unquote(path, keys []string) {
	for _, v := range d.scalars(path, keys) {
		breaksJSON := !json.Valid([]byte(v.Value)) && json.Valid(d.text.data)
		if isQuoted(v) && bareToken.MatchString(v.Value) && !breaksJSON {
			d.undoing.replacements = append(d.undoing.replacements, d.text.replaceScalar(v, v.Value))
			v.Style = 0
			v.Tag = ""
		}
	}
}

// Restore takes out of the text what Without took out of the tree, all edits at once, and confirms the result.
func (d *Doc) Restore() (*Doc, error) {
	if d.undoing == nil {
		return d, nil
	}
	// The recorded text of an empty value gives the original bytes. It may not fit a file that was reformatted since.
	out, err := d.restoreWith(d.withOwnLineEnds)
	if err != nil {
		out, err = d.restoreWith(plainEmpty)
	}
	if err != nil {
		return nil, cmp.Or(d.undoing.blame(), err)
	}
	return out, nil
}

// blame returns the error of the first edit that cannot be taken out by itself, if there are several edits.
func (u *undoing) blame() error {
	if len(u.edits) < 2 {
		return nil
	}
	for _, e := range u.edits {
		if _, err := u.from.Revert(e.Path, e.Undo); err != nil {
			return err
		}
	}
	return nil
}

// withOwnLineEnds gives a text the file's line ends, unless those are mixed.
func (d *Doc) withOwnLineEnds(was string) string {
	switch bytes.Count(d.text.data, []byte("\r\n")) {
	case 0:
		return strings.ReplaceAll(was, "\r\n", "\n")
	case bytes.Count(d.text.data, []byte("\n")):
		return strings.ReplaceAll(strings.ReplaceAll(was, "\r\n", "\n"), "\n", "\r\n")
	}
	return was
}

// plainEmpty spells an empty value so that it fits anywhere in YAML and JSON.
func plainEmpty(was string) string {
	switch {
	case strings.Contains(was, "["):
		return " []"
	case strings.Contains(was, "{"):
		return " {}"
	}
	return " null"
}

// restoreWith is Restore with one way to spell the empty values that come back.
func (d *Doc) restoreWith(spell func(was string) string) (*Doc, error) {
	u := d.undoing
	path := u.path
	splices := slices.Clone(u.replacements)
	emptied := slices.Clone(u.emptied)
	for _, r := range u.removals {
		if r.holdsOnly(r.keys) {
			emptied = append(emptied, d.empty(r))
		}
		if !r.holdsOnly(r.keys) || !isFlow(r.Value) {
			splices = append(splices, d.dropKeys(r.Value, r.keys)...)
		}
	}
	for _, s := range emptied {
		s.with = spell(s.with)
		splices = slices.Insert(splices, 0, s)
	}
	view := *d
	view.undoing = nil
	out, err := view.splice(path, d.text.keepLastLineOpen(splices))
	if err == nil {
		out, err = out.splice(path, out.reshareAll(u.edits))
	}
	if err != nil {
		return nil, err
	}
	want := plain(d.Root)
	got := plain(out.Root)
	for _, r := range u.removals { // an emptied map may read as null
		mapAt(want, r.path)
		mapAt(got, r.path)
	}
	breaksJSON := json.Valid(d.text.data) && !json.Valid(out.text.data)
	if breaksJSON || !reflect.DeepEqual(want, got) {
		return nil, d.cannotEdit(path)
	}
	return out, nil
}

// Revert takes one edit out.
func (d *Doc) Revert(path []string, u Undo) (*Doc, error) {
	return d.Without([]Past{{path, u}}).Restore()
}

// empty puts back the value that a map replaced.
func (d *Doc) empty(r *removal) splice {
	from := d.text.afterColon(r.Key)
	if !isFlow(r.Value) {
		return insert(from, r.was)
	}
	if r.was == "" && isFlow(r.parent) {
		return splice{from, d.text.end(r.Value), " {}"}
	}
	return splice{from, d.text.end(r.Value), r.was}
}

// dropKeys removes entries from m.
func (d *Doc) dropKeys(m *yaml.Node, keys []string) []splice {
	t := d.text
	var out []splice
	var kept *yaml.Node // the value of the last entry that stays
	for i := 0; i < len(m.Content); i += 2 {
		key := m.Content[i]
		value := m.Content[i+1]
		last := i+2 == len(m.Content)
		switch {
		case !slices.Contains(keys, key.Value):
			kept = value
		case !isFlow(m) && t.startsLine(key):
			out = append(out, t.dropLines(key.Line, t.lastLineOf(key, value)))
		case !last:
			out = append(out, splice{t.offset(key), t.offset(m.Content[i+2]), ""})
		case kept != nil && isFlow(m):
			// A formatter moved ours to the end, where the comma before it must go too.
			out = append(out, splice{t.end(kept), t.end(value), ""})
		}
	}
	return out
}
