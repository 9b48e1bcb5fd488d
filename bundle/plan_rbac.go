package bundle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/rbac"
)

const rbacVersion = rbacv1.GroupName + "/v1"

func (p *planner) addAccounts() {
	for _, a := range rbac.Accounts(p.b.csv) {
		c := candidate{manifest: a.Manifest, labels: a.Labels, slug: a.Manifest.Name}
		used := slices.ContainsFunc(p.b.csv.Deployments, func(d csv.Deployment) bool { return d.ServiceAccount == a.Manifest.Name })
		if used && !p.opts.ServiceAccounts {
			c.obstacle = needsAccounts
		}
		p.addGenerated(c)
	}
}

func (p *planner) addRoles() {
	grants, err := rbac.Roles(p.b.csv, p.opts.Namespace)
	p.errs = append(p.errs, err)
	// OLM copies a Role out of its namespace by its owner labels, and those hold the namespace.
	ownOnly := slices.Equal(p.b.csv.InstallModes, []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace})
	copied := !rbac.Covered(p.b.csv, p.shippedGrants())
	for _, g := range grants {
		for _, m := range []generated{g.Role, g.Binding} {
			o := p.addGenerated(entryCandidate(m, g.Entry, !ownOnly || p.opts.Namespace != ""))
			if copied {
				p.addCopies(o)
			}
		}
	}
	if !copied {
		p.warnOfEarlyCopies()
	}
}

// warnOfEarlyCopies covers the one known case where stand-ins can change access. While an account does
// not exist yet, OLM takes its rights for missing and lifts all Roles to ClusterRoles, adding the right to
// read namespaces. That moment is brief for a plain bundle, but stand-ins precede every generated account.
func (p *planner) warnOfEarlyCopies() {
	has := func(kind string, deliveries ...Delivery) bool {
		return slices.ContainsFunc(p.Objects, func(o Object) bool { return o.Kind == kind && slices.Contains(deliveries, o.Delivery) })
	}
	if !slices.Contains(p.modes, v1alpha1.InstallModeTypeAllNamespaces) || !has("RoleBinding", StandIn) || !has("ServiceAccount", Withheld, Unneeded) {
		return
	}
	lifted := *p.b.csv
	lifted.Permissions = slices.Clone(lifted.Permissions)
	for i := range lifted.Permissions {
		lifted.Permissions[i].Rules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get", "list", "watch"}}}
	}
	if !rbac.Covered(&lifted, p.shippedGrants()) {
		p.Warnings = append(p.Warnings, diag.Warnf(p.b.csvPos(0), "in AllNamespaces mode the operator will likely be able to read namespaces, "+
			"which OLM grants the plain bundle only now and then; to avoid that, drop the permissions entries, "+
			"which clusterPermissions already cover, or use --service-accounts"))
	}
}

func entryCandidate(m generated, entry csv.Permission, pins bool) candidate {
	return candidate{manifest: m, origin: entry.Field, labels: entry.Labels, slug: entry.ServiceAccount, pins: pins}
}

// addCopies lists what OLM makes of a Role or RoleBinding to reach beyond the install namespace.
func (p *planner) addCopies(original Object) {
	add := func(kind, namespace string, modes ...v1alpha1.InstallModeType) {
		modes = slices.DeleteFunc(modes, func(m v1alpha1.InstallModeType) bool { return !slices.Contains(p.modes, m) })
		if len(modes) == 0 || namespace == original.Namespace {
			return
		}
		o := original
		o.Kind, o.Namespace, o.InstallModes = kind, namespace, modeNames(modes)
		o.Labels, o.Missing = maps.Clone(o.Labels), maps.Clone(o.Missing)
		o.Sources, o.Overridden = maps.Clone(o.Sources), maps.Clone(o.Overridden)
		if o.File != "" {
			o.Delivery = Inherited
		}
		p.list(o)
	}
	add("Cluster"+original.Kind, "", v1alpha1.InstallModeTypeAllNamespaces)
	targets := p.targets
	if len(targets) == 0 {
		targets = []string{UnknownTarget}
	}
	for _, target := range targets {
		add(original.Kind, target, v1alpha1.InstallModeTypeSingleNamespace, v1alpha1.InstallModeTypeMultiNamespace)
	}
}

// shippedGrants returns the cluster-wide rules that the bundle's own bindings give each account.
func (p *planner) shippedGrants() map[string][]rbacv1.PolicyRule {
	all := []string{"*"}
	roles := map[string][]rbacv1.PolicyRule{
		"cluster-admin": {{Verbs: all, APIGroups: all, Resources: all}, {Verbs: all, NonResourceURLs: all}},
	}
	for _, m := range p.b.manifests {
		if m.id.kind == "ClusterRole" {
			roles[m.id.name] = m.rbac.Rules
		}
	}
	out := map[string][]rbacv1.PolicyRule{}
	for _, m := range p.b.manifests {
		for _, s := range m.rbac.Subjects {
			if m.id.kind == "ClusterRoleBinding" && s.Kind == rbacv1.ServiceAccountKind && s.Namespace == cmp.Or(p.opts.Namespace, UnknownNamespace) {
				out[s.Name] = append(out[s.Name], roles[m.rbac.RoleRef.Name]...)
			}
		}
	}
	return out
}

// hashLength is the usual length of the hash in a generated name.
const hashLength = 38

func (p *planner) addClusterRoles() {
	grants, err := rbac.ClusterRoles(p.b.csv, p.opts.Namespace)
	p.errs = append(p.errs, err)
	for _, g := range grants {
		for _, m := range []generated{g.Role, g.Binding} {
			if p.opts.Namespace == "" {
				m.SetName(p.b.csv.Name[:min(len(p.b.csv.Name), 62-hashLength)] + "-<hash>")
			}
			p.addGenerated(entryCandidate(m, g.Entry, true))
			p.Objects[len(p.Objects)-1].NameDependsOnNamespace = true
		}
	}
}

// addBookkeeping lists what OLM makes for every CSV and for each API that it owns.
func (p *planner) addBookkeeping() {
	name := p.b.csv.Name
	p.addImpossible(p.object("operators.coreos.com/v2", "OperatorCondition", name, ""), nil, madeByCondition)
	p.addImpossible(p.object(rbacVersion, "Role", name, ""), nil, madeByCondition)
	p.addImpossible(p.object(rbacVersion, "RoleBinding", name, ""), nil, madeByCondition)
	for _, role := range rbac.APIRoleNames(p.b.csv) {
		p.addImpossible(p.object(rbacVersion, "ClusterRole", role, "owned API"), nil, resetByOLM)
	}
}
