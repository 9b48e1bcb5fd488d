package rbac

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
)

// Covered reports whether every account already has its permissions rules cluster-wide, through
// clusterPermissions or the rules that granted lists for it. If so, OLM does not copy Roles to target
// namespaces or lift them to ClusterRoles. If one rule is not covered, it does so for all Roles.
func Covered(c *csv.CSV, granted map[string][]rbacv1.PolicyRule) bool {
	clusterWide := map[string][]rbacv1.PolicyRule{}
	for _, p := range c.ClusterPermissions {
		clusterWide[p.ServiceAccount] = append(clusterWide[p.ServiceAccount], p.Rules...)
	}
	for _, p := range c.Permissions {
		held := slices.Concat(granted[p.ServiceAccount], clusterWide[p.ServiceAccount])
		for _, rule := range p.Rules {
			if !covers(held, rule) {
				return false
			}
		}
	}
	return true
}

// covers narrows the held rules by each part of the request in turn. Like OLM's rule checker, it takes
// "pods/log" as one resource name, which "*/log" does not match.
func covers(held []rbacv1.PolicyRule, want rbacv1.PolicyRule) bool {
	type rules = []rbacv1.PolicyRule
	each := func(held rules, values []string, allows func(rbacv1.PolicyRule, string) bool, then func(rules) bool) bool {
		if len(values) == 0 {
			values = []string{""}
		}
		for _, v := range values {
			if !then(slices.DeleteFunc(slices.Clone(held), func(r rbacv1.PolicyRule) bool { return !allows(r, v) })) {
				return false
			}
		}
		return true
	}
	found := func(held rules) bool { return len(held) > 0 }
	return each(held, want.Verbs, allowsVerb, func(held rules) bool {
		if len(want.NonResourceURLs) > 0 {
			return each(held, want.NonResourceURLs, allowsURL, found)
		}
		return each(held, want.APIGroups, allowsGroup, func(held rules) bool {
			return each(held, want.Resources, allowsResource, func(held rules) bool {
				return each(held, want.ResourceNames, allowsName, found)
			})
		})
	})
}

func has(list []string, v string) bool { return slices.Contains(list, v) || slices.Contains(list, "*") }

func allowsVerb(r rbacv1.PolicyRule, v string) bool     { return has(r.Verbs, v) }
func allowsGroup(r rbacv1.PolicyRule, v string) bool    { return has(r.APIGroups, v) }
func allowsResource(r rbacv1.PolicyRule, v string) bool { return has(r.Resources, v) }

func allowsName(r rbacv1.PolicyRule, v string) bool {
	return len(r.ResourceNames) == 0 || slices.Contains(r.ResourceNames, v)
}

func allowsURL(r rbacv1.PolicyRule, v string) bool {
	return slices.ContainsFunc(r.NonResourceURLs, func(url string) bool {
		return url == v || (strings.HasSuffix(url, "*") && strings.HasPrefix(v, strings.TrimRight(url, "*")))
	})
}
