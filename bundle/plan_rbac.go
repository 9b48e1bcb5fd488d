package bundle

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/standin"
	"github.com/olmlabel/olmlabel/rbac"
)

const rbacVersion = rbacv1.GroupName + "/v1"

func (p *planner) addAccounts() {
	for _, a := range rbac.Accounts(p.csv) {
		c := candidate{manifest: a.Manifest, slug: a.Manifest.Name}
		c.inherited, c.recovered = a.Labels, p.recovered[recoveredKey{a.Manifest.Kind, a.Manifest.Name, 0}]
		used := slices.ContainsFunc(p.csv.Deployments, func(d csv.Deployment) bool { return d.ServiceAccount == a.Manifest.Name })
		if used && !p.opts.ServiceAccounts {
			c.obstacle = needsAccounts
		}
		p.addGenerated(c)
	}
}

func (p *planner) addRoles() {
	grants, err := rbac.Roles(p.csv, p.opts.Namespace)
	p.errs = append(p.errs, err)
	copied := !rbac.Covered(p.csv, p.shippedGrants())
	for _, g := range grants {
		for _, m := range []standin.Object{g.Role, g.Binding} {
			o := p.addGenerated(p.entryCandidate(m, g.Entry, !rbac.StaysHome(p.csv) || p.opts.Namespace != ""))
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
	lifted := *p.csv
	lifted.Permissions = slices.Clone(lifted.Permissions)
	for i := range lifted.Permissions {
		lifted.Permissions[i].Rules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get", "list", "watch"}}}
	}
	if !rbac.Covered(&lifted, p.shippedGrants()) {
		p.warn(diag.Named("covered-permissions", p.b.pos(p.b.csvFile, "spec", "install", "spec", "permissions"),
			"drop the permissions entries, which clusterPermissions already cover",
			"in AllNamespaces mode the operator will likely be able to read namespaces, which OLM grants the plain bundle only now and then"))
	}
}

func (p *planner) entryCandidate(m standin.Object, entry csv.Permission, pins bool) candidate {
	recovered := p.recovered[recoveredKey{m.GetObjectKind().GroupVersionKind().Kind, entry.ServiceAccount, entry.Index}]
	return candidate{manifest: m, origin: entry.Field, wanted: wanted{recovered: recovered, direct: entry.Labels}, slug: entry.ServiceAccount, pins: pins}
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
		o.LabelSet = o.clone()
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
		if m.ID.Kind == "ClusterRole" {
			roles[m.ID.Name] = m.RBAC.Rules
		}
	}
	out := map[string][]rbacv1.PolicyRule{}
	for _, m := range p.b.manifests {
		for _, s := range m.RBAC.Subjects {
			if m.ID.Kind == "ClusterRoleBinding" && s.Kind == rbacv1.ServiceAccountKind && s.Namespace == cmp.Or(p.opts.Namespace, UnknownNamespace) {
				out[s.Name] = append(out[s.Name], roles[m.RBAC.RoleRef.Name]...)
			}
		}
	}
	return out
}

// hashLength is the usual length of the hash in a generated name.
const hashLength = 38

func (p *planner) addClusterRoles() {
	grants, err := rbac.ClusterRoles(p.csv, p.opts.Namespace)
	p.errs = append(p.errs, err)
	for _, g := range grants {
		for _, m := range []standin.Object{g.Role, g.Binding} {
			if p.opts.Namespace == "" {
				m.SetName(p.csv.Name[:min(len(p.csv.Name), 62-hashLength)] + "-<hash>")
			}
			p.addGenerated(p.entryCandidate(m, g.Entry, true))
			p.Objects[len(p.Objects)-1].NameDependsOnNamespace = true
		}
	}
}

// addBookkeeping lists what OLM makes for every CSV and for each API that it owns.
func (p *planner) addBookkeeping() {
	name := p.csv.Name
	p.addImpossible(p.object("operators.coreos.com/v2", "OperatorCondition", name, ""), nil, madeByCondition)
	p.addImpossible(p.object(rbacVersion, "Role", name, ""), nil, madeByCondition)
	p.addImpossible(p.object(rbacVersion, "RoleBinding", name, ""), nil, madeByCondition)
	for _, role := range rbac.APIRoleNames(p.csv) {
		p.addImpossible(p.object(rbacVersion, "ClusterRole", role, manifest.OriginAPI), nil, resetByOLM)
	}
}
