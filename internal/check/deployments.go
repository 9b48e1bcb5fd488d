package check

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
)

func (c *checker) checkDeployments() {
	file := c.Current.CSV
	c.checkOverlaps()
	for i, d := range c.CSV.Deployments {
		entry := append(slices.Clip(field.Deployments), strconv.Itoa(i))
		at := func(path ...string) []string { return slices.Concat(entry, path) }
		s := selector.Selector{LabelSelector: d.Selector, Pos: file.Pos(at("spec", "selector")...)}
		spelled := metav1.FormatLabelSelector(&d.Selector)

		if len(d.Selector.MatchLabels)+len(d.Selector.MatchExpressions) == 0 {
			c.found.Addf(diag.SelectorMismatch, s.Pos, "set spec.selector.matchLabels to labels of the pod template",
				"Deployment %s has no selector", d.Name)
		} else if !s.Matches(file.Strings(field.Labels.Path(field.Pods, i))) {
			c.found.Addf(diag.SelectorMismatch, s.Pos, "give the pod template the selector's labels",
				"the selector of Deployment %s (%s) does not match its pod template, so Kubernetes would refuse it",
				d.Name, spelled)
		}
		if !versionLike.MatchString(d.Name) { // one that is named for its release is replaced, not updated
			c.warnOfVersions(s, "Deployment "+d.Name, "a release that changes it cannot be upgraded to",
				"keep this value as it is in later releases, because Kubernetes lets no Deployment change its selector")
		}

		delivered := file.Strings(field.Labels.Path(field.Deployment, i))
		declared := file.Strings(at("labels"))
		if slices.ContainsFunc(slices.Collect(maps.Keys(declared)), func(k string) bool {
			_, has := delivered[k]
			return !has
		}) {
			c.found.Addf(diag.IgnoredField, file.Pos(at("labels")...), `rename it to label, or run "olmlabel expand"`,
				`OLM ignores "labels" here, so Deployment %s does not get them`, d.Name)
		}
	}
}

// checkOverlaps notes a selector that also takes another deployment's pods. So does the Service that OLM makes of it.
func (c *checker) checkOverlaps() {
	deployments := olm.Deployments(c.CSV)
	var pods []labels.Set
	for _, d := range deployments {
		pods = append(pods, c.Current.CSV.Strings(field.Labels.Path(field.Pods, d.Position)))
	}
	for _, d := range deployments {
		s, err := metav1.LabelSelectorAsSelector(&d.Selector)
		if err != nil || s.Empty() {
			continue
		}
		i := slices.IndexFunc(deployments, func(other *olm.Deployment) bool {
			return other != d && s.Matches(pods[other.Position])
		})
		if i >= 0 {
			c.found.Addf(diag.SelectorOverlap, d.SelectorIn(c.Snapshot).Pos,
				"in a new deployment, select by a label that only its own pods have",
				"the selector of Deployment %s also matches the pods of %s, and so would a webhook Service for it",
				d.Name, deployments[i].Name)
		}
	}
}

// versionLike wants a dot between digits, so that names such as v1 and s3 pass.
var versionLike = regexp.MustCompile(`(^|[-_.v])\d+\.\d+`)

func (c *checker) warnOfVersions(s selector.Selector, owner, risk, fix string) {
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
			c.found.Addf(diag.VersionInSelector, s.Pos, fix,
				"%s selects by %s=%s, which looks like a version; %s", owner, k, values[k][i], risk)
		}
	}
}
