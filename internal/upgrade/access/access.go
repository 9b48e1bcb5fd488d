// Package access works out who may do what under a plan, and how an upgrade changes that.
package access

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Scope is where a right holds.
type Scope string

// The scopes. The watched namespaces include the install namespace.
const (
	ClusterWide Scope = "cluster"
	Watched     Scope = "watched namespaces"
	Home        Scope = "install namespace"
	// WhereBound is the scope of a role that the cluster has already, such as view.
	WhereBound Scope = "wherever it is bound"
)

// scopes has the widest first.
var scopes = []Scope{ClusterWide, Watched, Home, WhereBound}

// Change says what an upgrade does to a right.
type Change string

// The changes.
const (
	Gained Change = "added"
	Lost   Change = "removed"
	// Kept means that the release no longer asks for the right, but the OLM leaves the object that grants it.
	Kept Change = "kept"
)

// Right is something that a subject gains or loses: verbs on a resource or a URL, or a role from outside the bundle.
// The group, the resource and the name hold lists, joined by commas, for a rule with very many combinations.
type Right struct {
	Change         Change   `json:"change"`
	Subject        string   `json:"subject"`
	Scope          Scope    `json:"scope"`
	Verbs          []string `json:"verbs,omitempty"`
	APIGroup       string   `json:"apiGroup,omitempty"`
	Resource       string   `json:"resource,omitempty"`
	ResourceName   string   `json:"resourceName,omitempty"`
	NonResourceURL string   `json:"nonResourceURL,omitempty"`
	Role           string   `json:"role,omitempty"`
	// RemoveWith is the command that takes a kept right away.
	RemoveWith string `json:"removeWith,omitempty"`
}

// Compare returns the rights that are gained, lost and kept, whatever the order or the grouping of rules.
func Compare(was, now *plan.Plan) []Right {
	left := leftBehind(was, now)
	before := holdingsOf(grantsOf(was, now.Namespace, nil))
	asked := holdingsOf(grantsOf(now, was.Namespace, nil))
	after := holdingsOf(grantsOf(now, was.Namespace, left))

	var all rights
	for _, g := range after.grants {
		all.add(Right{Change: Gained}, before.beyond(g))
	}
	for _, g := range before.grants {
		all.add(Right{Change: Lost}, after.beyond(g))
	}
	for _, g := range after.grants {
		i := slices.IndexFunc(g.through, func(id manifest.ID) bool { return now.Current.Find(id) == nil })
		if i >= 0 {
			all.add(Right{Change: Kept, RemoveWith: deleteCommand(g.through[i], now)}, asked.beyond(g))
		}
	}
	slices.SortStableFunc(all.list, func(a, b Right) int {
		return cmp.Or(cmp.Compare(a.Change, b.Change), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Scope, b.Scope),
			cmp.Compare(a.Target(), b.Target()))
	})
	return all.list
}

// leftBehind returns the earlier release's roles and bindings that the new one drops and the OLM leaves.
func leftBehind(was, now *plan.Plan) []*manifest.Manifest {
	return slices.DeleteFunc(slices.Clone(was.Original.All), func(m *manifest.Manifest) bool {
		if m.ID.Group != rbacv1.GroupName || now.Current.Find(m.ID) != nil {
			return true
		}
		step := olm.Step{Change: olm.ObjectDropped, Object: m.ID}
		step.KeptBy = now.Target.Marks().Keep.On(cmp.Or(was.Current.Find(m.ID), m))
		return !now.Target.Upgrade(step).Stays
	})
}

func deleteCommand(id manifest.ID, p *plan.Plan) string {
	command := "kubectl delete " + strings.ToLower(id.Kind) + " " + shellescape(id.Name)
	if !manifest.Kinds[id.Kind].ClusterScoped {
		command += " --namespace " + cmp.Or(p.Namespace, "NAMESPACE")
	}
	return command
}

var plainWord = regexp.MustCompile(`^\w[\w.:-]*$`)

// shellescape is needed because the name of a role may hold almost any character.
func shellescape(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}},
	{Verbs: []string{"*"}, NonResourceURLs: []string{"*"}},
}

// includes reports whether what h is granted also holds for another holder.
func (h holder) includes(other holder) bool {
	if h.scope == WhereBound && other.scope == WhereBound {
		included := includedIn(strings.TrimPrefix(other.subject, roleSubject))
		return slices.Contains(included, strings.TrimPrefix(h.subject, roleSubject))
	}
	return h.subject == other.subject && slices.Index(scopes, h.scope) <= slices.Index(scopes, other.scope)
}

// holdings are the grants of one release.
type holdings struct {
	grants []grant
	// verbatim has every rule as it is written. Most rules of a release are those of the last, and need no comparing.
	verbatim sets.Set[heldRule]
}

type heldRule struct {
	holder
	rule string
}

func heldBy(h holder, rule rbacv1.PolicyRule) heldRule {
	lists := [][]string{rule.Verbs, rule.APIGroups, rule.Resources, rule.ResourceNames, rule.NonResourceURLs}
	return heldRule{h, fmt.Sprintf("%q", lists)}
}

func holdingsOf(grants []grant) holdings {
	h := holdings{grants, sets.New[heldRule]()}
	for _, g := range grants {
		for _, rule := range g.rules {
			h.verbatim.Insert(heldBy(g.holder, rule))
		}
	}
	return h
}

// beyond returns the part of a grant that the holdings lack.
func (h holdings) beyond(g grant) grant {
	g.rules = slices.DeleteFunc(slices.Clone(g.rules), func(rule rbacv1.PolicyRule) bool {
		return h.verbatim.Has(heldBy(g.holder, rule))
	})
	if len(g.rules) == 0 && g.outsideRole == "" {
		return g
	}
	var held []rbacv1.PolicyRule
	for _, other := range h.grants {
		if !other.includes(g.holder) {
			continue
		}
		held = append(held, other.rules...)
		if other.outsideRole == "ClusterRole cluster-admin" {
			held = append(held, everything...)
		}
		if other.outsideRole == g.outsideRole {
			g.outsideRole = ""
		}
	}
	g.rules = Uncovered(g.rules, held)
	return g
}

// rights joins the verbs that a subject has on one target.
type rights struct {
	list  []Right
	index map[[5]string]int
}

// mostCombinations is how many rights one rule is spelled out into, at most.
const mostCombinations = 256

func (all *rights) add(blank Right, g grant) {
	blank.Subject = g.subject
	blank.Scope = g.scope
	if g.outsideRole != "" {
		r := blank
		r.Role = g.outsideRole
		all.join(r, nil)
	}
	for _, rule := range g.rules {
		for _, url := range rule.NonResourceURLs {
			r := blank
			r.NonResourceURL = url
			all.join(r, rule.Verbs)
		}
		all.addResources(blank, rule)
	}
}

func (all *rights) addResources(r Right, rule rbacv1.PolicyRule) {
	joined := func(list []string) []string { return []string{strings.Join(list, ",")} }
	if len(rule.APIGroups)*len(rule.Resources)*max(len(rule.ResourceNames), 1) > mostCombinations {
		rule.APIGroups = joined(rule.APIGroups)
		rule.Resources = joined(rule.Resources)
		rule.ResourceNames = joined(rule.ResourceNames)
	}
	if len(rule.ResourceNames) == 0 {
		rule.ResourceNames = []string{""}
	}
	for _, r.APIGroup = range rule.APIGroups {
		for _, r.Resource = range rule.Resources {
			for _, r.ResourceName = range rule.ResourceNames {
				all.join(r, rule.Verbs)
			}
		}
	}
}

func (all *rights) join(r Right, verbs []string) {
	if all.index == nil {
		all.index = map[[5]string]int{}
	}
	key := [5]string{string(r.Change), r.Subject, string(r.Scope), r.Target(), r.RemoveWith}
	i, seen := all.index[key]
	if !seen {
		i = len(all.list)
		all.index[key] = i
		all.list = append(all.list, r)
	}
	all.list[i].Verbs = sets.List(sets.New(all.list[i].Verbs...).Insert(verbs...))
}

// Target spells what the right is on, as kubectl does.
func (r Right) Target() string {
	if strings.Contains(r.APIGroup+r.Resource, ",") {
		return strings.TrimSuffix(r.Resource+" in the groups "+r.APIGroup+" named "+r.ResourceName, " named ")
	}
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
