// Package schema compares two OpenAPI schemas of a CRD. It says what changes, and whether a valid object can become
// invalid.
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// Change is a difference in one keyword of one field, or a field that comes or goes.
type Change struct {
	// Path is like spec.ports[].name, and has {} for the values of a map. It is empty for the root.
	Path string
	// Keyword is empty if the whole field comes or goes.
	Keyword string
	// Old and New are nil for what is absent. For a whole field they hold its own keywords.
	Old, New json.RawMessage
	// Narrows is false only if every object that was valid is known to stay valid.
	Narrows bool
}

// IsNewField reports whether a field comes. That narrows an object which keeps unknown fields, but only if one of
// those has this very name and another type.
func (c Change) IsNewField() bool {
	return c.Keyword == "" && c.Old == nil && !strings.HasSuffix(c.Path, "[]")
}

// Field returns the path for people.
func (c Change) Field() string { return cmp.Or(c.Path, "(root)") }

// Compare returns the changes between two schemas of one crd.Cache. A field that comes or goes is one change.
func Compare(was, now *crd.Schema) []Change { return compare("", was, now) }

func compare(path string, was, now *crd.Schema) (out []Change) {
	if was == now {
		return nil
	}
	before := was.Own()
	after := now.Own()
	if !bytes.Equal(was.JSON(), now.JSON()) {
		out = ownChanges(path, before, after)
	}
	for i, c := range out {
		out[i].Narrows = c.Narrows && (c.Path != path || !keepsStoredObjects(c, was, now))
	}
	for _, name := range differingFields(was, now) {
		child := strings.TrimPrefix(path+"."+name, ".")
		old := was.Properties[name]
		current := now.Properties[name]
		switch {
		case old == nil:
			out = append(out, Change{Path: child, New: current.JSON(), Narrows: mayHold(path, before, name, current)})
		case current == nil:
			out = append(out, Change{Path: child, Old: old.JSON(), Narrows: restrictsOthers(after)})
		default:
			out = append(out, compare(child, old, current)...)
		}
	}
	switch {
	case was.Items == now.Items:
		return out
	case was.Items == nil:
		return append(out, Change{Path: path + "[]", New: now.Items.JSON(), Narrows: true})
	case now.Items == nil:
		return append(out, Change{Path: path + "[]", Old: was.Items.JSON()})
	}
	return append(out, compare(path+"[]", was.Items, now.Items)...)
}

func ownChanges(path string, was, now apiextv1.JSONSchemaProps) (out []Change) {
	if hasValueSchema(was) && hasValueSchema(now) {
		values := crd.Intern(*was.AdditionalProperties.Schema, *now.AdditionalProperties.Schema)
		out = compare(path+"{}", values[0], values[1])
		was.AdditionalProperties = nil
		now.AdditionalProperties = nil
	}
	return append(Keywords(path, was, now), out...)
}

func differingFields(was, now *crd.Schema) (names []string) {
	for name, field := range was.Properties {
		if now.Properties[name] != field {
			names = append(names, name)
		}
	}
	for name := range now.Properties {
		if was.Properties[name] == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func hasValueSchema(s apiextv1.JSONSchemaProps) bool {
	return s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil
}

func restrictsOthers(s apiextv1.JSONSchemaProps) bool {
	return hasValueSchema(s) || (s.AdditionalProperties != nil && !s.AdditionalProperties.Allows)
}

// mayHold reports whether a stored object can have a value that a newly declared field refuses. The API server prunes
// undeclared fields, unless the parent keeps them.
func mayHold(path string, parent apiextv1.JSONSchemaProps, name string, field *crd.Schema) bool {
	standardType := map[string]string{"apiVersion": "string", "kind": "string", "metadata": "object"}[name]
	if standardType != "" && (path == "" || parent.XEmbeddedResource) {
		return len(field.Properties) > 0 || Narrows(Keywords("", apiextv1.JSONSchemaProps{Type: standardType}, field.Own()))
	}
	return keepsUnknown(parent)
}

// Narrows reports whether any of the changes can make a valid object invalid.
func Narrows(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Narrows })
}

// Keywords compares two nodes without their properties, items and descriptions.
func Keywords(path string, was, now apiextv1.JSONSchemaProps) (out []Change) {
	before := keywordsOf(was)
	after := keywordsOf(now)
	for _, keyword := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		if !bytes.Equal(before[keyword], after[keyword]) {
			c := Change{Path: path, Keyword: keyword, Old: before[keyword], New: after[keyword]}
			c.Narrows = !widens(c, was, now)
			out = append(out, c)
		}
	}
	return out
}

func keywordsOf(s apiextv1.JSONSchemaProps) (out map[string]json.RawMessage) {
	s.Properties = nil
	s.Description = ""
	if s.Items != nil && s.Items.Schema != nil {
		s.Items = nil
	}
	data, _ := json.Marshal(&s) // it was decoded from JSON
	_ = json.Unmarshal(data, &out)
	return out
}

// Line is a change in one version of a CRD.
type Line struct {
	// Field tells it from all other changes of the CRD, and Text is for people.
	Field, Text string
}

// In returns the change as one of a version.
func (c Change) In(version string) Line {
	const longest = 200
	text := version + " " + c.String()
	if short := fmt.Sprintf("%.*s", longest, text); short != text {
		text = short + "..."
	}
	return Line{version + " " + c.Field() + " " + c.Keyword, finding.OneLine(text)}
}

func (c Change) String() string { return c.Field() + ": " + c.Words() }

// Words says what changes, without the field's path.
func (c Change) Words() string {
	switch {
	case c.Keyword == "" && c.Old == nil && c.Narrows:
		return strings.TrimSpace("new "+typeIn(c.New)+" field") + ", where other values were allowed"
	case c.Keyword == "" && c.Old == nil:
		return strings.TrimSpace("new " + typeIn(c.New) + " field")
	case c.Keyword == "":
		return "the field is removed"
	case c.Keyword == "required":
		return c.listWords("now requires", "no longer requires")
	case c.Keyword == "enum" && c.Old != nil && c.New != nil:
		return c.listWords("now allows", "no longer allows")
	case c.Keyword == "x-kubernetes-validations":
		return c.listWords("has the new rule", "no longer has the rule")
	case c.Old == nil:
		return fmt.Sprintf("%s %s is new", c.Keyword, spell(c.New))
	case c.New == nil:
		return fmt.Sprintf("%s %s is gone", c.Keyword, spell(c.Old))
	}
	return fmt.Sprintf("%s %s -> %s", c.Keyword, spell(c.Old), spell(c.New))
}

func typeIn(own json.RawMessage) string {
	var s struct{ Type string }
	_ = json.Unmarshal(own, &s) // it was encoded from a schema
	return cmp.Or(s.Type, "untyped")
}

// unescape takes back what encoding/json does for HTML.
var unescape = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func spell(value json.RawMessage) string { return unescape.Replace(string(value)) }

func itemsOf(list json.RawMessage) sets.Set[string] {
	var items []json.RawMessage
	_ = json.Unmarshal(list, &items) // an absent list has none
	out := sets.New[string]()
	for _, item := range items {
		out.Insert(spell(item))
	}
	return out
}

func (c Change) listWords(gains, loses string) string {
	before := itemsOf(c.Old)
	after := itemsOf(c.New)
	var parts []string
	if gained := sets.List(after.Difference(before)); len(gained) > 0 {
		parts = append(parts, gains+" "+strings.Join(gained, ", "))
	}
	if lost := sets.List(before.Difference(after)); len(lost) > 0 {
		parts = append(parts, loses+" "+strings.Join(lost, ", "))
	}
	return cmp.Or(strings.Join(parts, "; "), "the order of "+c.Keyword+" changes")
}

// LostOnWrite returns the fields of a CRD's served versions that its stored version prunes, if nothing converts them.
func LostOnWrite(o *crd.Outline) (fields []string) {
	i := slices.IndexFunc(o.Versions, func(v crd.Version) bool { return v.Stored })
	for _, v := range o.Versions {
		if i >= 0 && v.Served {
			fields = append(fields, pruned(v.Name+" ", v.Schema, o.Versions[i].Schema)...)
		}
	}
	return fields
}

func pruned(prefix string, written, stored *crd.Schema) (fields []string) {
	if written == stored || written == nil || stored == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(written.Properties)) {
		isAlwaysKept := strings.HasSuffix(prefix, " ") && slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)
		if stored.Properties[name] == nil && !isAlwaysKept && !keepsUnknown(stored.Own()) {
			fields = append(fields, prefix+name)
		}
		fields = append(fields, pruned(prefix+name+".", written.Properties[name], stored.Properties[name])...)
	}
	return append(fields, pruned(strings.TrimSuffix(prefix, ".")+"[].", written.Items, stored.Items)...)
}
