// Package cel spells values in the language of admission policies. All text from users enters an expression here.
package cel

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Writer collects the parts of one policy.
type Writer interface {
	// Select confines the policy to objects with these labels.
	Select(labels map[string]string)
	// Require adds a match condition. It can use no variable.
	Require(name, expression string)
	// Define adds a variable, unless the policy has it, and returns how to refer to it.
	Define(name, expression string) string
}

// Variable is a variable whose expression is the same in every policy.
type Variable struct {
	Name, Expression string
	// Uses lists the variables that the expression refers to.
	Uses []Variable
}

// In adds the variable to a policy, after the variables that it uses, and returns how to refer to it.
func (v Variable) In(w Writer) string {
	for _, used := range v.Uses {
		used.In(w)
	}
	return w.Define(v.Name, v.Expression)
}

// Labels holds the labels that the object has.
var Labels = Variable{Name: "labels", Expression: `object.?metadata.?labels.orValue({})`}

// Parts maps the names in a template to expressions.
type Parts map[string]string

// Fill replaces each ${name} of a template with its part. The parts are not searched for further names.
func Fill(template string, parts Parts) string {
	var pairs []string
	for name, part := range parts {
		pairs = append(pairs, "${"+name+"}", part)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// Expressions for what any object has.
const (
	// Name is the generateName, or else the name.
	Name = `string(has(object.metadata.generateName) ? object.metadata.generateName : object.metadata.name)`
	// Key is the kind and the Name.
	Key = `object.kind + "/" + ` + Name
	// Unknown stands for a fact that the object does not state.
	Unknown = `""`
	// Namespace is empty for a cluster-scoped object.
	Namespace = `object.metadata.?namespace.orValue("")`
)

// Text returns a string literal. CEL reads each of Go's escapes. A "##" could start a command in a CI log.
func Text(s string) string { return strings.ReplaceAll(strconv.QuoteToASCII(s), "##", `\x23\x23`) }

// Set returns a sorted list without repeats.
func Set(items []string) string {
	var out []string
	for _, item := range slices.Compact(slices.Sorted(slices.Values(items))) {
		out = append(out, Text(item))
	}
	return List(out)
}

// List returns a list of expressions.
func List(items []string) string { return "[" + Wrap(items) + "]" }

// Dict returns a map, with each value as literal spells it.
func Dict[V any](m map[string]V, literal func(V) string) string {
	var out []string
	for _, k := range slices.Sorted(maps.Keys(m)) {
		out = append(out, Text(k)+": "+literal(m[k]))
	}
	return "{" + Wrap(out) + "}"
}

// Wrap joins items, and starts a new line where one would get too long for the admin who reviews the policy.
func Wrap(items []string) string {
	const width = 120
	var out strings.Builder
	column := 0
	for i, item := range items {
		if i > 0 && column+len(item) > width {
			out.WriteString(",\n  ")
			column = 0
		} else if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(item)
		column += len(item) + 2
	}
	return out.String()
}
