package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/bundle"
)

// release knows the names of an operator's other versions, and which labels are true of this one alone.
type release struct {
	name string
	// prefix is the name up to its version, or "" if it has none.
	prefix string
	// version is spelled as in a label.
	version string
}

var (
	numbered    = regexp.MustCompile(`^(.*?[._-]v?)\d+\.\d+`)
	fullVersion = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

func releaseOf(plan *bundle.Plan) release {
	r := release{name: plan.CSV, version: strings.ReplaceAll(plan.Version, "+", "_")}
	if prefix, ok := strings.CutSuffix(r.name, plan.Version); ok && plan.Version != "" && !strings.ContainsAny(prefix[max(len(prefix)-1, 0):], "0123456789") {
		r.prefix = prefix
	} else if match := numbered.FindStringSubmatch(r.name); match != nil {
		r.prefix = match[1]
	}
	return r
}

// pattern matches the name of every version's CSV, and of no operator that only starts the same.
func (r release) pattern() string {
	if r.prefix == "" {
		return "^" + regexp.QuoteMeta(r.name) + "$"
	}
	versions := []string{`[0-9]+[.][0-9]+([.][0-9]+([-+.].*)?)?`}
	if own := r.name[len(r.prefix):]; !regexp.MustCompile("^" + versions[0] + "$").MatchString(own) {
		versions = append(versions, regexp.QuoteMeta(own))
	}
	return "^" + regexp.QuoteMeta(r.prefix) + "(" + strings.Join(versions, "|") + ")$"
}

// binds reports whether a label may be untrue of another version.
func (r release) binds(key, value string) bool {
	return r.version != "" && strings.Contains(value, r.version) || fullVersion.MatchString(value) ||
		strings.HasSuffix(strings.ToLower(key), "version") && strings.ContainsAny(value, "0123456789")
}

// follows reports whether a label's value for another version can be read off that version's name.
func (r release) follows(key, value string) bool {
	states := strings.Contains(strings.ToLower(key), "version") || strings.Contains(value, r.name)
	return states && r.name == r.prefix+r.version && slices.Equal(fullVersion.FindAllString(value, -1), []string{fullVersion.FindString(r.version)}) &&
		strings.Contains(value, r.version)
}

// shape matches every value that the policy can have given a label.
func (r release) shape(key, value string) string {
	shape := regexp.QuoteMeta(value)
	if r.follows(key, value) {
		shape += "|" + strings.Replace(shape, regexp.QuoteMeta(r.version), plainVersion, 1)
	}
	return shape
}

// plainVersion is the only sort that a name spells for sure as spec.version does.
const plainVersion = `[0-9]+[.][0-9]+[.][0-9]+`
