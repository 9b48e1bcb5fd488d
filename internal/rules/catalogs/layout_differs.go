package catalogs

import (
	"path/filepath"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForMember(rule.Doc{
	Name:     "layout-differs",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "A release in a tree is one folder deeper than its siblings, or has its manifests elsewhere.",
	Why:      "olmlabel finds its files, and the tools that build the catalog do not.",
	Fix:      "Give it the layout of the others.",
}, checkLayoutDiffers)

func checkLayoutDiffers(m rule.Member, report rule.Report) {
	if m.Ref.Root == "" || !m.HasOwnFolder() {
		return
	}
	for _, sibling := range slices.Backward(m.Package.Members) {
		isUsual := sibling.Manifests == tree.Manifests && sibling.HasOwnFolder()
		if isUsual && filepath.Dir(sibling.Ref.Name) == filepath.Dir(filepath.Dir(m.Ref.Name)) {
			report.Addf(m.Claim.Place(), "move manifests/ and metadata/ up into "+filepath.Dir(m.Ref.Name),
				"the release %s is one folder deeper than %s, so a catalog's tools will not find it", m.Ref.Name, sibling.Ref.Name)
			return
		}
		if isUsual && m.Manifests != tree.Manifests && filepath.Dir(sibling.Ref.Name) == filepath.Dir(m.Ref.Name) {
			report.Addf(m.Claim.Place(), "move them into "+filepath.Join(m.Ref.Name, tree.Manifests),
				"the release %s does not have its files in manifests/, as %s does, so a catalog's tools will not find them",
				m.Ref.Name, sibling.Ref.Name)
			return
		}
	}
}
