// Package strict reads olmlabel's own YAML files. Unlike the libraries it takes text as it was typed,
// keeps lines, and answers an unknown key with the one that was likely meant.
package strict

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Text is a string that knows where it was written.
type Text struct {
	Value string
	Pos   finding.Pos
}

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.Value), nil }

// ErrVersion is the cause of the error for a format version that this olmlabel does not know.
var ErrVersion = errors.New("unknown format version")

// Read fills the struct that v points to, by its json tags. The file's formatVersion must be from 1 to newest.
func Read(name string, data []byte, newest int, v any) error {
	doc, err := yamledit.ParseInput(name, data)
	if err != nil {
		return err
	}
	n := yamledit.Get(doc.Root, "formatVersion")
	switch version, _ := strconv.Atoi(yamledit.Text(n)); {
	case yamledit.Text(n) == "":
		return finding.Errorf(doc.Pos(doc.Root), `add the line "formatVersion: 1"`, "the file has no formatVersion")
	case version < 1 || version > newest:
		what := fmt.Sprintf("the file has format version %s, and this olmlabel reads up to %d", yamledit.Text(n), newest)
		return &finding.Problem{Pos: doc.Pos(n), What: what, Fix: "upgrade olmlabel", Cause: ErrVersion}
	}
	if doc.NextLine > 0 {
		return finding.Errorf(finding.Pos{File: name, Line: doc.NextLine}, "join it with the first", "a second YAML document")
	}
	d := &decoder{doc: doc}
	d.value(doc.Root, "the file", reflect.ValueOf(v).Elem())
	return errors.Join(d.errs...)
}

type decoder struct {
	doc  *yamledit.Doc
	errs []error
}

func (d *decoder) fail(n *yaml.Node, fix, format string, args ...any) {
	d.errs = append(d.errs, finding.Errorf(d.doc.Pos(n), fix, format, args...))
}

func (d *decoder) value(n *yaml.Node, what string, v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[Text]():
		v.Set(reflect.ValueOf(Text{d.text(n, what), d.doc.Pos(n)}))
	case kind == reflect.String:
		v.SetString(d.text(n, what))
	case yamledit.IsNull(n):
		return // the field keeps its zero value
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, what, v.Elem())
	case kind == reflect.Bool, kind == reflect.Int:
		if yamledit.Decode(n, v.Addr().Interface()) != nil {
			want := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number"}[kind]
			d.fail(n, "write "+want+", without quotes", "%s is not %s", what, want)
		}
	case kind == reflect.Slice:
		if yamledit.Resolve(n).Kind != yaml.SequenceNode {
			d.fail(n, `start each entry with "- "`, "%s is not a list", what)
		}
		for _, item := range yamledit.Items(n) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			d.value(item, "an entry of "+what, v.Index(v.Len()-1))
		}
	case !yamledit.IsMap(n):
		d.fail(n, "write it as key: value pairs", "%s is not a map", what)
	default:
		d.entries(n, what, v)
	}
}

func (d *decoder) text(n *yaml.Node, what string) string {
	if yamledit.Resolve(n).Kind != yaml.ScalarNode {
		d.fail(n, `give it one string; a value that starts with "{{" needs quotes`, "%s is a list or a map", what)
	}
	text := yamledit.Text(n)
	if yamledit.IsNull(n) && text != "" {
		d.fail(n, `give it a value, or remove it; write "" for an empty one, and "null" for that word`, "%s is null", what)
	}
	return text
}

func (d *decoder) entries(n *yaml.Node, what string, v reflect.Value) {
	for _, key := range yamledit.Repeated(n) {
		d.fail(key, "keep one of them", "%s gives %s twice", what, key.Value)
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
		for _, e := range yamledit.Entries(n) {
			item := reflect.New(v.Type().Elem()).Elem()
			d.value(e.Value, e.Key.Value, item)
			if p, ok := item.Addr().Interface().(interface{ setPos(finding.Pos) }); ok {
				p.setPos(d.doc.Pos(e.Key))
			}
			v.SetMapIndex(reflect.ValueOf(e.Key.Value), item)
		}
		return
	}
	fields := Fields(v.Type())
	for _, e := range yamledit.Entries(n) {
		if f, ok := fields[e.Key.Value]; ok {
			d.value(e.Value, e.Key.Value, v.FieldByIndex(f.Index))
		} else {
			d.fail(e.Key, finding.Suggest(e.Key.Value, slices.Collect(maps.Keys(fields))),
				"unknown key %q in %s", e.Key.Value, what)
		}
	}
	if p, ok := v.Addr().Interface().(interface{ setPos(finding.Pos) }); ok {
		p.setPos(d.doc.Pos(n))
	}
}

// At makes the struct that embeds it know where it was written.
type At struct {
	Pos finding.Pos `json:"-"`
}

func (a *At) setPos(pos finding.Pos) { a.Pos = pos }

// Fields returns a struct's fields by their keys.
func Fields(t reflect.Type) map[string]reflect.StructField {
	out := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			out[name] = f
		}
	}
	return out
}
