// Package field is the table of what olmlabel can add to an object.
package field

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Place is where in a bundle the values for an object go.
type Place int

// The places.
const (
	// Manifest is the object's own file.
	Manifest Place = iota
	// Deployment and Pods are in an entry of the CSV's deployments.
	Deployment
	Pods
)

// Deployments is the path of the CSV's list of deployments.
var Deployments = []string{"spec", "install", "spec", "deployments"}

// Field is a map of strings on an object, or a list of names, which counts as a map with empty values.
// Its declared values are merged key by key.
type Field struct {
	// Name and PodName are its keys in the config file. Flag declares one value for the whole install.
	Name, PodName, Flag string
	// Noun is what messages call one value.
	Noun string
	// Paths leads to the map from each place: from the root of a file, or from a deployment's entry.
	Paths map[Place][]string
	// ItemKey is set on a list: it is the key under which each item has its name.
	ItemKey string
	// Kind is set if only objects of that kind have the field.
	Kind string
	// MaxBytes limits the keys and values of one object together, if it is set.
	MaxBytes int
	// Expand fills in a value's template.
	Expand func(in label.Install, pos finding.Pos, what, template string) (string, error)
	// Check returns why a value may not be declared, or nil.
	Check func(pos finding.Pos, key, value string, mayAggregate bool) *finding.Problem
	// Reserved reports whether OLM owns a key.
	Reserved func(key string) bool
	// Selectable is set if selectors look at the field, so that a new value can change what they match.
	Selectable bool
}

// Labels is metadata.labels.
var Labels = &Field{
	Name: "labels", PodName: "podLabels", Flag: "--label", Noun: "label",
	Paths: map[Place][]string{
		Manifest:   {"metadata", "labels"},
		Deployment: {"label"},
		Pods:       {"spec", "template", "metadata", "labels"},
	},
	Expand: label.Install.Expand, Check: label.Check, Reserved: label.Reserved, Selectable: true,
}

// Annotations is metadata.annotations. A CSV has no place for those of a Deployment.
var Annotations = &Field{
	Name: "annotations", PodName: "podAnnotations", Flag: "--annotation", Noun: "annotation",
	Paths: map[Place][]string{
		Manifest: {"metadata", "annotations"},
		Pods:     {"spec", "template", "metadata", "annotations"},
	},
	MaxBytes: maxAnnotations, Expand: label.Install.ExpandText, Check: checkAnnotation, Reserved: reservedAnnotation,
}

// PullSecrets is the imagePullSecrets of an account.
var PullSecrets = &Field{
	Name: "imagePullSecrets", Noun: "pull secret", ItemKey: "name", Kind: "ServiceAccount",
	Paths:  map[Place][]string{Manifest: {"imagePullSecrets"}},
	Expand: label.Install.Expand, Check: checkSecretName, Reserved: func(string) bool { return false },
}

// All lists the fields, and Metadata those that every object has.
var (
	All      = []*Field{Labels, Annotations, PullSecrets}
	Metadata = []*Field{Labels, Annotations}
)

// Read returns the values at a place in a file, as a new map.
func (f *Field) Read(root *yaml.Node, place Place, deployment int) map[string]string {
	switch {
	case f.Paths[place] == nil:
		return map[string]string{}
	case f.ItemKey != "":
		return yamledit.Names(yamledit.Get(root, f.Path(place, deployment)...), f.ItemKey)
	}
	return yamledit.Strings(yamledit.Get(root, f.Path(place, deployment)...))
}

// Value is one entry of a field.
type Value struct {
	Field      *Field
	Key, Value string
}

// Compare orders values for people.
func Compare(a, b Value) int {
	return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Value, b.Value))
}

// Spell joins values for a message.
func Spell(values []Value) string {
	var words []string
	for _, v := range slices.SortedFunc(slices.Values(values), Compare) {
		words = append(words, v.String())
	}
	return strings.Join(slices.Compact(words), ", ")
}

// String leaves out the value of an annotation, which may be any text.
func (v Value) String() string {
	if v.Field == Labels {
		return v.Key + "=" + v.Value
	}
	return v.Field.Noun + " " + v.Key
}

// Path returns the field's path in a file. deployment is an index, for the places that need one.
func (f *Field) Path(place Place, deployment int) []string {
	if place == Manifest {
		return slices.Clip(f.Paths[place])
	}
	return slices.Clip(slices.Concat(Deployments, []string{strconv.Itoa(deployment)}, f.Paths[place]))
}

// Fill fills in a declared value's template, and checks the result.
func (f *Field) Fill(in label.Install, pos finding.Pos, key, value string, mayAggregate bool) (string, error) {
	filled, err := f.Expand(in, pos, f.Noun+" "+key, value)
	problem := f.Check(pos, key, filled, mayAggregate)
	if err != nil || problem == nil {
		return filled, err
	}
	// The user never wrote the filled value, and it may hold samples in place of the variables.
	if filled != value && f.Check(pos, key, "", mayAggregate) == nil {
		return filled, finding.Errorf(pos, problem.Fix, "%s, made from the template %q", problem.What, value)
	}
	return filled, problem
}

// Location is what a path leads to.
type Location struct {
	Field      *Field
	Place      Place
	Deployment int
}

// Locate is the reverse of Path.
func Locate(path []string) (at Location, ok bool) {
	if len(path) > len(Deployments) {
		at.Deployment, _ = strconv.Atoi(path[len(Deployments)]) // if it is no number, no path will match
	}
	for _, at.Field = range All {
		for at.Place = range at.Field.Paths {
			if at.Deployment >= 0 && slices.Equal(path, at.Field.Path(at.Place, at.Deployment)) {
				return at, true
			}
		}
	}
	return Location{}, false
}
