package install

import (
	"cmp"
	"regexp"
	"strings"

	goyaml "go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "version-as-number",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds:    "A version in metadata/ is written as a number that ends in a zero, such as 4.20.",
	Why:      "opm reads 4.20 as 4.2. As olm.maxOpenShiftVersion, that blocks every minor upgrade of the cluster.",
	Fix:      "Put the version in quotes.",
	Example: example.Of(
		example.Write("bundle/metadata/properties.yaml", "properties: [{type: olm.maxOpenShiftVersion, value: 4.20}]")),
}, checkVersionNumbers)

// losesZero matches the numbers that read as another version once they are decoded.
var losesZero = regexp.MustCompile(`^\d+\.\d+0$`)

// checkVersionNumbers looks at the properties, annotations and dependencies.
func checkVersionNumbers(b *history.Bundle, report rule.Report) {
	warn := func(pos finding.Pos, key, number string) {
		report.Addf(pos, "put it in quotes",
			"%s is the number %s, which opm can turn into %s", key, number, strings.TrimRight(number, "0"))
	}
	for _, doc := range b.Metadata {
		eachNumber(doc.Root, "", func(key string, n *goyaml.Node) { warn(doc.Pos(n), key, n.Value) })
	}
	at := []string{"metadata", "annotations", "olm.properties"}
	// Its JSON keeps the zero, but a catalog that is rendered as YAML does not.
	if doc, err := yamledit.Parse("", []byte(b.Current.CSV.Text(at...))); err == nil {
		eachNumber(doc.Root, "", func(key string, n *goyaml.Node) { warn(b.Current.CSV.Pos(at...), key, n.Value) })
	}
}

// eachNumber visits the numbers that lose a zero, each with its key, or with the type of its property.
func eachNumber(n *goyaml.Node, key string, visit func(key string, n *goyaml.Node)) {
	for _, e := range yamledit.Entries(n) {
		eachNumber(e.Value, cmp.Or(yamledit.Text(yamledit.Get(n, "type")), e.Key.Value), visit)
	}
	for _, item := range yamledit.Items(n) {
		eachNumber(item, key, visit)
	}
	if !yamledit.IsNull(n) && !yamledit.IsText(n) && losesZero.MatchString(yamledit.Resolve(n).Value) {
		visit(key, yamledit.Resolve(n))
	}
}
