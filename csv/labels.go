package csv

import (
	"maps"
)

// Label is a label's value and where it came from.
type Label struct {
	Value string
	// Source is the field that declares the label, such as "permissions[1].labels", or "--label".
	Source string
	// Line is the line of the declaration in the CSV, or 0.
	Line int
}

// Labels maps keys to labels.
type Labels map[string]Label

// Merge returns a new map with the labels of all levels. A later level wins.
func Merge(levels ...Labels) Labels {
	out := Labels{}
	for _, level := range levels {
		maps.Copy(out, level)
	}
	return out
}

// Values returns the labels as Kubernetes takes them, in a new map.
func (l Labels) Values() map[string]string {
	out := make(map[string]string, len(l))
	for k, label := range l {
		out[k] = label.Value
	}
	return out
}
