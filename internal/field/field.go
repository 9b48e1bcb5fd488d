// Package field is the table of what olmlabel can add to an object.
package field

import (
	"slices"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
)

// Manager is the field manager under which "verify --fix" writes. A policy treats those values as its own.
const Manager = "olmlabel"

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

// Deployments is the path of that list.
var Deployments = []string{"spec", "install", "spec", "deployments"}

// Field is a map of strings on an object. Its declared values are merged key by key.
type Field struct {
	// Name and PodName are its keys in the config file. Flag declares one value for the whole install.
	Name, PodName, Flag string
	// Noun is what messages call one value.
	Noun string
	// Paths leads to the map from each place: from the root of a file, or from a deployment's entry.
	Paths map[Place][]string
	// Check returns why a value may not be declared, or nil.
	Check func(pos diag.Pos, key, value string, mayAggregate bool) *diag.Problem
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
	Check: label.Check, Reserved: label.Reserved, Selectable: true,
}

// All lists the fields.
var All = []*Field{Labels}

// Path returns the field's path in a file. deployment is an index, for the places that need one.
func (f *Field) Path(place Place, deployment int) []string {
	if place == Manifest {
		return slices.Clip(f.Paths[place])
	}
	return slices.Clip(slices.Concat(Deployments, []string{strconv.Itoa(deployment)}, f.Paths[place]))
}

// Fill fills in a declared value's template, and checks the result.
func (f *Field) Fill(r label.Release, pos diag.Pos, key, value string, mayAggregate bool) (string, error) {
	filled, err := r.Expand(pos, f.Noun+" "+key, value)
	if problem := f.Check(pos, key, filled, mayAggregate); err == nil && problem != nil {
		err = problem
	}
	return filled, err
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
