package access

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Kubernetes' own Covers splits a rule into one for each verb, group, resource and name, so its time grows with the
// product of those lists. Here a rule stays whole, and only the lists are split. A test holds the two together.

// anyName stands for an empty resourceNames, which means every name.
const anyName = "\x00"

// box allows every combination of one value from each of its lists.
type box struct {
	lists [4][]string
	// isURL is set if the resources are non-resource URLs.
	isURL bool
}

// The lists of a box.
const (
	groups = iota
	resources
	names
	verbs
)

func boxesOf(rules []rbacv1.PolicyRule) (out []box) {
	for _, r := range rules {
		named := r.ResourceNames
		if len(named) == 0 {
			named = []string{anyName}
		}
		out = append(out,
			box{lists: [4][]string{r.APIGroups, r.Resources, named, r.Verbs}},
			box{lists: [4][]string{{""}, r.NonResourceURLs, {anyName}, r.Verbs}, isURL: true})
	}
	return slices.DeleteFunc(out, func(b box) bool {
		return slices.ContainsFunc(b.lists[:], func(list []string) bool { return len(list) == 0 })
	})
}

// allows reports whether one of the box's lists has a value, or a wildcard for it.
func (b box) allows(list int, value string) bool {
	return slices.ContainsFunc(b.lists[list], func(own string) bool {
		switch {
		case own == value:
			return true
		case list == names:
			return own == anyName
		case list == resources && b.isURL:
			return strings.HasSuffix(own, "*") && strings.HasPrefix(value, strings.TrimRight(own, "*"))
		case list == resources && strings.Contains(value, "/"):
			_, subresource, _ := strings.Cut(value, "/")
			return own == "*" || own == "*/"+subresource
		}
		return own == "*"
	})
}

// without returns at most four boxes that together allow what b does and other does not.
func (b box) without(other box) (rest []box) {
	if b.isURL != other.isURL {
		return []box{b}
	}
	overlap := b
	for list, values := range b.lists {
		var inside, outside []string
		for _, value := range values {
			if other.allows(list, value) {
				inside = append(inside, value)
			} else {
				outside = append(outside, value)
			}
		}
		if len(inside) == 0 {
			return []box{b}
		}
		if len(outside) > 0 {
			part := overlap
			part.lists[list] = outside
			rest = append(rest, part)
		}
		overlap.lists[list] = inside
	}
	return rest
}

// Uncovered returns rules for all that the wanted rules allow and the held ones do not.
func Uncovered(wanted, held []rbacv1.PolicyRule) (out []rbacv1.PolicyRule) {
	left := boxesOf(wanted)
	for _, cover := range boxesOf(held) {
		var next []box
		for _, b := range left {
			next = append(next, b.without(cover)...)
		}
		left = next
	}
	for _, b := range left {
		out = append(out, b.rule())
	}
	return out
}

func (b box) rule() rbacv1.PolicyRule {
	if b.isURL {
		return rbacv1.PolicyRule{Verbs: b.lists[verbs], NonResourceURLs: b.lists[resources]}
	}
	r := rbacv1.PolicyRule{Verbs: b.lists[verbs], APIGroups: b.lists[groups], Resources: b.lists[resources]}
	if b.lists[names][0] != anyName {
		r.ResourceNames = b.lists[names]
	}
	return r
}
