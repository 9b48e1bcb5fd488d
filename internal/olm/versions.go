package olm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

// Versions knows the names of an operator's other versions, and which values are true of this one alone.
type Versions struct {
	Name string
	// Prefix is the name up to its version, or "" if it has none.
	Prefix string
	// Version is spelled as in a label.
	Version string

	pkg, typed string
}

var (
	numbered    = regexp.MustCompile(`^(.*?[._-]v?)\d+\.\d+`)
	fullVersion = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// VersionsOf derives the names of an operator's other versions from one release.
func VersionsOf(r label.Release) Versions {
	v := Versions{Name: r.Name, Version: strings.ReplaceAll(r.Version, "+", "_"), pkg: r.Package, typed: r.Version}
	prefix, ok := strings.CutSuffix(v.Name, r.Version)
	if ok && r.Version != "" && prefix == strings.TrimRight(prefix, "0123456789") {
		v.Prefix = prefix
	} else if match := numbered.FindStringSubmatch(v.Name); match != nil {
		v.Prefix = match[1]
	}
	return v
}

// A CSV with spec.release must be named <package>-v<version>-<release>, whatever the other versions are called.
func (v Versions) releasePrefix() string { return v.pkg + "-v" }

// prefixes matches what comes before the version in any CSV's name.
func (v Versions) prefixes() string {
	switch {
	case v.pkg == "":
		return regexp.QuoteMeta(v.Prefix)
	case v.Prefix == v.pkg+".v" || v.Prefix == v.releasePrefix():
		return regexp.QuoteMeta(v.pkg) + "[.-]v"
	}
	return "(" + regexp.QuoteMeta(v.Prefix) + "|" + regexp.QuoteMeta(v.releasePrefix()) + ")"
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
	return "^" + v.prefixes() + "(" + strings.Join(versions, "|") + ")$"
}

// PlainPattern matches the names that spell their version for sure: as x.y.z, and perhaps with a release number.
func (v Versions) PlainPattern() string {
	const number = "(0|[1-9][0-9]*)"
	const version = number + "([.]" + number + "){2}"
	// An operator that has this prefix without a release may mean a pre-release by -1.
	if v.pkg == "" || v.Name == v.releasePrefix()+v.typed {
		return "^" + v.prefixes() + version + "$"
	}
	return "^(" + v.prefixes() + version + "|" + regexp.QuoteMeta(v.releasePrefix()) + version + "-" + number + ")$"
}

// States reports whether a value may be untrue of another version. Free text is so only if it has this very version.
func (v Versions) States(f *field.Field, key, value string) bool {
	if f != field.Labels {
		return f == field.Annotations && v.typed != "" && strings.Contains(value, v.typed)
	}
	return (v.Version != "" && strings.Contains(value, v.Version)) || fullVersion.MatchString(value) ||
		(strings.HasSuffix(strings.ToLower(key), "version") && strings.ContainsAny(value, "0123456789"))
}

// Follows reports whether the value for another version can be read off that version's name.
func (v Versions) Follows(key, value string) bool {
	states := strings.Contains(strings.ToLower(key), "version") || strings.Contains(value, v.Name)
	named := v.Name == v.Prefix+v.Version || strings.HasPrefix(v.Name, v.releasePrefix()+v.Version+"-")
	return states && named &&
		slices.Equal(fullVersion.FindAllString(value, -1), []string{fullVersion.FindString(v.Version)}) &&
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

// PlainVersion matches x.y.z. Only such a version is sure to be spelled alike in a CSV's name and in spec.version.
const PlainVersion = `[0-9]+[.][0-9]+[.][0-9]+`
