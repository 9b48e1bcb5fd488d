package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForMember(rule.Doc{
	Name:     "previous-unknown",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds:    "With --since, git does not tell which release users run. It is a note unless the clone is shallow.",
	Why:      "The upgrade is then not checked, or is checked from a commit that was never published.",
	Fix:      "Tag each release with its version, or name the published one with --previous.",
	Example: example.Of(
		example.Delete("old"),
		example.Commit(),
		example.CSV("displayName: Lamp", "displayName: Light"),
	).Then("check --since main bundle"),
}, checkPreviousUnknown)

func checkPreviousUnknown(m rule.Member, report rule.Report) {
	published := m.Package.Published(m.Release)
	const fix = "tag each release with its version, or name the published one with --previous or check.previous"
	if published.Missing != "" {
		f := report.At(m.Claim.Edges(), fix,
			"the CSV replaces %s, which no tag or commit has, so that upgrade is not checked", published.Missing).AsNote()
		if published.IsShallow {
			f.Fix = git.Unshallow
			f = f.As(finding.Warning)
		}
		report.Add(f)
	}
	if r := published.Untagged; r != nil {
		f := report.At(m.Claim.Edges(), fix,
			"no tag says which commit was published as %s, so the upgrade is checked from the last, %s", r.Name(), r.Origin)
		former := m.Package.Former(m.Release)
		f.IsQuiet = former != nil && former.Name() == m.Name() // it matters when a release is made
		report.Add(f.AsNote())
	}
}
