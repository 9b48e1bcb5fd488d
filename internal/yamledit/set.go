package yamledit

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is a new text for the string at a path.
type Value struct {
	Path []string
	Text string
}

// Image names and base64 may go without quotes. The few that would not read as strings fail the check in Set.
var unquoted = regexp.MustCompile(`^\w[\w./:@+=-]*$`)

// Set replaces strings that stand on one line, and confirms that nothing else changed.
func (d *Doc) Set(values []Value) (*Doc, error) {
	if len(values) == 0 {
		return d, nil
	}
	want := plain(d.Root)
	var splices []splice
	for _, v := range values {
		n := Get(d.Root, v.Path...)
		if n == nil || !IsText(n) {
			return nil, d.cannotEdit(v.Path)
		}
		mapAt(want, v.Path[:len(v.Path)-1])[d.locate(v.Path).Key.Value] = v.Text
		with := quote(v.Text)
		if n.Style == 0 && unquoted.MatchString(v.Text) {
			with = v.Text
		}
		if Text(n) != v.Text {
			splices = append(splices, d.text.replaceScalar(n, with))
		}
	}
	return d.spliceTo(want, values[0].Path, splices)
}

func (d *Doc) spliceTo(want any, path []string, splices []splice) (*Doc, error) {
	out, err := d.splice(path, splices)
	if err == nil && !reflect.DeepEqual(want, plain(out.Root)) {
		return nil, d.cannotEdit(path)
	}
	return out, err
}

// Repeat puts n copies of a list's item in its place. The list must be the value of a key, and keep an item.
func (d *Doc) Repeat(path []string, n int) (*Doc, error) {
	listPath := path[:len(path)-1]
	list := Resolve(Get(d.Root, listPath...))
	item := Get(d.Root, path...)
	i, _ := strconv.Atoi(path[len(path)-1]) // it led to an item

	want := plain(d.Root)
	items, _ := plain(list).([]any)
	mapAt(want, listPath[:len(listPath)-1])[d.locate(listPath).Key.Value] = slices.Concat(items[:i],
		slices.Repeat(items[i:i+1], n), items[i+1:])

	if isFlow(list) && i == 0 { // it has no comma before it to take along
		return nil, d.cannotEdit(path)
	}
	from, to := d.text.item(list, item)
	return d.spliceTo(want, path, []splice{{from, to, strings.Repeat(string(d.text.data[from:to]), n)}})
}

// item returns the bytes of a list's item, with what parts it from the one before.
func (t text) item(list, item *yaml.Node) (from, to int) {
	if isFlow(list) {
		return t.end(list.Content[slices.Index(list.Content, item)-1]), t.end(item)
	}
	dash := item.Line
	for dash > list.Line && !strings.HasPrefix(strings.TrimSpace(t.line(dash)), "-") {
		dash--
	}
	last := item.Line
	for n := last + 1; n <= t.lineCount(); n++ {
		if line := t.line(n); strings.TrimSpace(line) != "" && !isComment(line) {
			if indentOf(line) <= indentOf(t.line(dash)) {
				break
			}
			last = n
		}
	}
	return t.lineEnd(dash - 1), t.lineEnd(last)
}
