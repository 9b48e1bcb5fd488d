package plan

import (
	"maps"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

// Source is the declaration that a value came from.
type Source struct {
	// Name is for people, such as "config labels" or "--label".
	Name string
	// WasOnDeployment marks a label that a deployment has in OLM's own field, and so had before olmlabel.
	WasOnDeployment bool
}

func (s Source) String() string { return s.Name }

// Value is a declared value.
type Value struct {
	Text   string
	Source Source
	// Line is that of a declaration in the CSV, or 0.
	Line int
}

// Level holds the values of one field that one place declares.
type Level map[string]Value

func levelOf(labels csv.Labels) Level {
	out := Level{}
	for k, l := range labels {
		out[k] = Value{Text: l.Value, Source: Source{Name: l.Source}, Line: l.Line}
	}
	return out
}

// Texts returns the values as Kubernetes takes them, in a new map.
func (l Level) Texts() map[string]string {
	out := make(map[string]string, len(l))
	for k, v := range l {
		out[k] = v.Text
	}
	return out
}

// overlay returns a new level with the values of all. A later one wins.
func overlay(levels ...Level) Level {
	out := Level{}
	for _, level := range levels {
		maps.Copy(out, level)
	}
	return out
}

// common returns the values that all levels have.
func common(levels []Level) Level {
	return label.AgreedBy(func(v Value) string { return v.Text }, levels...)
}
