package upgrade

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// FormerUnread says what was not checked, and so nothing of whether the upgrade works.
var FormerUnread = rule.ForMember(rule.Doc{
	Name:     "former-unread",
	Family:   finding.OfUpgrade,
	Severity: finding.Warning,
	Finds: "An earlier release cannot be read, or not all of it: a bundle, one of its files, a CRD, or a " +
		"catalog's entry that lacks its files.",
	Why:     "The upgrade from that release was not checked, or only in part.",
	Fix:     "Name a sound copy of the release with --previous, or pass --pull for a catalog.",
	Example: example.Of(example.Write("old/manifests/extra.yaml", "kind: [")),
}, checkFormerUnread)

func checkFormerUnread(m rule.Member, report rule.Report) {
	const fix = "repair it if it is yours, or name a sound copy of it with --previous"
	for _, earlier := range m.Package.UnreadableBefore(m.Release) {
		report.Add(report.At(m.Claim.Place(), fix, "%s cannot be read, so no upgrade from it is checked: %s",
			earlier.Path(), causeOf(earlier.Err)).In(earlier.Ref.Name))
	}
	for _, s := range m.Package.StepsInto(m.Release) {
		if s.IsAside {
			continue
		}
		if s.From.Err != nil {
			report.Add(report.At(m.Claim.Place(), fix, "the upgrade from %s is checked without a file that cannot be read: %s",
				s.From.Path(), causeOf(s.From.Err)).In(s.From.Ref.Name))
		} else if s.IsJudged && s.Err == nil && !s.HasFiles() && m.Ref.Root == "" {
			report.Add(report.At(m.Claim.Place(), "pass --pull, or give its folder with --bundles",
				"the catalog does not hold the files of %s, so most of the upgrade is not checked", s.From.Name()).
				In(s.From.Name()))
		}
	}
}

// causeOf spells the first problem of an error on one line.
func causeOf(err error) string {
	cause := finding.FromError(finding.CannotRun, "", err)[0]
	return strings.TrimPrefix(cause.Pos.String()+": "+cause.What, ": ")
}

var _ = rule.Steps.Add(FormerUnread, func(s *history.Step, report rule.Report) {
	if !s.HasFiles() {
		return
	}
	for _, now := range s.Now.Sorted() {
		was := s.Was.Shipped[now.ID]
		if now.ID.Kind != manifest.CRDKind || was == nil {
			continue
		}
		const format = "the CRD %s of %s does not decode, so its versions, its scope and its schemas are not compared"
		const fix = "compare the two files yourself, and list this under check.accept"
		if was.CRD == nil {
			report.Add(report.At(now.Pos, fix, format, now.ID.Name, s.From.Name()).About(about(now.Ref)))
		} else if now.CRD == nil && s.IsTaken() { // in a tree, the bundle's own check reports it
			report.Add(report.At(now.Pos, fix, format, now.ID.Name, s.To.Name()).About(about(now.Ref)))
		}
	}
})
