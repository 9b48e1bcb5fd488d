package secret

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Blank empties in an object all that Tree would hide, so that other tools can still read the object. It reports
// whether there was any such value. file is the author's manifest for the object, if there is one.
func Blank(object map[string]any, file []byte) (hadValues bool, _ error) {
	b := blanker{isSecret: object["kind"] == "Secret" || overridesSecret(file, object["kind"])}
	if object["kind"] == "CustomResourceDefinition" { // a schema may describe a Secret, and holds none
		object, _ = object["metadata"].(map[string]any)
	}
	data, _ := json.Marshal(object) // it was decoded from JSON
	doc, err := yamledit.Parse("", data)
	if err != nil {
		return false, err
	}
	f := finder{hiddenIn(doc.Root)}
	if b.isSecret {
		f.hide(doc.Root, "")
	}
	b.blank(object, treeWithout(f.hidden, doc.Root))
	for field, empty := range map[string]string{"data": "e30=", "stringData": "{}"} {
		values, _ := object[field].(map[string]any)
		for _, key := range []string{corev1.DockerConfigJsonKey, corev1.DockerConfigKey} {
			if b.isSecret && values[key] != nil { // the API server wants JSON there
				values[key] = empty
			}
		}
	}
	return b.hadValues, nil
}

// overridesSecret reports whether a document of some kind also says that it is a Secret, as when the "---" between two
// objects is missing. The decoded object has no trace of that.
func overridesSecret(file []byte, kind any) bool {
	return mentions(file) && slices.ContainsFunc(yamledit.Split(file), func(part []byte) bool {
		doc, err := yamledit.Parse("", part)
		if err != nil || doc.Root == nil {
			return false
		}
		return hasKind(doc.Root, "Secret") && kind == yamledit.Text(yamledit.Get(doc.Root, "kind"))
	})
}

type blanker struct{ isSecret, hadValues bool }

// blank returns content without what is hidden in shown, which is its Tree.
func (b *blanker) blank(content, shown any) any {
	switch shown := shown.(type) {
	case value:
		b.hadValues = b.hadValues || content != ""
		return ""
	case map[string]any:
		fields := content.(map[string]any)
		maps.DeleteFunc(fields, func(key string, field any) bool {
			_, isShown := shown[key]
			return !isShown || (b.isSecret && field == nil) // a bare key may be a value
		})
		for key, field := range fields {
			fields[key] = b.blank(field, shown[key])
		}
	case []any:
		items := content.([]any)
		for i, item := range items {
			items[i] = b.blank(item, shown[i])
		}
	}
	return content
}
