package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForMember(rule.Doc{
	Name:     "version-in-selector",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds:    "A selector has a value that looks like a version, and the Deployment's name has none.",
	Why:      "A release that changes the value changes the selector, and so cannot be upgraded to.",
	Fix:      "Keep the value as it is in later releases.",
	Example: example.Of(
		example.CSV("labels: {app: lamp}", "labels: {app: lamp, version: 1.1.0}"),
		example.CSV("matchLabels: {app: lamp}", "matchLabels: {app: lamp, version: 1.1.0}"),
	).Then("check bundle"),
}, checkVersionInSelector)

func checkVersionInSelector(m rule.Member, report rule.Report) {
	for _, v := range m.VersionLike {
		if isConstant(m, v.SelectorValue) {
			continue
		}
		risk := "during an upgrade the selector misses the other release's pods"
		fix := "take this key out of the selector"
		if v.OfDeployment {
			risk = "the upgrade to a release that changes the value would fail"
			fix = "keep this value as it is in later releases, because Kubernetes lets no Deployment change its selector"
		}
		f := report.At(v.Pos, fix, "%s selects by %s=%s, which looks like a version; %s", v.Owner, v.Key, v.Value, risk)
		report.Add(f.In(v.Owner + " " + v.Key).About(about(v.Object)))
	}
}

// isConstant reports whether a value is the same in every release that has its key. It takes two versions to know that.
func isConstant(m rule.Member, value history.SelectorValue) bool {
	isInAnother := false
	for _, other := range m.Package.Around(m.Release) {
		for _, v := range other.VersionLike {
			if v.Owner == value.Owner && v.Key == value.Key && v.Value != value.Value {
				return false
			}
			isInAnother = isInAnother || (v.SelectorValue == value && other.Claim.VersionText() != m.Claim.VersionText())
		}
	}
	return isInAnother
}
