package label

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Release is one version of an operator. The names of its fields are those of opm's templates.
type Release struct{ Package, Name, Version string }

// Install holds what the template of a declared value may refer to.
type Install struct {
	Release
	// Namespace is empty if the install namespace is not known.
	Namespace string
}

// AnyRelease and AnyInstall let a template be checked without a bundle.
var (
	AnyRelease = Release{"p", "n", "v"}
	AnyInstall = Install{AnyRelease, "s"}
)

// NamespaceVariable is the variable for the install namespace.
const NamespaceVariable = ".Namespace"

// variables maps the name of each variable to its text.
type variables map[string]string

func (r Release) variables() variables {
	return variables{".Package": r.Package, ".Name": r.Name, ".Version": r.Version}
}

func (in Install) variables() variables {
	all := in.Release.variables()
	all[NamespaceVariable] = in.Namespace
	return all
}

// Only variables are allowed, not all of text/template: a lock file from anywhere must not run loops.
var variable = regexp.MustCompile(`(?s)\{\{\s*(.*?)\s*\}\}`)

// Expand fills in the template of an image's name. what names the template in messages.
func (r Release) Expand(pos finding.Pos, what, template string) (string, error) {
	return r.ForNames().variables().fill(pos, what, template)
}

// Expand fills in the template of a label. what names the template in messages.
func (in Install) Expand(pos finding.Pos, what, template string) (string, error) {
	return Install{in.ForNames(), in.Namespace}.variables().fill(pos, what, template)
}

// ForNames returns the release as a label or a tag spells it. Neither can hold the + of a version, so it becomes _.
func (r Release) ForNames() Release {
	safe := func(s string) string { return strings.ReplaceAll(s, "+", "_") }
	return Release{safe(r.Package), safe(r.Name), safe(r.Version)}
}

func (v variables) fill(pos finding.Pos, what, template string) (filled string, err error) {
	filled = variable.ReplaceAllStringFunc(template, func(match string) string {
		name := variable.FindStringSubmatch(match)[1]
		text, known := v[name]
		switch {
		case !known:
			err = finding.Errorf(pos, finding.Suggest(name, slices.Collect(maps.Keys(v))),
				"%s uses the unknown variable %s", what, match)
		case text == "" && name == NamespaceVariable:
			err = finding.Errorf(pos, NameTheNamespace, "%s uses %s, but the install namespace is not known", what, match)
		case text == "":
			err = finding.Errorf(pos, "set spec.version in the CSV, and the package in metadata/annotations.yaml",
				"%s uses %s, which this bundle does not state", what, match)
		}
		return text
	})
	return filled, err
}

// NameTheNamespace is the fix for a template that needs the install namespace.
const NameTheNamespace = `pin the bundle with --namespace, or deliver the value with "olmlabel policy --all"`

// ExpandText fills in free text. Text with any other {{...}} is some other program's template, and stays whole. So does
// text that uses the namespace where none is known, since other programs have a variable of that name too.
func (in Install) ExpandText(pos finding.Pos, what, text string) (string, error) {
	all := in.variables()
	if in.Namespace == "" {
		delete(all, NamespaceVariable)
	}
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		if _, known := all[match[1]]; !known {
			return text, nil
		}
	}
	return all.fill(pos, what, text)
}

// Uses reports whether a template uses a variable, such as ".Version".
func Uses(template, variable string) bool {
	return slices.Contains(Parts(template), Part{Variable: variable})
}

// Part is a piece of a template: text, or the name of a variable, such as ".Version".
type Part struct{ Text, Variable string }

// Parts cuts a template up. One with an unknown variable is all text.
func Parts(template string) (parts []Part) {
	done := 0
	for _, match := range variable.FindAllStringSubmatchIndex(template, -1) {
		name := template[match[2]:match[3]]
		if _, known := AnyInstall.variables()[name]; !known {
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
