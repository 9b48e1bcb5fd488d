package catalogs

import (
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForMember(rule.Doc{
	Name:     "release-edited",
	Family:   finding.OfCatalog,
	Severity: finding.Note,
	Finds:    "A change to a version that was there before alters what it installs.",
	Why:      "Clusters that have the version never get the change.",
	Fix:      "Publish the change as a new version.",
	Example:  example.Of(example.Commit(), example.Container("args: [--bright]")).Then("check --since main bundle"),
}, checkReleaseEdited)

func checkReleaseEdited(m rule.Member, report rule.Report) {
	was := m.Package.Former(m.Release)
	if was == nil || was.Name() != m.Name() || was.Files == m.Files {
		return
	}
	d, err := diff.Between(was, m.Release)
	if err != nil || !d.ChangesInstall() { // the bundle's own check has the error
		return
	}
	f := report.At(m.Claim.Place(),
		"none is needed if "+m.Name()+" is not released yet; otherwise publish the change as a new version",
		"%s installs other objects or values than at %s. Clusters that already run this version never get the change",
		m.Name(), was.Origin)
	f.IsQuiet = !m.HasOwnFolder() // that is how the next release comes about
	report.Add(f)
}
