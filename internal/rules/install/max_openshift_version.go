package install

import (
	"cmp"
	"iter"
	"slices"

	"github.com/blang/semver/v4"
	goyaml "go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "max-openshift-version",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds: "olm.maxOpenShiftVersion is not MAJOR.MINOR, or has two values. It is a note if it is below the end " +
		"of the bundle's OpenShift range.",
	Why: "The install works, and then blocks the minor upgrades of the cluster.",
	Fix: `Write it once, such as "4.18", and keep it at the end of the range.`,
	Example: example.Of(
		example.Write("bundle/metadata/properties.yaml", "properties: [{type: olm.maxOpenShiftVersion, value: 4.18.2}]")),
}, checkMaxOpenShiftVersion)

const maxVersionProperty = "olm.maxOpenShiftVersion"

// checkMaxOpenShiftVersion mirrors OLM v0's operators/openshift/helpers.go.
func checkMaxOpenShiftVersion(b *history.Bundle, report rule.Report) {
	const blocks = "so OLM blocks every minor upgrade of the cluster"
	first := ""
	for pos, value := range maxVersions(b) {
		v, err := semver.ParseTolerant(value)
		offered, isStated := offeredOn(b)
		switch {
		case err != nil || !v.Equals(semver.Version{Major: v.Major, Minor: v.Minor}):
			report.Addf(pos, `write it as "4.18"`, "%s is %q, and not MAJOR.MINOR, %s", maxVersionProperty, value, blocks)
		case first != "" && first != value:
			report.Addf(pos, "remove one", "%s is both %s and %s, %s", maxVersionProperty, first, value, blocks)
		case isStated && v.Major == 4 &&
			(int(v.Minor) < offered.Oldest || (offered.IsBounded() && int(v.Minor) < offered.Newest)):
			report.Add(report.At(pos, "raise it, or end "+openshift.Key+" there",
				"%s is %s, so no cluster upgrades beyond that, though the bundle is offered on %s",
				maxVersionProperty, value, offered).AsNote())
		}
		first = cmp.Or(first, value)
	}
}

// maxVersions yields the values in metadata/ and in the CSV's olm.properties.
func maxVersions(b *history.Bundle) iter.Seq2[finding.Pos, string] {
	return func(yield func(finding.Pos, string) bool) {
		visit := func(list *goyaml.Node, place func(*goyaml.Node) finding.Pos) bool {
			return !slices.ContainsFunc(yamledit.Items(list), func(n *goyaml.Node) bool {
				return yamledit.Text(yamledit.Get(n, "type")) == maxVersionProperty &&
					!yield(place(n), yamledit.Text(yamledit.Get(n, "value")))
			})
		}
		for _, doc := range b.Metadata {
			if !visit(yamledit.Get(doc.Root, "properties"), doc.Pos) {
				return
			}
		}
		at := []string{"metadata", "annotations", "olm.properties"}
		if doc, err := yamledit.Parse("", []byte(b.Current.CSV.Text(at...))); err == nil {
			visit(doc.Root, func(*goyaml.Node) finding.Pos { return b.Current.CSV.Pos(at...) })
		}
	}
}
