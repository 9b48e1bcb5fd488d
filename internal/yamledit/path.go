package yamledit

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// PathAt spells the path of the field that starts at a line, or of the last one above it. It names a list's items where
// they have names, so the path stays the same when lines move.
func (d *Doc) PathAt(line int) string {
	var steps []string
	for n := d.Root; n != nil; {
		var step string
		var next *yaml.Node
		start := 0
		for _, e := range Entries(n) {
			if e.Key.Line <= line && e.Key.Line > start {
				step = e.Key.Value
				next = e.Value
				start = e.Key.Line
			}
		}
		for i, item := range Items(n) {
			if item.Line <= line {
				step = cmp.Or(Text(Get(item, "name")), strconv.Itoa(i))
				next = item
			}
		}
		if next != nil {
			steps = append(steps, step)
		}
		if start == line {
			break
		}
		n = next
	}
	return strings.Join(steps, ".")
}
