package install

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/dockerfile"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "dockerfile-differs",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds: "A LABEL in the bundle's Dockerfile differs from its annotations. Channels, metrics and test settings " +
		"do not count, because opm and OLM read them only from the annotations.",
	Why: "Tools that read the image's labels see another bundle than tools that read its files.",
	Fix: "Make the two agree.",
	Example: example.Of(example.Write("bundle.Dockerfile",
		"FROM scratch\nLABEL operators.operatorframework.io.bundle.package.v1=light\nCOPY bundle/manifests /manifests/")),
}, checkDockerfile)

// checkDockerfile compares the image's labels with the annotations. Some tools read the one, and some the other.
func checkDockerfile(b *history.Bundle, report rule.Report) {
	if b.Dir == "" {
		return
	}
	f, err := dockerfile.Find(b.Disk, b.Dir)
	finding.Each(err, func(p *finding.Problem) { report.Addf(p.Pos, p.Fix, "%s", p.What) })
	if f == nil {
		return
	}
	keys := slices.DeleteFunc(f.Differing(b.Annotations), dockerfile.IsReadOnlyFromAnnotations)
	if len(keys) == 0 {
		return
	}
	var differences []string
	for _, key := range keys {
		differences = append(differences, f.SpellDifference(key, b.Annotations))
	}
	report.Addf(finding.Pos{File: f.Name, Line: f.Labels[keys[0]].Line}, "make the two agree",
		"%s", strings.Join(differences, "; "))
}
