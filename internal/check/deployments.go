package check

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

func (c *checker) checkDeployments() {
	if p := c.Previous; p != nil && p.Package != c.Package {
		c.cannotRun(diag.Errorf(diag.Pos{File: "--previous"}, "give an earlier release of the same operator",
			"%s is of the package %q, and %s of %q", p.Tree.Name, p.Package, c.Tree.Name, c.Package))
		c.Previous = nil
	}
	for _, d := range c.CSV.Deployments {
		at := func(path ...string) []string { return append(c.Set.DeploymentPath(d.Name), path...) }
		selector := manifest.Selector{LabelSelector: d.Selector, Pos: c.Set.CSV.Pos(at("spec", "selector")...)}
		spelled := metav1.FormatLabelSelector(&d.Selector)

		if len(d.Selector.MatchLabels)+len(d.Selector.MatchExpressions) == 0 {
			c.add("selector-mismatch", selector.Pos, "set spec.selector.matchLabels to labels of the pod template", "Deployment %s has no selector", d.Name)
		} else if !selector.Matches(c.Set.CSV.LabelsAt(at("spec", "template", "metadata", "labels"))) {
			c.add("selector-mismatch", selector.Pos, "give the pod template the selector's labels",
				"the selector of Deployment %s (%s) does not match its pod template, so Kubernetes would refuse it", d.Name, spelled)
		}
		if old, ok := c.previous(d.Name); ok && !equality.Semantic.DeepEqual(old.Selector, d.Selector) {
			c.add("selector-changed", selector.Pos, "restore the selector, or rename the deployment so that OLM replaces it",
				"the selector of Deployment %s was %s in %s and is %s now; a selector is immutable, so the upgrade would fail",
				d.Name, metav1.FormatLabelSelector(&old.Selector), c.Previous.CSV.Name, spelled)
		}
		if !versionLike.MatchString(d.Name) { // one that is named for its release is replaced, not updated
			c.warnOfVersions(selector, "Deployment "+d.Name, "a release that changes it cannot be upgraded to")
		}

		delivered, declared := c.Set.CSV.LabelsAt(at("label")), c.Set.CSV.LabelsAt(at("labels"))
		if slices.ContainsFunc(slices.Collect(maps.Keys(declared)), func(k string) bool { _, has := delivered[k]; return !has }) {
			c.add("ignored-field", c.Set.CSV.Pos(at("labels")...), `rename it to label, or run "olmlabel expand"`,
				`OLM ignores "labels" here, so Deployment %s does not get them`, d.Name)
		}
	}
}

func (c *checker) previous(deployment string) (csv.Deployment, bool) {
	if c.Previous != nil {
		for _, d := range c.Previous.CSV.Deployments {
			if d.Name == deployment {
				return d, true
			}
		}
	}
	return csv.Deployment{}, false
}

// versionLike wants a dot between digits, so that names such as v1 and s3 pass.
var versionLike = regexp.MustCompile(`(^|[-_.v])\d+\.\d+`)

func (c *checker) warnOfVersions(s manifest.Selector, owner, risk string) {
	values := map[string][]string{}
	for k, v := range s.MatchLabels {
		values[k] = []string{v}
	}
	for _, e := range s.MatchExpressions {
		values[e.Key] = append(values[e.Key], e.Values...)
	}
	delete(values, "controller-tools.k8s.io") // old kubebuilder projects have "1.0" here, for good
	for k := range values {
		if i := slices.IndexFunc(values[k], versionLike.MatchString); i >= 0 {
			c.add("version-in-selector", s.Pos, "keep this value the same in every release, and select by labels without a version in new objects",
				"%s selects by %s=%s, which looks like a version; %s", owner, k, values[k][i], risk)
		}
	}
}
