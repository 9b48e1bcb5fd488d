package upgrade

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "service-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds:    "A Service that has a stand-in gets other ports or another selector than in the earlier release.",
	OnV0: "OLM replaces a shipped Service at once, so the running version's webhooks are cut off while the " +
		"upgrade is Pending.",
	OnV1:    "It does not arise.",
	Fix:     "Expand this release with --skip-kind Service.",
	Example: example.Of(example.CSV("containerPort: 443", "containerPort: 8443"), example.Expand()),
}, checkServiceChanged)

// OLM replaces a shipped Service when the InstallPlan runs, but its own only once the new version installs.
func checkServiceChanged(s *history.Step, report rule.Report) {
	services := s.Now.Installs[s.Target].Services
	for _, name := range slices.Sorted(maps.Keys(services)) {
		now := services[name]
		was, existed := s.Was.Installs[s.Target].Services[name]
		if !existed || now.StandIn.File == "" || equality.Semantic.DeepEqual(was.Spec, now.Spec) {
			continue
		}
		change := report.At(now.StandIn, "expand this release with --skip-kind Service",
			"Service %s has other ports or another selector than in %s", name, s.From.Name())
		service := finding.Object{APIVersion: "v1", Kind: "Service", Name: name}
		report.Add(judged(change.About(about(service)), verdictOn(s, olm.ServiceChanged))...)
	}
}
