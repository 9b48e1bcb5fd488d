package access

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// holder is a subject in a scope.
type holder struct {
	subject string
	scope   Scope
}

// grant is what a holder gets from one role.
type grant struct {
	holder
	rules []rbacv1.PolicyRule
	// outsideRole is set in place of rules if the bundle does not ship the role.
	outsideRole string
	// through lists the shipped objects that the grant needs: a binding, then roles.
	through []manifest.ID
}

// cluster is the RBAC that a release leaves on a cluster.
type cluster struct {
	plan *plan.Plan
	// home is the install namespace, or "" if no side is pinned.
	home string
	// shipped holds the roles and bindings as the cluster gets them: the bundle's, and those that were left behind.
	shipped map[manifest.ID]*manifest.Manifest
	grants  []grant
}

func rbacID(kind, name string) manifest.ID {
	return manifest.ID{Group: rbacv1.GroupName, Kind: kind, Name: name}
}

// grantsOf returns all that a plan grants, on a cluster that also has some objects of an earlier release.
func grantsOf(p *plan.Plan, home string, leftBehind []*manifest.Manifest) []grant {
	c := &cluster{plan: p, home: cmp.Or(p.Namespace, home), shipped: map[manifest.ID]*manifest.Manifest{}}
	all := slices.Concat(p.Current.All, laterDocuments(p), leftBehind)
	for _, m := range slices.Backward(all) { // OLM uses the first
		if m.ID.Group == rbacv1.GroupName {
			c.shipped[m.ID] = m
		}
	}
	ofEntries := sets.New[manifest.ID]()
	for _, o := range p.Objects {
		if o.Purpose == olm.Grant && o.IsRole() {
			ofEntries.Insert(c.addEntry(o.Object))
		} else if o.Purpose != olm.Grant && o.StandIn != nil && c.shipped[o.ID()] == nil {
			c.addGenerated(o.StandIn.Manifest)
		}
	}
	for _, m := range all {
		switch {
		case c.shipped[m.ID] != m || ofEntries.Has(m.ID):
			continue
		case m.ID.Kind == "RoleBinding":
			c.addBinding(m, Home)
		case m.ID.Kind == "ClusterRoleBinding":
			c.addBinding(m, ClusterWide)
		case m.ID.Kind == "ClusterRole":
			c.addAggregated(m)
		}
	}
	return c.grants
}

// laterDocuments returns those that the plan's OLM installs.
func laterDocuments(p *plan.Plan) []*manifest.Manifest {
	return slices.DeleteFunc(p.Later(), func(m *manifest.Manifest) bool {
		return !slices.ContainsFunc(p.Objects, func(o *plan.Object) bool {
			return o.Purpose == olm.Shipped && o.ID() == m.ID
		})
	})
}

func (c *cluster) subjectOf(s rbacv1.Subject) string {
	if s.Kind == rbacv1.ServiceAccountKind && s.Namespace != "" && s.Namespace != c.home {
		return s.Kind + " " + s.Namespace + "/" + s.Name
	}
	return s.Kind + " " + s.Name
}

// scopeOf says where the role of an entry holds. A plan for several install modes has Roles, and copies for each mode.
func (c *cluster) scopeOf(role *olm.Object) Scope {
	original := cmp.Or(role.CopyOf, role)
	if original.Kind == "ClusterRole" || (role.Kind == "ClusterRole" && len(c.plan.Modes) == 1) {
		return ClusterWide
	}
	return Watched
}

// addEntry adds the grant of one of the CSV's entries, and returns the ID of its binding. Where a stand-in is shipped,
// the stand-in counts and not the entry.
func (c *cluster) addEntry(role *olm.Object) manifest.ID {
	original := cmp.Or(role.CopyOf, role)
	rules := role.Rules
	if standIn := c.shipped[original.ID()]; standIn != nil {
		addedByOLM := role.Rules[len(original.Rules):]
		rules = slices.Concat(standIn.RBAC.Rules, addedByOLM)
	}
	bindingID := rbacID(original.Kind+"Binding", original.Name)
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: role.Entries[0].ServiceAccount}}
	if binding := c.shipped[bindingID]; binding != nil {
		subjects = binding.RBAC.Subjects
		if rbacID(binding.RBAC.RoleRef.Kind, binding.RBAC.RoleRef.Name) != original.ID() {
			c.addBinding(binding, c.scopeOf(role))
			return bindingID
		}
	}
	for _, s := range subjects {
		c.grants = append(c.grants, grant{holder: holder{c.subjectOf(s), c.scopeOf(role)}, rules: rules})
	}
	return bindingID
}

// addGenerated adds a binding that the OLM makes for a deployment's webhooks.
func (c *cluster) addGenerated(o standin.Object) {
	if binding, ok := o.(*rbacv1.ClusterRoleBinding); ok {
		for _, s := range binding.Subjects {
			h := holder{s.Kind + " " + s.Name, ClusterWide}
			c.grants = append(c.grants, grant{holder: h, outsideRole: binding.RoleRef.Kind + " " + binding.RoleRef.Name})
		}
	}
}

func (c *cluster) addBinding(binding *manifest.Manifest, scope Scope) {
	ref := rbacID(binding.RBAC.RoleRef.Kind, binding.RBAC.RoleRef.Name)
	for _, s := range binding.RBAC.Subjects {
		g := grant{holder: holder{c.subjectOf(s), scope}, through: []manifest.ID{binding.ID}}
		if role := c.shipped[ref]; role != nil {
			c.addRole(g, role, sets.New[manifest.ID]())
			continue
		}
		for _, role := range c.aggregatedInto(ref) {
			c.addRole(g, role, sets.New[manifest.ID]())
		}
		g.outsideRole = ref.String()
		c.grants = append(c.grants, g)
	}
}

// addRole gives a holder a role's rules. Kubernetes replaces those of an aggregating role with what it selects.
func (c *cluster) addRole(g grant, role *manifest.Manifest, seen sets.Set[manifest.ID]) {
	if seen.Has(role.ID) {
		return
	}
	seen.Insert(role.ID)
	g.through = append(slices.Clip(g.through), role.ID)
	if role.ID.Kind != "ClusterRole" || role.RBAC.AggregationRule == nil {
		g.rules = role.RBAC.Rules
		c.grants = append(c.grants, g)
		return
	}
	for _, other := range c.clusterRoles() {
		if slices.ContainsFunc(role.Selectors, func(s selector.Selector) bool { return s.Matches(other.Labels()) }) {
			c.addRole(g, other, seen)
		}
	}
}

func (c *cluster) clusterRoles() []*manifest.Manifest {
	roles := slices.DeleteFunc(slices.Collect(maps.Values(c.shipped)), func(m *manifest.Manifest) bool {
		return m.ID.Kind != "ClusterRole"
	})
	slices.SortFunc(roles, func(a, b *manifest.Manifest) int { return cmp.Compare(a.ID.Name, b.ID.Name) })
	return roles
}

const aggregateTo = "rbac.authorization.k8s.io/aggregate-to-"

// userRoles are Kubernetes' roles for people. Each includes those before it.
var userRoles = []string{"view", "edit", "admin"}

// includedIn returns the name of a role from outside the bundle, and those of the user roles that it includes.
func includedIn(role string) []string {
	if i := slices.Index(userRoles, role); i >= 0 {
		return userRoles[:i+1]
	}
	return []string{role}
}

// aggregatedInto returns the shipped roles that Kubernetes merges into a role from outside the bundle.
func (c *cluster) aggregatedInto(outside manifest.ID) []*manifest.Manifest {
	return slices.DeleteFunc(c.clusterRoles(), func(m *manifest.Manifest) bool {
		isMerged := func(name string) bool { return m.Labels()[aggregateTo+name] == "true" }
		return outside.Kind != "ClusterRole" || !slices.ContainsFunc(includedIn(outside.Name), isMerged)
	})
}

// addAggregated treats each outside role that a shipped role is merged into as a subject.
func (c *cluster) addAggregated(role *manifest.Manifest) {
	labels := role.Labels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if name, ok := strings.CutPrefix(key, aggregateTo); ok && labels[key] == "true" {
			c.addRole(grant{holder: holder{roleSubject + name, WhereBound}}, role, sets.New[manifest.ID]())
		}
	}
}

const roleSubject = "ClusterRole "
