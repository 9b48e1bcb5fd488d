package config

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// Tenant is the part of a Section that a namespace can have.
type Tenant struct {
	strict.At
	Pods        *bool         `json:"pods"`
	SkipKinds   []strict.Text `json:"skipKinds"`
	Labels      Values        `json:"labels"`
	Annotations Values        `json:"annotations"`
	Objects     []Object      `json:"objects"`
}

// Section returns the tenant as a Section. Its entries are for many operators, so each may match nothing.
func (t Tenant) Section() Section {
	s := Section{At: t.At, SkipKinds: t.SkipKinds, Labels: t.Labels, Annotations: t.Annotations}
	s.Pods = t.Pods
	s.Objects = optional(t.Objects)
	return s
}

func (t Tenant) under(higher Tenant) Tenant {
	s := t.Section().Under(higher.Section())
	return Tenant{
		At:          s.At,
		Pods:        s.Pods,
		SkipKinds:   s.SkipKinds,
		Labels:      s.Labels,
		Annotations: s.Annotations,
		Objects:     s.Objects,
	}
}

// IsGlob reports whether a key of namespaces can match several names.
func IsGlob(key string) bool { return strings.ContainsAny(key, "*?[") }

// TenantKeys returns the keys of namespaces in the order in which their sections are laid over each other: the globs
// from the shortest to the longest, and then the names.
func (f *File) TenantKeys() []string {
	rank := func(key string) int {
		if IsGlob(key) {
			return len(key)
		}
		return math.MaxInt
	}
	return slices.SortedFunc(maps.Keys(f.Namespaces), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

// MatchesNamespace reports whether a key of namespaces is for a namespace.
func MatchesNamespace(key, namespace string) bool {
	if IsGlob(key) {
		return namespace != "" && Glob(key).Matcher()(namespace)
	}
	return key == namespace
}

// tenant joins the sections of namespaces that match a namespace.
func (f *File) tenant(namespace string) (joined Section) {
	for _, key := range f.TenantKeys() {
		if MatchesNamespace(key, namespace) {
			joined = joined.Under(f.Namespaces[key].Section())
		}
	}
	return joined
}

var namespaceGlob = regexp.MustCompile(`^[-a-z0-9*?\[\]!^]+$`)

func validateTenantKey(pos finding.Pos, key string) error {
	switch {
	case !IsGlob(key):
		return label.CheckNamespace(pos, key)
	case !namespaceGlob.MatchString(key):
		return finding.Errorf(pos, `use lower-case letters, digits and dashes beside the wildcards, as in "team-*"`,
			"the glob %q can match no namespace", key)
	}
	return Glob(key).validate(pos)
}
