package catalogs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForPackage(rule.Doc{
	Name:     "metadata-form",
	Family:   finding.OfCatalog,
	Severity: finding.Warning,
	Finds:    "A catalog in catalogs/v4.17 or later has olm.bundle.object.",
	Why:      "The public pipeline refuses it. Those versions need olm.csv.metadata, which takes far less memory.",
	Fix:      "Render it with --migrate-level bundle-object-to-csv-metadata.",
}, checkMetadataForm)

var catalogForOpenShift = regexp.MustCompile(`(^|/)catalogs/v4\.(\d{1,4})(/|$)`)

func checkMetadataForm(p *history.Package, report rule.Report) {
	match := catalogForOpenShift.FindStringSubmatch(filepath.ToSlash(p.Source))
	if p.Catalog == nil || match == nil {
		return
	}
	minor, _ := strconv.Atoi(match[2]) // the pattern allows only a few digits
	inlined := slices.DeleteFunc(p.Sorted(), func(r *graph.Release) bool {
		return p.Catalog.Bundles[r.Name] == nil || !p.Catalog.Bundles[r.Name].HasObjects()
	})
	if minor < int(openshift.CSVMetadata) || len(inlined) == 0 {
		return
	}
	report.Add(finding.Listing(graph.NamesOf(inlined), func(names []string) finding.Problem {
		return report.At(inlined[len(inlined)-1].Place(), "render it with --migrate-level bundle-object-to-csv-metadata",
			"the catalog for OpenShift 4.%d must have olm.csv.metadata, and has olm.bundle.object for %s",
			minor, finding.Some(names))
	}))
}
