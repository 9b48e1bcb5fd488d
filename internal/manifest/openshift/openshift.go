// Package openshift is the one table of what each version of OpenShift has.
package openshift

import (
	"fmt"
	"math"
)

// Feature is something that only later versions have.
type Feature int

// The features, each as the first minor version of OpenShift 4 that has it.
const (
	// StandIns work from OLM 0.28 on, which names roles by a hash.
	StandIns Feature = 15
	// CSVMetadata is the form of a catalog's entries that is required from here on. Source: the public pipeline's
	// check_olm_bundle_object_in_fbc.
	CSVMetadata Feature = 17
	// OLMv1 is generally available. Source: the release notes of 4.18.
	OLMv1 Feature = 18
	// NetworkPolicies may be in a bundle. Earlier versions got that only in late patch releases. Source:
	// openshift/operator-framework-operator-controller, pull request 429.
	NetworkPolicies Feature = 20
	// WebhooksOnV1 are generally available. Source: the release notes of 4.21.
	WebhooksOnV1 Feature = 21
)

// The public repositories publish a catalog for each version from Oldest on. A version after Newest counts as Newest.
const (
	Oldest = 12
	Newest = 22
)

// Kubernetes returns the minor version that a version of OpenShift is built on: 4.9 has 1.22, and 4.22 has 1.35.
// Source: the release notes of each.
func Kubernetes(minor int) int {
	const lag = 13
	return min(minor, Newest) + lag
}

// Lacking returns the part of the range that is before a feature. It may be empty.
func (r Range) Lacking(f Feature) Range { return Range{r.Oldest, min(r.Newest, int(f)-1)} }

// Having returns the part of the range that has a feature. It may be empty.
func (r Range) Having(f Feature) Range { return Range{max(r.Oldest, int(f)), r.Newest} }

// IsEmpty reports whether the range has no version.
func (r Range) IsEmpty() bool { return r.Oldest > r.Newest }

// IsBounded reports whether the range has a last version.
func (r Range) IsBounded() bool { return r.Newest < math.MaxInt }

// Has reports whether the range has a version.
func (r Range) Has(minor int) bool { return r.Oldest <= minor && minor <= r.Newest }

func (r Range) String() string {
	switch {
	case r.Oldest == r.Newest:
		return fmt.Sprintf("OpenShift 4.%d", r.Oldest)
	case !r.IsBounded():
		return fmt.Sprintf("OpenShift 4.%d and later", r.Oldest)
	}
	return fmt.Sprintf("OpenShift 4.%d to 4.%d", r.Oldest, r.Newest)
}

// Runs joins some versions, in their order, into ranges. One that ends at Newest has no end.
func Runs(minors []int) (runs []Range) {
	for _, minor := range minors {
		if len(runs) == 0 || runs[len(runs)-1].Newest != minor-1 {
			runs = append(runs, Range{Oldest: minor})
		}
		runs[len(runs)-1].Newest = minor
		if minor == Newest {
			runs[len(runs)-1].Newest = math.MaxInt
		}
	}
	return runs
}
