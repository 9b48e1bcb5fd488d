package selector

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Field is a field of a Go type that holds a label selector.
type Field struct {
	// Holder is the struct that has the field, and Name the field's name in JSON.
	Holder reflect.Type
	Name   string

	// path leads from the object to the selector.
	path []string
}

// eachItem is the step of a path that stands for all items of a list.
const eachItem = "[]"

// FieldsOf returns all fields below a type that hold a label selector. So a field that Kubernetes adds is found too.
func FieldsOf(t reflect.Type) []Field { return fieldsOf(t, Field{}, nil) }

func fieldsOf(t reflect.Type, at Field, above []reflect.Type) (found []Field) {
	switch {
	case t == reflect.TypeFor[metav1.LabelSelector]():
		return []Field{at}
	case t.Kind() == reflect.Pointer:
		return fieldsOf(t.Elem(), at, above)
	case t.Kind() == reflect.Slice:
		at.path = append(slices.Clip(at.path), eachItem)
		return fieldsOf(t.Elem(), at, above)
	case t.Kind() != reflect.Struct || slices.Contains(above, t):
		return nil
	}
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner := Field{Holder: t, Name: name, path: at.path}
		if name != "" {
			inner.path = append(slices.Clip(at.path), name)
		}
		if name != "" || f.Anonymous {
			found = append(found, fieldsOf(f.Type, inner, append(above, t))...)
		}
	}
	return found
}

// Found is a selector in a document.
type Found struct {
	Node *yaml.Node
	// Items holds the list items on the way to the selector, the outermost first.
	Items []*yaml.Node
}

// In returns the field's selectors in an object.
func (f Field) In(object *yaml.Node) []Found {
	all := []Found{{Node: object}}
	for _, step := range f.path {
		var next []Found
		for _, at := range all {
			if step != eachItem {
				next = append(next, Found{yamledit.Get(at.Node, step), at.Items})
				continue
			}
			for _, item := range yamledit.Items(at.Node) {
				next = append(next, Found{item, append(slices.Clip(at.Items), item)})
			}
		}
		all = next
	}
	return slices.DeleteFunc(all, func(at Found) bool { return !yamledit.IsMap(at.Node) })
}
