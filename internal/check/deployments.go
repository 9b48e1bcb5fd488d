package check

import (
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/inspect"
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
			c.found.Addf(finding.SelectorMismatch, s.Pos, "set spec.selector.matchLabels to labels of the pod template",
				"Deployment %s has no selector", d.Name)
		} else if !s.Matches(file.Strings(field.Labels.Path(field.Pods, i))) {
			c.found.Addf(finding.SelectorMismatch, s.Pos, "give the pod template the selector's labels",
				"the selector of Deployment %s (%s) does not match its pod template, so Kubernetes would refuse it",
				d.Name, spelled)
		}

		delivered := file.Strings(field.Labels.Path(field.Deployment, i))
		declared := file.Strings(at("labels"))
		if slices.ContainsFunc(slices.Collect(maps.Keys(declared)), func(k string) bool {
			_, has := delivered[k]
			return !has
		}) {
			c.found.Addf(label.IgnoredField, file.Pos(at("labels")...), `rename it to label, or run "olmlabel expand"`,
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
			c.found.Addf(finding.SelectorOverlap, d.SelectorIn(c.Snapshot).Pos,
				"in a new deployment, select by a label that only its own pods have",
				"the selector of Deployment %s also matches the pods of %s, and so would a webhook Service for it",
				d.Name, deployments[i].Name)
		}
	}
}

// checkVersionsInSelectors returns the value that each of its messages is about.
func (c *checker) checkVersionsInSelectors() map[string]inspect.SelectorValue {
	values := map[string]inspect.SelectorValue{}
	for _, v := range c.VersionsInSelectors() {
		risk := "during an upgrade the selector misses the other release's pods"
		fix := "take this key out of the selector"
		if v.OfDeployment {
			risk = "the upgrade to a release that changes the value would fail"
			fix = "keep this value as it is in later releases, because Kubernetes lets no Deployment change its selector"
		}
		f := finding.VersionInSelector.At(v.Pos, fix,
			"%s selects by %s=%s, which looks like a version; %s", v.Owner, v.Key, v.Value, risk)
		c.found.Add(f)
		values[f.What] = v.SelectorValue
	}
	return values
}
