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
var variable = regexp.MustCompile(`(?s)\{\{\s*(.*?)\s*\}\}`)

// Expand fills in a template. Neither a label nor a tag can hold the + of a version, so it becomes _.
// what names the template in messages.
func (r Release) Expand(pos diag.Pos, what, template string) (string, error) {
	return r.ForNames().expand(pos, what, template)
}

// ForNames returns the release as a label or a tag spells it.
func (r Release) ForNames() Release {
	safe := func(s string) string { return strings.ReplaceAll(s, "+", "_") }
	return Release{safe(r.Package), safe(r.Name), safe(r.Version)}
}

func (r Release) expand(pos diag.Pos, what, template string) (filled string, err error) {
	filled = variable.ReplaceAllStringFunc(template, func(match string) string {
		name := variable.FindStringSubmatch(match)[1]
		text, known := r.variables()[name]
		switch {
		case !known:
			err = diag.Errorf(pos, diag.Suggest(name, []string{".Package", ".Name", ".Version"}),
				"%s uses the unknown variable %s", what, match)
		case text == "":
			err = diag.Errorf(pos, "set spec.version in the CSV, and the package in metadata/annotations.yaml",
				"%s uses %s, which this bundle does not state", what, match)
		}
		return text
	})
	return filled, err
}

// ExpandText fills in free text. Text with any other {{...}} is some other program's template, and stays whole.
func (r Release) ExpandText(pos diag.Pos, what, text string) (string, error) {
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		if _, known := r.variables()[match[1]]; !known {
			return text, nil
		}
	}
	return r.expand(pos, what, text)
}

// Part is a piece of a template: text, or the name of a variable, such as ".Version".
type Part struct{ Text, Variable string }

// Parts cuts a template up. One with an unknown variable is all text.
func Parts(template string) (parts []Part) {
	done := 0
	for _, match := range variable.FindAllStringSubmatchIndex(template, -1) {
		name := template[match[2]:match[3]]
		if _, known := AnyRelease.variables()[name]; !known {
			return []Part{{Text: template}}
		}
		if match[0] > done {
			parts = append(parts, Part{Text: template[done:match[0]]})
		}
		parts = append(parts, Part{Variable: name})
		done = match[1]
	}
	if done < len(template) || done == 0 {
		parts = append(parts, Part{Text: template[done:]})
	}
	return parts
}

func (r Release) variables() map[string]string {
	return map[string]string{".Package": r.Package, ".Name": r.Name, ".Version": r.Version}
}
