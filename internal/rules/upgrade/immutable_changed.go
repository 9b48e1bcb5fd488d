package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "immutable-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds: "A shipped object changes a field that Kubernetes keeps fixed: a binding's roleRef, a PriorityClass's " +
		"value or preemptionPolicy, a Secret's type, immutable data, a Service's address, IP family, load balancer " +
		"class or health check port, or a CRD's kind.",
	OnV0: "The InstallPlan fails.",
	OnV1: "The upgrade fails, and the ClusterExtension keeps retrying.",
	Fix:  "Restore the field, or give the object a new name.",
	Example: example.Of(
		example.Write("old/manifests/extra.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: lamp}}"),
		example.Manifest("{apiVersion: v1, kind: Secret, metadata: {name: lamp}, type: example.com/key}")),
}, checkImmutableChanged)

func checkImmutableChanged(s *history.Step, report rule.Report) {
	for _, now := range s.Now.Sorted() {
		was := s.Was.Shipped[now.ID]
		if was == nil {
			continue
		}
		changes := was.Frozen.ChangesTo(now.Frozen)
		if was.CRD != nil && now.CRD != nil && was.CRD.Kind != now.CRD.Kind {
			changes["spec.names.kind"] = fmt.Sprintf("its spec.names.kind was %s, and is %s", was.CRD.Kind, now.CRD.Kind)
		}
		if len(changes) == 0 {
			continue
		}
		change := report.At(now.Pos, "restore it, or give the object a new name",
			"Kubernetes refuses to update %s from %s: %s",
			now.ID, s.From.Name(), strings.Join(slices.Sorted(maps.Values(changes)), "; "))
		change = change.About(about(now.Ref)).OfEach(slices.Sorted(maps.Keys(changes)))
		report.Add(judged(change, verdictOn(s, olm.ImmutableChanged))...)
	}
}
