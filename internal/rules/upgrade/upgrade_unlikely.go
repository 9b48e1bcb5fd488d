package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForMember(rule.Doc{
	Name:     "upgrade-unlikely",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds: "The bundle has a lower version than --previous, or names only other earlier releases. Or --previous " +
		"is a tree or a catalog without the bundle's package.",
	Why:     "The comparison may be of a step that no cluster takes.",
	Fix:     "Swap the two releases, or update spec.replaces.",
	Example: example.Of(example.CSV("replaces: lamp.v1.0.0", "replaces: lamp.v0.9.0")),
}, checkUpgradeUnlikely)

// checkUpgradeUnlikely only notes, since a catalog has the last word on edges.
func checkUpgradeUnlikely(m rule.Member, report rule.Report) {
	if m.Package.IsNotInPrevious && m.Ref.Root == "" {
		report.Addf(m.Claim.Place(), "none is needed if the package is new",
			"--previous has no release of the package %s, so it gives no upgrade to check", m.Package.Name)
	}
	named := m.Claim.Named()
	for _, from := range m.Package.Given {
		if m.Claim.IsBelow(from.Claim.Release) {
			report.Addf(m.Claim.Place(), "swap the two, unless you mean to go back",
				"%s has a lower version than %s, so this is no upgrade", m.Name(), from.Name())
		} else if from.Claim.IsBelow(m.Claim.Release) && len(named) > 0 && !m.Claim.Follows(from.Claim.Release) {
			report.Addf(m.Claim.Place(),
				"update spec.replaces, unless your catalog has this edge or you mean to span several releases. "+
					"If that release was never published, give --previous the one that was",
				"the CSV follows %s, and not %s", finding.Some(named), from.Name())
		}
	}
}
