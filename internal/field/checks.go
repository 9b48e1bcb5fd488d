package field

import (
	"strings"
	"unicode/utf8"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// maxAnnotations is Kubernetes' limit for the keys and values of one object together.
const maxAnnotations = apivalidation.TotalAnnotationSizeLimitB

func reservedAnnotation(key string) bool {
	return label.Reserved(key) || key == "olmcahash" || key == "operatorframework.io/properties" ||
		strings.HasPrefix(key, "operatorframework.io/installed-alongside-")
}

func checkAnnotation(pos finding.Pos, key, value string, _ bool) *finding.Problem {
	switch {
	case len(validation.IsQualifiedName(strings.ToLower(key))) > 0:
		return finding.Problemf(pos, label.KeySyntax, "invalid annotation key %q", key)
	case reservedAnnotation(strings.ToLower(key)):
		return finding.Problemf(pos, "use a key of your own, such as example.com/owner",
			"OLM owns the annotation key %s", key)
	case !utf8.ValidString(value):
		return finding.Problemf(pos, "give it as UTF-8, or in base64", "the value of annotation %s is not UTF-8 text", key)
	case len(key)+len(value) > maxAnnotations:
		return finding.Problemf(pos, "shorten it",
			"annotation %s is over Kubernetes' limit of %d KiB", key, maxAnnotations>>10)
	}
	return nil
}

func checkSecretName(pos finding.Pos, name, _ string, _ bool) *finding.Problem {
	if len(validation.IsDNS1123Subdomain(name)) == 0 {
		return nil
	}
	return finding.Problemf(pos, "name a Secret of the install namespace: lower-case letters, digits, '-' and '.'",
		"%q is not a Secret's name", name)
}
