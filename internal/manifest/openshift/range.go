package openshift

import (
	"math"
	"regexp"
	"strconv"
)

// Key is the annotation that says which OpenShift versions a bundle is for.
const Key = "com.redhat.openshift.versions"

// Range holds the minor versions of OpenShift 4 that a bundle admits.
type Range struct{ Oldest, Newest int }

var rangePattern = regexp.MustCompile(`^[^\w=]*(=?)\s*[vV]?4\.(\d{1,4})(?:\s*-\s*[vV]?4\.(\d{1,4}))?`)

// ParseRange reads "v4.12-v4.16", "=v4.12", or "v4.12", which admits all later versions too. A list starts
// with its oldest version. Any other text admits all versions.
func ParseRange(text string) (r Range, isStated bool) {
	r.Newest = math.MaxInt
	match := rangePattern.FindStringSubmatch(text)
	if match == nil {
		return r, false
	}
	r.Oldest, _ = strconv.Atoi(match[2]) // the pattern allows only a few digits
	if match[3] != "" {
		r.Newest, _ = strconv.Atoi(match[3])
	} else if match[1] != "" {
		r.Newest = r.Oldest
	}
	return r, true
}

// Covers reports whether the range admits every version that another one does.
func (r Range) Covers(other Range) bool {
	return r.Oldest <= other.Oldest && r.Newest >= other.Newest
}
