package config

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Glob matches names: * is any text, ? one character, [a-z] one of a set, and [!a-z] or [^a-z] one outside it.
// An empty one matches all.
type Glob string

// Pattern returns the glob as a regular expression, which CEL can read too.
func (g Glob) Pattern() string {
	var out strings.Builder
	inSet := false
	rest := []rune(cmp.Or(string(g), "*"))
	for i := 0; i < len(rest); i++ {
		switch r := rest[i]; {
		case r == '\\' && i+1 < len(rest):
			i++
			out.WriteString(quoteRune(rest[i]))
		case inSet && (r == '!' || r == '^') && strings.HasSuffix(out.String(), "[") && rest[i-1] == '[':
			out.WriteByte('^')
		case inSet && (r == ']' || r == '-'):
			inSet = r == '-'
			out.WriteRune(r)
		case inSet:
			out.WriteString(quoteRune(r))
		case r == '[':
			inSet = true
			out.WriteByte('[')
		case r == '*':
			out.WriteString(".*")
		case r == '?':
			out.WriteByte('.')
		default:
			out.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return "^" + out.String() + "$"
}

func quoteRune(r rune) string {
	if r == '-' {
		return `\-`
	}
	return regexp.QuoteMeta(string(r))
}

// Example returns a name that the glob matches, unless it has a set.
func (g Glob) Example() string {
	return strings.NewReplacer("*", "a", "?", "a", `\`, "").Replace(cmp.Or(string(g), "*"))
}

// Matcher returns the test for a name. A glob that is not valid matches none.
func (g Glob) Matcher() func(name string) bool {
	pattern, err := regexp.Compile(g.Pattern())
	if err != nil {
		return func(string) bool { return false }
	}
	return pattern.MatchString
}

func (g Glob) validate(pos finding.Pos) error {
	_, syntax := path.Match(string(g), "")
	if _, err := regexp.Compile(g.Pattern()); err == nil && syntax == nil {
		return nil
	}
	return finding.Errorf(pos,
		"use * for any text, ? for one character, [a-z] for one of a range and [!a-z] for any other",
		"the name %q is not a glob", g)
}
