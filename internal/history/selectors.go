package history

import (
	"maps"
	"regexp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// SelectorValue is a value in one of an object's selectors.
type SelectorValue struct{ Owner, Key, Value string }

// VersionInSelector is a selector's value that looks like a version.
type VersionInSelector struct {
	SelectorValue
	Pos finding.Pos
	// Object is that of the file.
	Object finding.Object
	// OfDeployment is set for the selector of one of the CSV's deployments.
	OfDeployment bool
}

// VersionLike matches a value that looks like a version. It needs a dot between digits, so v1 and s3 do not match.
var VersionLike = regexp.MustCompile(`(^|[-_.v])\d+\.\d+`)

// VersionsInSelectors returns the version-like values in the selectors of the deployments and the other manifests.
func (b *Bundle) VersionsInSelectors() (out []VersionInSelector) {
	for _, d := range olm.Deployments(b.CSV) {
		if !VersionLike.MatchString(d.Name) { // one that is named for its release is replaced, not updated
			out = append(out, versionsIn(d.SelectorIn(b.Snapshot), "Deployment "+d.Name, b.Current.CSV)...)
		}
	}
	for _, m := range b.Current.All {
		// A release's own pods and webhooks may well select by its version.
		if m == b.Current.CSV || manifest.IsStandIn(m.File) {
			continue
		}
		for _, s := range m.Selectors {
			out = append(out, versionsIn(s, m.ID.String(), m)...)
		}
	}
	return out
}

func versionsIn(s selector.Selector, owner string, file *manifest.Manifest) (out []VersionInSelector) {
	ofDeployment := file.ID.Kind == v1alpha1.ClusterServiceVersionKind
	values := map[string][]string{}
	for k, v := range s.MatchLabels {
		values[k] = []string{v}
	}
	for _, e := range s.MatchExpressions {
		values[e.Key] = append(values[e.Key], e.Values...)
	}
	delete(values, "controller-tools.k8s.io") // old kubebuilder projects have "1.0" here, for good
	for _, k := range slices.Sorted(maps.Keys(values)) {
		if i := slices.IndexFunc(values[k], VersionLike.MatchString); i >= 0 {
			out = append(out, VersionInSelector{SelectorValue{owner, k, values[k][i]}, s.Pos, file.Ref(), ofDeployment})
		}
	}
	return out
}
