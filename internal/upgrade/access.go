package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Scope is where a right holds.
type Scope string

// The scopes. Watched ones include the install namespace.
const (
	ClusterWide Scope = "cluster"
	Watched     Scope = "watched namespaces"
	Home        Scope = "install namespace"
)

// scopes has the widest first.
var scopes = []Scope{ClusterWide, Watched, Home}

// Right is something that a subject gains or loses: verbs on a resource or a URL, or a role from outside the bundle.
type Right struct {
	Change         Verb     `json:"change"`
	Subject        string   `json:"subject"`
	Scope          Scope    `json:"scope"`
	Verbs          []string `json:"verbs,omitempty"`
	APIGroup       string   `json:"apiGroup,omitempty"`
	Resource       string   `json:"resource,omitempty"`
	ResourceName   string   `json:"resourceName,omitempty"`
	NonResourceURL string   `json:"nonResourceURL,omitempty"`
	Role           string   `json:"role,omitempty"`
}

type holder struct {
	subject string
	scope   Scope
}

// access is all that a bundle grants.
type access struct {
	rules map[holder][]rbacv1.PolicyRule
	// roles names those that are bound, and that the bundle does not ship.
	roles map[holder][]string
}

func accessOf(b *manifest.Snapshot) access {
	a := access{map[holder][]rbacv1.PolicyRule{}, map[holder][]string{}}
	for _, e := range olm.Entries(b.CSV, olm.Lists...) {
		h := holder{rbacv1.ServiceAccountKind + " " + e.ServiceAccount, ClusterWide}
		if e.List == olm.Permissions {
			h.scope = Watched
		}
		a.rules[h] = append(a.rules[h], e.Rules...)
	}
	for _, m := range b.Original.All {
		for _, s := range m.RBAC.Subjects {
			h := holder{s.Kind + " " + s.Name, ClusterWide}
			if m.ID.Kind == "RoleBinding" {
				h.scope = Home
			}
			ref := manifest.ID{Group: rbacv1.GroupName, Kind: m.RBAC.RoleRef.Kind, Name: m.RBAC.RoleRef.Name}
			if role := b.Original.Find(ref); role != nil {
				a.rules[h] = append(a.rules[h], rulesOf(b.Original, role)...)
			} else {
				a.roles[h] = append(a.roles[h], ref.String())
			}
		}
	}
	return a
}

// rulesOf includes those of the bundle's roles that a role aggregates.
func rulesOf(set *manifest.Set, role *manifest.Manifest) []rbacv1.PolicyRule {
	rules := slices.Clone(role.RBAC.Rules)
	for _, aggregator := range role.Selectors {
		for _, other := range set.All {
			if other.ID.Kind == "ClusterRole" && aggregator.Matches(other.Labels()) {
				rules = append(rules, other.RBAC.Rules...)
			}
		}
	}
	return rules
}

// within returns what a subject has in a scope, from there or from a wider one.
func within[T any](granted map[holder][]T, h holder) (out []T) {
	for _, scope := range scopes[:slices.Index(scopes, h.scope)+1] {
		out = append(out, granted[holder{h.subject, scope}]...)
	}
	return out
}

// beyond returns the rights of a that other lacks, whatever the order or the grouping of rules.
func (a access) beyond(other access, change Verb) (out []Right) {
	for h, rules := range a.rules {
		_, uncovered := rbacvalidation.Covers(within(other.rules, h), rules)
		out = append(out, rightsOf(uncovered, Right{Change: change, Subject: h.subject, Scope: h.scope})...)
	}
	for h, roles := range a.roles {
		for _, role := range sets.List(sets.New(roles...).Delete(within(other.roles, h)...)) {
			out = append(out, Right{Change: change, Subject: h.subject, Scope: h.scope, Role: role})
		}
	}
	slices.SortFunc(out, func(a, b Right) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Target(), b.Target()))
	})
	return out
}

// rightsOf joins the verbs of rules that have one verb and one target each.
func rightsOf(rules []rbacv1.PolicyRule, blank Right) (out []Right) {
	index := map[string]int{}
	for _, rule := range rules {
		right := blank
		right.APIGroup = strings.Join(rule.APIGroups, "")
		right.Resource = strings.Join(rule.Resources, "")
		right.ResourceName = strings.Join(rule.ResourceNames, "")
		right.NonResourceURL = strings.Join(rule.NonResourceURLs, "")
		i, seen := index[right.Target()]
		if !seen {
			i = len(out)
			index[right.Target()] = i
			out = append(out, right)
		}
		out[i].Verbs = sets.List(sets.New(out[i].Verbs...).Insert(rule.Verbs...))
	}
	return out
}

// Target spells what the right is on, as kubectl does.
func (r Right) Target() string {
	resource, subresource, hasSubresource := strings.Cut(r.Resource, "/")
	target := r.Role + r.NonResourceURL + schema.GroupResource{Group: r.APIGroup, Resource: resource}.String()
	if hasSubresource {
		target += "/" + subresource
	}
	if r.ResourceName != "" {
		target += " named " + r.ResourceName
	}
	return target
}
