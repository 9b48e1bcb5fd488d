package csv

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// Label is a label's value and where it came from.
type Label struct {
	Value string
	// Source is the field that declares the label, such as "permissions[1].labels", or "--label".
	Source string
	// Line is the line of the declaration in the CSV, or 0.
	Line int
}

// Labels maps keys to labels.
type Labels map[string]Label

// Merge returns a new map with the labels of all levels. A later level wins.
func Merge(levels ...Labels) Labels {
	out := Labels{}
	for _, level := range levels {
		maps.Copy(out, level)
	}
	return out
}

// Values returns the labels as Kubernetes takes them, in a new map.
func (l Labels) Values() map[string]string {
	out := make(map[string]string, len(l))
	for k, label := range l {
		out[k] = label.Value
	}
	return out
}

// FlagLabels checks install-level labels that are given outside the CSV.
func FlagLabels(values map[string]string) (Labels, error) {
	out := Labels{}
	var errs []error
	for _, k := range slices.Sorted(maps.Keys(values)) {
		out[k] = Label{Value: values[k], Source: "--label"}
		pos := diag.Pos{File: fmt.Sprintf("--label %q", k+"="+values[k])}
		if p := check(pos, k, values[k], false); p != nil {
			errs = append(errs, p)
		}
	}
	return out, errors.Join(errs...)
}

// Reserved reports whether OLM owns a label key.
func Reserved(key string) bool {
	return strings.HasPrefix(key, "olm.") || strings.HasPrefix(key, "operators.coreos.com/")
}

// check returns why a label may not be declared, or nil.
func check(pos diag.Pos, key, value string, mayAggregate bool) *diag.Problem {
	problem := func(fix, format string, args ...any) *diag.Problem {
		return &diag.Problem{Pos: pos, What: fmt.Sprintf(format, args...), Fix: fix}
	}
	switch {
	case len(validation.IsQualifiedName(key)) > 0:
		return problem("use NAME or PREFIX/NAME: PREFIX is a lower-case DNS name, and NAME is at most 63 letters, digits, "+
			"'-', '_' or '.', with a letter or digit at each end", "invalid label key %q", key)
	case len(validation.IsValidLabelValue(value)) > 0:
		return problem("use at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end",
			"invalid value %q for label %s", value, key)
	case Reserved(key):
		return problem("use a key outside olm.* and operators.coreos.com/*", "OLM owns the label key %s", key)
	case !mayAggregate && strings.HasPrefix(key, "rbac.authorization.k8s.io/aggregate-to-"):
		return problem("declare it on the one clusterPermissions entry whose rules you mean to share",
			"label %s here would hand the operator's rights to every admin, editor or viewer", key)
	}
	return nil
}
