package sdk

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
)

// Recovered holds the values for one object that OLM generates.
type Recovered struct {
	Kind, ServiceAccount string
	// Index counts the account's entries.
	Index                            int
	Labels, Annotations, PullSecrets map[string]string
}

// Values returns the recovered values by field.
func (r Recovered) Values() map[*field.Field]map[string]string {
	return map[*field.Field]map[string]string{
		field.Labels:      r.Labels,
		field.Annotations: r.Annotations,
		field.PullSecrets: r.PullSecrets,
	}
}

// Recover returns the values for a CSV's objects, and a warning for each value that it cannot carry over.
func (s *Stream) Recover(c *csv.CSV) ([]Recovered, []finding.Problem) {
	r := &recovery{Stream: s}
	r.entries(c.Permissions, "Role")
	r.entries(c.ClusterPermissions, "ClusterRole")
	seen := map[string]bool{}
	for _, p := range slices.Concat(c.Permissions, c.ClusterPermissions) {
		account := s.byName[[2]string{rbacv1.ServiceAccountKind, p.ServiceAccount}]
		if account != nil && !seen[account.name] {
			seen[account.name] = true
			r.keep(Recovered{Kind: account.kind, ServiceAccount: account.name}, "the account", []*object{account})
		}
	}
	for _, d := range s.deployments {
		if keys := slices.Sorted(maps.Keys(d.values[field.Annotations])); len(keys) > 0 {
			r.warnings.Add(NotRecovered.At(d.pos,
				`to deliver them, declare them for the deployment, and apply "olmlabel policy"`,
				"a CSV has no field for the annotations of Deployment %s: %s", d.name, strings.Join(keys, ", ")).AsNote())
		}
	}
	return r.found, r.warnings
}

type recovery struct {
	*Stream
	found    []Recovered
	warnings finding.Problems
}

func (r *recovery) entries(entries []csv.Permission, kind string) {
	for _, entry := range entries {
		roles, bindings := r.foldedInto(entry, kind+"Binding")
		if len(roles) == 0 && len(entry.Rules) > 0 {
			r.warnings.Addf(NotRecovered, finding.Pos{File: r.name}, "give the manifests that this bundle was generated from",
				"no role here is bound to %s with the rules of %s, so nothing is recovered for it",
				entry.ServiceAccount, entry.Field)
		}
		for i, sources := range [][]*object{roles, bindings} {
			r.keep(Recovered{
				Kind:           kind + []string{"", "Binding"}[i],
				ServiceAccount: entry.ServiceAccount,
				Index:          entry.Index,
			}, entry.Field, sources)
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
		return !slices.ContainsFunc(entry.Rules, func(have rbacv1.PolicyRule) bool {
			return equality.Semantic.DeepEqual(have, rule)
		})
	}
	for _, b := range r.bindings {
		role := r.byName[[2]string{b.RoleRef.Kind, b.RoleRef.Name}]
		if b.kind == bindingKind &&
			role != nil &&
			len(role.Rules) > 0 &&
			slices.ContainsFunc(b.Subjects, names) &&
			!slices.ContainsFunc(role.Rules, lacks) {
			roles = append(roles, role)
			bindings = append(bindings, b)
		}
	}
	return roles, bindings
}

func (r *recovery) keep(into Recovered, entry string, sources []*object) {
	into.Labels = r.agreed(field.Labels, entry, sources)
	into.Annotations = r.agreed(field.Annotations, entry, sources)
	if into.Kind == field.PullSecrets.Kind {
		into.PullSecrets = r.agreed(field.PullSecrets, entry, sources)
	}
	if len(into.Labels)+len(into.Annotations)+len(into.PullSecrets) > 0 {
		r.found = append(r.found, into)
	}
}

// agreed returns the values of a field that all sources agree on.
func (r *recovery) agreed(f *field.Field, entry string, sources []*object) map[string]string {
	var all []map[string]string
	for _, o := range sources {
		all = append(all, o.values[f])
	}
	common := label.Agreed(all...)

	out := map[string]string{}
	for _, o := range sources {
		var disputed []string
		for _, k := range slices.Sorted(maps.Keys(o.values[f])) {
			value := o.values[f][k]
			_, agreed := common[k]
			switch problem := f.Check(o.pos, k, value, true); {
			case f.Selectable && (label.Aggregates(k) || (strings.HasSuffix(o.kind, "Role") && r.aggregatesBy(k))):
				r.warnings.Addf(NotRecovered, o.pos,
					"if you mean to share all of those rights, declare it on that clusterPermissions entry",
					"label %s of %s %s is not carried over: it would aggregate all rules of %s", k, o.kind, o.name, entry)
			case problem != nil:
				r.warnings.Addf(NotRecovered, o.pos, problem.Fix, "not carried over from %s %s: %s", o.kind, o.name,
					problem.What)
			case !agreed:
				disputed = append(disputed, field.Value{Field: f, Key: k, Value: value}.String())
			default:
				out[k] = value
			}
		}
		if len(disputed) > 0 {
			r.warnings.Addf(NotRecovered, o.pos,
				fmt.Sprintf("give all %d the same %s, or declare them for the entry in the config file", len(sources), f.Name),
				"%s %s is one of %d folded into %s, and they do not agree on %s", o.kind, o.name, len(sources), entry,
				strings.Join(disputed, ", "))
		}
	}
	return out
}

func (r *recovery) aggregatesBy(key string) bool {
	return slices.ContainsFunc(r.aggregators, func(s selector.Selector) bool { return s.Uses(key) })
}
