package sdk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/csv"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// NamespaceKind is the kind of the one Recovered that is for no generated object.
const NamespaceKind = "Namespace"

// Recovered holds the values for one object that OLM generates, or for the operator's namespace.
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

// Declares reports whether the user declares a key for an entry of the CSV.
type Declares func(e olm.Entry, f *field.Field, key string) bool

// Recover returns the values for a CSV's objects, and a warning for each value that it cannot carry over.
func (s *Stream) Recover(c *csv.CSV, declares Declares) ([]Recovered, []finding.Problem) {
	r := &recovery{Stream: s, declares: declares}
	r.entries(olm.Entries(c, olm.Permissions), "Role")
	r.entries(olm.Entries(c, olm.ClusterPermissions), "ClusterRole")
	seen := map[string]bool{}
	for _, p := range slices.Concat(c.Permissions, c.ClusterPermissions) {
		account := s.byName[[2]string{rbacv1.ServiceAccountKind, p.ServiceAccount}]
		if account != nil && !seen[account.name] {
			seen[account.name] = true
			r.keep(Recovered{Kind: account.kind, ServiceAccount: account.name}, olm.Entry{}, []*object{account})
		}
	}
	for _, d := range s.deployments {
		if keys := slices.Sorted(maps.Keys(d.values[field.Annotations])); len(keys) > 0 {
			r.warnings.Add(NotRecovered.At(d.pos,
				`to deliver them, declare them for the deployment, and apply "olmlabel policy"`,
				"a CSV has no field for the annotations of Deployment %s: %s", d.name, strings.Join(keys, ", ")).AsNote())
		}
	}
	r.namespace()
	return r.found, r.warnings
}

// namespace keeps the values of the Namespace that the deployments are in, or else of the first.
func (r *recovery) namespace() {
	own := max(slices.IndexFunc(r.namespaces, func(namespace *object) bool {
		return slices.ContainsFunc(r.deployments, func(d *object) bool { return d.namespace == namespace.name })
	}), 0)
	for i, namespace := range r.namespaces {
		switch {
		case i == own:
			r.keep(Recovered{Kind: NamespaceKind}, olm.Entry{}, []*object{namespace})
		case len(namespace.values[field.Labels])+len(namespace.values[field.Annotations]) > 0:
			r.warnings.Add(NotRecovered.At(namespace.pos, "let the operator create it, or ask the cluster's admin to",
				"the values of Namespace %s are not carried over: a CSV suggests only the operator's own", namespace.name).AsNote())
		}
	}
}

type recovery struct {
	*Stream
	declares Declares
	found    []Recovered
	warnings finding.Problems
}

func (r *recovery) entries(entries []olm.Entry, kind string) {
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
			}, entry, sources)
		}
	}
}

// foldedInto follows the SDK, which goes by the subject's name alone. A role whose rules the entry
// lacks went elsewhere.
func (r *recovery) foldedInto(entry olm.Entry, bindingKind string) (roles, bindings []*object) {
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

func (r *recovery) keep(into Recovered, entry olm.Entry, sources []*object) {
	into.Labels = r.agreed(field.Labels, entry, sources)
	into.Annotations = r.agreed(field.Annotations, entry, sources)
	if into.Kind == field.PullSecrets.Kind {
		into.PullSecrets = r.agreed(field.PullSecrets, entry, sources)
	}
	if len(into.Labels)+len(into.Annotations)+len(into.PullSecrets) > 0 {
		r.found = append(r.found, into)
	}
}

// agreed returns the values of a field that all sources agree on. Only an entry has several.
func (r *recovery) agreed(f *field.Field, entry olm.Entry, sources []*object) map[string]string {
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
			aggregates := f.Selectable && (label.Aggregates(k) || (strings.HasSuffix(o.kind, "Role") && r.aggregatesBy(k)))
			switch problem := f.Check(o.pos, k, value, true); {
			case (aggregates || !agreed) && entry.List != "" && r.declares(entry, f, k):
				continue // the user has settled it
			case aggregates:
				r.warnings.Addf(NotRecovered, o.pos,
					"if you mean to share all of those rights, declare it on that clusterPermissions entry",
					"label %s of %s %s is not carried over: it would aggregate all rules of %s", k, o.kind, o.name,
					cmp.Or(entry.Field, "the account"))
			case problem != nil:
				r.warnings.Addf(NotRecovered, o.pos, problem.Fix, "not carried over from %s %s: %s", o.kind, o.name,
					problem.What)
			case agreed:
				out[k] = value
			default:
				disputed = append(disputed, field.Value{Field: f, Key: k, Value: value}.String())
			}
		}
		if len(disputed) > 0 {
			r.warnings.Addf(NotRecovered, o.pos,
				fmt.Sprintf("give all %d the same %s, or declare them for the entry in the config file", len(sources), f.Name),
				"%s %s is one of %d folded into %s, and they do not agree on %s", o.kind, o.name, len(sources), entry.Field,
				strings.Join(disputed, ", "))
		}
	}
	return out
}

func (r *recovery) aggregatesBy(key string) bool {
	return slices.ContainsFunc(r.aggregators, func(s selector.Selector) bool { return s.Uses(key) })
}
