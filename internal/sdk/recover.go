package sdk

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/selector"
)

// Recovered holds the labels for one object that OLM generates.
type Recovered struct {
	Kind, ServiceAccount string
	// Index counts the account's entries.
	Index  int
	Labels map[string]string
}

const notRecovered = "not-recovered"

// Recover returns the labels for a CSV's objects, and a warning for each label that it leaves behind.
func (s *Stream) Recover(c *csv.CSV) ([]Recovered, []diag.Problem) {
	r := &recovery{Stream: s}
	r.entries(c.Permissions, "Role")
	r.entries(c.ClusterPermissions, "ClusterRole")
	seen := map[string]bool{}
	for _, p := range slices.Concat(c.Permissions, c.ClusterPermissions) {
		if account := s.byName[[2]string{rbacv1.ServiceAccountKind, p.ServiceAccount}]; account != nil && !seen[account.name] {
			seen[account.name] = true
			r.keep(Recovered{Kind: account.kind, ServiceAccount: account.name}, "the account", []*object{account})
		}
	}
	return r.found, r.warnings
}

type recovery struct {
	*Stream
	found    []Recovered
	warnings diag.Problems
}

func (r *recovery) entries(entries []csv.Permission, kind string) {
	for _, entry := range entries {
		roles, bindings := r.foldedInto(entry, kind+"Binding")
		if len(roles) == 0 && len(entry.Rules) > 0 {
			r.warnings.Addf(notRecovered, diag.Pos{File: r.name}, "give the manifests that this bundle was generated from",
				"no role here is bound to %s with the rules of %s, so nothing is recovered for it", entry.ServiceAccount, entry.Field)
		}
		for i, sources := range [][]*object{roles, bindings} {
			r.keep(Recovered{Kind: kind + []string{"", "Binding"}[i], ServiceAccount: entry.ServiceAccount, Index: entry.Index}, entry.Field, sources)
		}
	}
}

// foldedInto follows the SDK, which goes by the subject's name alone. A role whose rules the entry
// lacks went elsewhere.
func (r *recovery) foldedInto(entry csv.Permission, bindingKind string) (roles, bindings []*object) {
	names := func(s rbacv1.Subject) bool {
		return s.Kind == rbacv1.ServiceAccountKind && s.Name == entry.ServiceAccount
	}
	lacks := func(rule rbacv1.PolicyRule) bool {
		return !slices.ContainsFunc(entry.Rules, func(have rbacv1.PolicyRule) bool { return equality.Semantic.DeepEqual(have, rule) })
	}
	for _, b := range r.bindings {
		role := r.byName[[2]string{b.RoleRef.Kind, b.RoleRef.Name}]
		if b.kind == bindingKind && role != nil && len(role.Rules) > 0 && slices.ContainsFunc(b.Subjects, names) && !slices.ContainsFunc(role.Rules, lacks) {
			roles, bindings = append(roles, role), append(bindings, b)
		}
	}
	return roles, bindings
}

// keep records the labels that all sources agree on.
func (r *recovery) keep(into Recovered, entry string, sources []*object) {
	into.Labels = map[string]string{}
	for _, o := range sources {
		var disputed []string
		for _, k := range slices.Sorted(maps.Keys(o.labels)) {
			differs := func(other *object) bool { v, ok := other.labels[k]; return !ok || v != o.labels[k] }
			switch problem := label.Check(o.pos, k, o.labels[k], true); {
			case label.Aggregates(k) || strings.HasSuffix(o.kind, "Role") && r.aggregatesBy(k):
				r.warnings.Addf(notRecovered, o.pos, "if you mean to share all of those rights, declare it on that clusterPermissions entry",
					"label %s of %s %s is not carried over: it would aggregate all rules of %s", k, o.kind, o.name, entry)
			case problem != nil:
				r.warnings.Addf(notRecovered, o.pos, problem.Fix, "not carried over from %s %s: %s", o.kind, o.name, problem.What)
			case slices.ContainsFunc(sources, differs):
				disputed = append(disputed, k+"="+o.labels[k])
			default:
				into.Labels[k] = o.labels[k]
			}
		}
		if len(disputed) > 0 {
			r.warnings.Addf(notRecovered, o.pos, fmt.Sprintf("give all %d the same labels, or declare them for the entry in the config file", len(sources)),
				"%s %s is one of %d folded into %s, and they do not agree on %s", o.kind, o.name, len(sources), entry, strings.Join(disputed, ", "))
		}
	}
	if len(into.Labels) > 0 {
		r.found = append(r.found, into)
	}
}

func (r *recovery) aggregatesBy(key string) bool {
	return slices.ContainsFunc(r.aggregators, func(s selector.Selector) bool { return s.Uses(key) })
}
