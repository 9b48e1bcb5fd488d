package install

import (
	"fmt"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "min-kube-too-high",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds: "minKubeVersion is above the Kubernetes of an OpenShift version that the bundle is offered on. It is " +
		"a note without --portable.",
	Why:     "The CSV stays Pending there, and the public pipeline refuses the bundle.",
	Fix:     "Lower minKubeVersion, or start the range later.",
	Example: example.Of(example.Annotation("com.redhat.openshift.versions: v4.14")),
}, checkMinKubeTooHigh)

func checkMinKubeTooHigh(b *history.Bundle, report rule.Report) {
	offered, isStated := offeredOn(b)
	tooOld := openshift.Range{Oldest: offered.Oldest, Newest: offered.Oldest - 1}
	for tooOld.Newest < min(offered.Newest, openshift.Newest) &&
		openshift.Kubernetes(tooOld.Newest+1) < minKubeVersion(b) {
		tooOld.Newest++
	}
	if !isStated || tooOld.IsEmpty() {
		return
	}
	f := report.At(b.Current.CSV.Pos("spec", "minKubeVersion"),
		fmt.Sprintf("lower it, or start %s at v4.%d", openshift.Key, tooOld.Newest+1),
		"the bundle is offered on %s, where minKubeVersion 1.%d keeps its CSV Pending", tooOld, minKubeVersion(b))
	if !b.Checks.IsPortable() {
		f = f.AsNote()
	}
	report.Add(f)
}
