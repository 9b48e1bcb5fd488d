package secret

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Blank empties the values of a Secret, and keeps their keys. It reports whether there were any.
func Blank(object map[string]any) (hadValues bool) {
	if object["kind"] != "Secret" {
		return false
	}
	// kubectl keeps a copy of all values in an annotation.
	unstructured.RemoveNestedField(object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	for key, content := range object {
		if slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, key) {
			continue
		}
		values, isMap := content.(map[string]any)
		if !isMap || (key != "data" && key != "stringData") {
			delete(object, key)
			continue
		}
		for name, value := range values {
			hadValues = hadValues || value != ""
			values[name] = ""
			if name == corev1.DockerConfigJsonKey || name == corev1.DockerConfigKey { // the API server wants JSON there
				values[name] = map[string]string{"data": "e30=", "stringData": "{}"}[key]
			}
		}
	}
	return hadValues
}
