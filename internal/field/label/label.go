// Package label validates declared labels, and fills in their templates.
package label

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Recommended starts the keys of Kubernetes' recommended labels.
const Recommended = "app.kubernetes.io/"

// Instance is the key by which Argo CD may claim an object for an application, and prune it.
const Instance = Recommended + "instance"

// Reserved reports whether OLM owns a key.
func Reserved(key string) bool {
	return strings.HasPrefix(key, "olm.") || strings.HasPrefix(key, "operators.coreos.com/")
}

// Aggregates reports whether a key feeds a ClusterRole's rules into another role. Kubernetes, Crossplane and
// others all spell such keys alike.
func Aggregates(key string) bool { return strings.Contains(key, "aggregate-to") }

// KeySyntax is the fix for a key that Kubernetes refuses.
const KeySyntax = "use NAME or PREFIX/NAME: PREFIX is a lower-case DNS name, and NAME is at most 63 letters, digits, " +
	"'-', '_' or '.', with a letter or digit at each end"

// CheckSyntax returns why Kubernetes would refuse a label, or nil.
func CheckSyntax(pos finding.Pos, key, value string) *finding.Problem {
	switch {
	case len(validation.IsQualifiedName(key)) > 0:
		return finding.Problemf(pos, KeySyntax, "invalid label key %q", key)
	case len(validation.IsValidLabelValue(value)) > 0:
		return finding.Problemf(pos, "use at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end",
			"invalid value %q for label %s", value, key)
	}
	return nil
}

// Check returns why a label may not be declared, or nil.
func Check(pos finding.Pos, key, value string, mayAggregate bool) *finding.Problem {
	switch problem := CheckSyntax(pos, key, value); {
	case problem != nil:
		return problem
	case Reserved(key):
		return finding.Problemf(pos, "use a key outside olm.* and operators.coreos.com/*",
			"OLM owns the label key %s", key)
	case !mayAggregate && Aggregates(key):
		return finding.Problemf(pos, "declare it on the one clusterPermissions entry whose rules you mean to share",
			"label %s here would hand the operator's rights to every admin, editor or viewer", key)
	}
	return nil
}

// CheckNamespace returns why name cannot be a namespace's, or nil.
func CheckNamespace(pos finding.Pos, name string) error {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	return finding.Errorf(pos, "use at most 63 lower-case letters, digits or '-', with a letter or digit at each end",
		"%q is not a namespace name", name)
}

// CheckKey returns why no object can have a key, or nil.
func CheckKey(pos finding.Pos, key string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return Check(pos, key, "", true)
	}
	return nil
}
