package label

import (
	"regexp"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// Release holds what a value's template may refer to. The names are those of opm's templates.
type Release struct{ Package, Name, Version string }

// AnyRelease lets a template be checked without a bundle.
var AnyRelease = Release{"p", "n", "v"}

// Only variables are allowed, not all of text/template: a lock file from anywhere must not run loops.
var variable = regexp.MustCompile(`\{\{\s*(.*?)\s*\}\}`)

// Fill fills in a value's template, and checks the label that results.
func (r Release) Fill(pos diag.Pos, key, value string, mayAggregate bool) (string, error) {
	var err error
	filled := variable.ReplaceAllStringFunc(value, func(match string) string {
		name := variable.FindStringSubmatch(match)[1]
		text, known := map[string]string{".Package": r.Package, ".Name": r.Name, ".Version": r.Version}[name]
		switch {
		case !known:
			err = diag.Errorf(pos, diag.Suggest(name, []string{".Package", ".Name", ".Version"}), "label %s uses the unknown variable %s", key, match)
		case text == "":
			err = diag.Errorf(pos, "set spec.version in the CSV, and the package in metadata/annotations.yaml",
				"label %s uses %s, which this bundle does not state", key, match)
		}
		return strings.ReplaceAll(text, "+", "_") // a label cannot hold a version's build suffix otherwise
	})
	if problem := Check(pos, key, filled, mayAggregate); err == nil && problem != nil {
		err = problem
	}
	return filled, err
}
