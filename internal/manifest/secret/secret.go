// Package secret keeps the values of Secrets out of all that olmlabel prints. It lists the fields of a Secret that may
// be shown. Every other field is hidden, whatever its name.
package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Hidden stands in the place of a value.
const Hidden = "(hidden)"

// shown holds the paths of the scalars that may be shown. A star stands for any key or item.
var shown = sets.New(
	"apiVersion", "kind", "type", "immutable",
	"metadata.name", "metadata.generateName", "metadata.namespace", "metadata.labels.*", "metadata.finalizers.*",
	"metadata.ownerReferences.*.apiVersion", "metadata.ownerReferences.*.kind", "metadata.ownerReferences.*.name",
)

// opened holds the paths of the maps and lists whose keys may be shown. Any other is hidden whole.
var opened = sets.New(
	"", "data", "stringData", "metadata", "metadata.annotations",
	"metadata.labels", "metadata.finalizers", "metadata.ownerReferences", "metadata.ownerReferences.*",
)

// hiddenIn returns the nodes of a document that must not be printed. Aliases are resolved.
func hiddenIn(root *yaml.Node) sets.Set[*yaml.Node] {
	f := finder{sets.New[*yaml.Node]()}
	f.search(root)
	return f.hidden
}

type finder struct{ hidden sets.Set[*yaml.Node] }

// search looks for Secrets at any depth, as in a List or a Template, and within texts.
func (f finder) search(n *yaml.Node) {
	n = yamledit.Resolve(n)
	switch {
	case n == nil:
		return
	case n.Kind == yaml.ScalarNode && IsIn(n.Value):
		f.hidden.Insert(n)
	case (hasKind(n, "Secret") && !isReference(n)) || yamledit.Get(n, "stringData") != nil:
		f.hide(n, "")
	case hasKind(n, "SecretList"):
		for _, item := range yamledit.Items(yamledit.Get(n, "items")) {
			f.hide(item, "")
		}
	}
	for _, child := range n.Content {
		f.search(child)
	}
}

// hasKind also sees a kind that a later one overrides, as when the "---" between two objects is missing.
func hasKind(n *yaml.Node, kind string) bool {
	if n.Kind != yaml.MappingNode {
		return false
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if strings.EqualFold(yamledit.Text(pair[0]), "kind") && strings.EqualFold(yamledit.Text(pair[1]), kind) {
			return true
		}
	}
	return yamledit.Text(yamledit.Get(n, "kind")) == kind // through a merge key
}

// isReference holds for a map that only names an object, as an owner reference does.
func isReference(n *yaml.Node) bool {
	return yamledit.Get(n, "name") != nil && yamledit.Get(n, "metadata") == nil && yamledit.Get(n, "data") == nil
}

// hide marks all that may not be shown at a path within a Secret.
func (f finder) hide(n *yaml.Node, path string) {
	n = yamledit.Resolve(n)
	switch {
	case yamledit.IsNull(n) || (n.Kind == yaml.ScalarNode && shown.Has(path)):
		return
	case n.Kind == yaml.ScalarNode || !opened.Has(path):
		f.hidden.Insert(n)
		return
	}
	for _, item := range yamledit.Items(n) {
		f.hide(item, below(path, "*"))
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := yamledit.Resolve(pair[0])
		inner := below(path, key.Value)
		if key.ShortTag() == "!!merge" {
			inner = path
		} else if mayBeValue(key, pair[1], path) {
			f.hidden.Insert(key)
		}
		f.hide(pair[1], inner)
	}
}

func below(path, key string) string {
	if shown.Has(path + ".*") {
		key = "*"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// mayBeValue holds for what YAML takes for a key when a colon or a quote is missing, as in {password:word}.
func mayBeValue(key, value *yaml.Node, path string) bool {
	isName := len(validation.IsConfigMapKey(key.Value)) == 0 || len(validation.IsQualifiedName(key.Value)) == 0
	isBare := yamledit.IsNull(value) && yamledit.Text(value) == "" && !opened.Has(below(path, key.Value))
	return !isName || isBare
}

// Together these match a Secret with data, as YAML or JSON within a text. The quotes may be escaped.
var (
	embeddedKind = regexp.MustCompile(`(?i)\bkind[\\"']*\s*:[\s\\"']*secret`)
	embeddedData = regexp.MustCompile(`(?i)\b(string)?data[\\"']*\s*:`)
)

// base64OfJSON starts each object that a catalog inlines.
const base64OfJSON = "eyJ"

// IsIn reports whether a text holds a Secret, as an annotation, a ConfigMap or a catalog's inlined object may.
func IsIn(text string) bool {
	if strings.HasPrefix(text, base64OfJSON) {
		decoded, _ := base64.StdEncoding.DecodeString(text) // as far as it goes
		text = string(decoded)
	}
	return mentions([]byte(text)) && embeddedKind.MatchString(text) && embeddedData.MatchString(text)
}

// mentions is false for a file that surely holds no Secret in the clear.
func mentions(data []byte) bool {
	lower := bytes.ToLower(data)
	return bytes.Contains(lower, []byte("secret")) || bytes.Contains(lower, []byte("stringdata"))
}
