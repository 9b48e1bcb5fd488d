package check

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/webhooks"
)

// checkServices guards an upgrade that stays Pending. OLM v0 replaces a shipped Service when the InstallPlan runs,
// but its own only once the new version installs.
func (c *checker) checkServices() {
	if c.previous == nil || c.previous.Release.Package != c.Release.Package {
		return
	}
	before := webhookServices(c.previous.CSV)
	for name, now := range webhookServices(c.CSV) {
		m := c.Current.Find(manifest.ID{Kind: "Service", Name: name})
		if was, ok := before[name]; ok && m != nil && manifest.IsStandIn(m.File) && !equality.Semantic.DeepEqual(was, now) {
			c.found.Addf("service-changed", m.Pos("spec"), "expand this release with --skip-kind Service",
				"Service %s has other ports or another selector than in %s; while the upgrade is Pending, the running version's webhooks would not be reached",
				name, c.previous.CSV.Name)
		}
	}
}

func webhookServices(c *csv.CSV) map[string]corev1.ServiceSpec {
	out := map[string]corev1.ServiceSpec{}
	servers, _ := webhooks.Servers(c, "") // an error is reported with the plan
	for _, s := range servers {
		spec := s.Service.Spec
		slices.SortFunc(spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Port, b.Port) })
		out[s.Service.Name] = spec
	}
	return out
}
