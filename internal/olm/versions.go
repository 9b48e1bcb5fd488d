package olm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/label"
)

// Versions knows the names of an operator's other versions, and which labels are true of this one alone.
type Versions struct {
	Name string
	// Prefix is the name up to its version, or "" if it has none.
	Prefix string
	// Version is spelled as in a label.
	Version string
}

var (
	numbered    = regexp.MustCompile(`^(.*?[._-]v?)\d+\.\d+`)
	fullVersion = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// VersionsOf starts from one release.
func VersionsOf(r label.Release) Versions {
	v := Versions{Name: r.Name, Version: strings.ReplaceAll(r.Version, "+", "_")}
	prefix, ok := strings.CutSuffix(v.Name, r.Version)
	if ok && r.Version != "" && prefix == strings.TrimRight(prefix, "0123456789") {
		v.Prefix = prefix
	} else if match := numbered.FindStringSubmatch(v.Name); match != nil {
		v.Prefix = match[1]
	}
	return v
}

// Pattern matches the name of every version's CSV, and of no operator that only starts the same.
func (v Versions) Pattern() string {
	if v.Prefix == "" {
		return "^" + regexp.QuoteMeta(v.Name) + "$"
	}
	versions := []string{`[0-9]+[.][0-9]+([.][0-9]+([-+.].*)?)?`}
	if own := v.Name[len(v.Prefix):]; !regexp.MustCompile("^" + versions[0] + "$").MatchString(own) {
		versions = append(versions, regexp.QuoteMeta(own))
	}
	return "^" + regexp.QuoteMeta(v.Prefix) + "(" + strings.Join(versions, "|") + ")$"
}

// States reports whether a label may be untrue of another version.
func (v Versions) States(key, value string) bool {
	return v.Version != "" && strings.Contains(value, v.Version) || fullVersion.MatchString(value) ||
		strings.HasSuffix(strings.ToLower(key), "version") && strings.ContainsAny(value, "0123456789")
}

// Follows reports whether a label's value for another version can be read off that version's name.
func (v Versions) Follows(key, value string) bool {
	states := strings.Contains(strings.ToLower(key), "version") || strings.Contains(value, v.Name)
	return states && v.Name == v.Prefix+v.Version && slices.Equal(fullVersion.FindAllString(value, -1), []string{fullVersion.FindString(v.Version)}) &&
		strings.Contains(value, v.Version)
}

// ValuePattern matches every value that a policy can have given a label.
func (v Versions) ValuePattern(key, value string) string {
	pattern := regexp.QuoteMeta(value)
	if v.Follows(key, value) {
		pattern += "|" + strings.Replace(pattern, regexp.QuoteMeta(v.Version), PlainVersion, 1)
	}
	return pattern
}

// PlainVersion is the only sort that a name spells for sure as spec.version does.
const PlainVersion = `[0-9]+[.][0-9]+[.][0-9]+`
