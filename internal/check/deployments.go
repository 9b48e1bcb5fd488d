package check

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/selector"
)

func (c *checker) checkDeployments() {
	before, file := &csv.CSV{}, c.Current.CSV
	if p := c.previous; p != nil && p.Release.Package != c.Release.Package {
		c.cannotRun(diag.Errorf(diag.Pos{File: "--previous"}, "give an earlier release of the same operator",
			"%s is of the package %q, and %s of %q", p.Tree.Name, p.Release.Package, c.Tree.Name, c.Release.Package))
	} else if p != nil {
		before = p.CSV
	}
	for i, d := range c.CSV.Deployments {
		entry := append(slices.Clip(field.Deployments), strconv.Itoa(i))
		at := func(path ...string) []string { return slices.Concat(entry, path) }
		s := selector.Selector{LabelSelector: d.Selector, Pos: file.Pos(at("spec", "selector")...)}
		spelled := metav1.FormatLabelSelector(&d.Selector)

		if len(d.Selector.MatchLabels)+len(d.Selector.MatchExpressions) == 0 {
			c.found.Addf("selector-mismatch", s.Pos, "set spec.selector.matchLabels to labels of the pod template", "Deployment %s has no selector", d.Name)
		} else if !s.Matches(file.Strings(field.Labels.Path(field.Pods, i))) {
			c.found.Addf("selector-mismatch", s.Pos, "give the pod template the selector's labels",
				"the selector of Deployment %s (%s) does not match its pod template, so Kubernetes would refuse it", d.Name, spelled)
		}
		if old, ok := deploymentOf(before, d.Name); ok && !equality.Semantic.DeepEqual(old.Selector, d.Selector) {
			c.found.Addf("selector-changed", s.Pos, "restore the selector, or rename the deployment so that OLM replaces it",
				"the selector of Deployment %s was %s in %s and is %s now; a selector is immutable, so the upgrade would fail",
				d.Name, metav1.FormatLabelSelector(&old.Selector), before.Name, spelled)
		}
		if !versionLike.MatchString(d.Name) { // one that is named for its release is replaced, not updated
			c.warnOfVersions(s, "Deployment "+d.Name, "a release that changes it cannot be upgraded to")
		}

		delivered, declared := file.Strings(field.Labels.Path(field.Deployment, i)), file.Strings(at("labels"))
		if slices.ContainsFunc(slices.Collect(maps.Keys(declared)), func(k string) bool { _, has := delivered[k]; return !has }) {
			c.found.Addf("ignored-field", file.Pos(at("labels")...), `rename it to label, or run "olmlabel expand"`,
				`OLM ignores "labels" here, so Deployment %s does not get them`, d.Name)
		}
	}
}

func deploymentOf(c *csv.CSV, name string) (csv.Deployment, bool) {
	if i := slices.IndexFunc(c.Deployments, func(d csv.Deployment) bool { return d.Name == name }); i >= 0 {
		return c.Deployments[i], true
	}
	return csv.Deployment{}, false
}

// versionLike wants a dot between digits, so that names such as v1 and s3 pass.
var versionLike = regexp.MustCompile(`(^|[-_.v])\d+\.\d+`)

func (c *checker) warnOfVersions(s selector.Selector, owner, risk string) {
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
			c.found.Addf("version-in-selector", s.Pos, "keep this value the same in every release, and select by labels without a version in new objects",
				"%s selects by %s=%s, which looks like a version; %s", owner, k, values[k][i], risk)
		}
	}
}
