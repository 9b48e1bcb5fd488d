package catalogs

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForGroup(rule.Doc{
	Name:     "name-shared",
	Family:   finding.OfCatalog,
	Severity: finding.Note,
	Finds:    "Two packages ship a cluster-scoped object of one name.",
	OnV0:     "The second install overwrites the first one's object.",
	OnV1:     "OLM refuses the second extension.",
	Fix:      "Put the package's name into the object's name.",
	Example: example.Of(
		example.Manifest(viewerRole),
		example.Write("old/manifests/extra.yaml", viewerRole),
		example.Replace("old/metadata/annotations.yaml", "package.v1: lamp", "package.v1: torch"),
	).Then("check old bundle"),
}, checkNameShared)

const viewerRole = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: viewer}}"

func checkNameShared(packages []*history.Package, report rule.Report) {
	reportShared(packages, "ship", func(f *history.Footprint) sets.Set[string] { return f.Names }, report)
}
