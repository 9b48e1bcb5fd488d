package verify

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// The account that Access is for.
const (
	accountName      = "olmlabel-verify"
	accountNamespace = "olmlabel"
)

// accessTitle titles the findings about what the account may not do.
const accessTitle = "access"

// Access returns, as YAML, an account with the least rights that the request needs. Without a cluster to ask, it
// covers every kind, and says why.
func Access(ctx context.Context, r Request) (text string, warnings []finding.Problem, err error) {
	client, unasked := cluster.Connect(ctx, r.Kubeconfig, r.Context)
	rules := r.rules(func(kind schema.GroupKind) bool {
		var resource *cluster.Resource
		if unasked == nil {
			resource, unasked = client.Serves(kind)
		}
		return resource != nil || unasked != nil
	})
	finding.Each(unasked, func(p *finding.Problem) {
		warnings = append(warnings,
			RoleTooWide.At(p.Pos, p.Fix, "the role covers kinds that your cluster may not serve: %s", p.What))
	})

	text = r.accessComment()
	for _, object := range accountWith(rules) {
		data, err := yamledit.Marshal(object)
		if err != nil {
			return "", nil, err
		}
		text += "---\n" + string(data)
	}
	return text, r.Inputs.Check(config.Settings{}).Enabled(warnings), nil
}

// secretKind is left out of the role by default. RBAC has no verb for metadata alone, so to list Secrets is to read
// them.
const secretKind = "Secret"

func (r Request) writes() bool { return r.Changes() && !r.DryRun }

func (r Request) accessComment() string {
	comment := "# This role cannot read Secrets, so verify leaves them unchecked. To check them too, pass --secrets.\n"
	if r.Secrets {
		comment = "# This role can read every Secret on the cluster. olmlabel asks only for their metadata, " +
			"but RBAC cannot say so.\n"
	}
	if r.writes() {
		comment += "# It can change objects, and grant any right: Kubernetes wants escalate and bind for even a " +
			"label on RBAC.\n" +
			"# Guard the account as you would cluster-admin.\n"
	}
	return comment
}

// noteLimits tells once of what the account's rights have kept from the run.
func (a *audit) noteLimits() (found finding.Problems) {
	pos := finding.Pos{File: accessTitle}
	if a.missedSecrets {
		found.Addf(KindUnlisted, pos, "none is needed; for a role that can read every Secret, pass --print-rbac --secrets",
			"Secrets were not checked, but for any that the account may get by name")
	}
	if a.previewedLocally {
		found.Addf(KindUnlisted, pos, `use an account with the role that "verify --fix --print-rbac" prints`,
			"you may not patch some objects, so the preview does not show whether an admission rule would deny those writes")
	}
	return found
}

func (r Request) rules(serves func(schema.GroupKind) bool) []rbacv1.PolicyRule {
	var labelled []schema.GroupKind
	listed := slices.Clone(applied.Kinds)
	for _, t := range r.targets() {
		marks := t.Marks()
		if !serves(marks.Reads[0].GroupKind) {
			continue
		}
		for _, q := range marks.Reads {
			listed = append(listed, q.GroupKind)
		}
		for _, kind := range r.kindsOf(t) {
			if kind != secretKind || r.Secrets {
				labelled = append(labelled, marks.QueryFor(kind).GroupKind)
			}
		}
	}
	listed = slices.DeleteFunc(listed, func(kind schema.GroupKind) bool { return slices.Contains(labelled, kind) })

	verbs := []string{"get", "list"} // get is for an object that lacks OLM's marks
	if r.writes() {
		verbs = append(verbs, "patch")
	}
	rules := slices.Concat(rulesFor(listed, serves, "list"), rulesFor(labelled, serves, verbs...))
	if r.writes() {
		roles := []schema.GroupKind{{Group: rbacv1.GroupName, Kind: "Role"}, {Group: rbacv1.GroupName, Kind: "ClusterRole"}}
		rules = append(rules, rulesFor(roles, serves, "bind", "escalate")...)
	}
	return rules
}

func rulesFor(
	kinds []schema.GroupKind, serves func(schema.GroupKind) bool, verbs ...string,
) (rules []rbacv1.PolicyRule) {
	byGroup := map[string][]string{}
	for _, kind := range kinds {
		if serves(kind) {
			byGroup[kind.Group] = append(byGroup[kind.Group], manifest.Resource(kind.WithVersion("")).Resource)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		resources := slices.Compact(slices.Sorted(slices.Values(byGroup[group])))
		rules = append(rules, rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{group}, Resources: resources})
	}
	return rules
}

func accountWith(rules []rbacv1.PolicyRule) []metav1.Object {
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	name := metav1.ObjectMeta{Name: accountName}
	return []metav1.Object{
		&corev1.Namespace{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: accountNamespace},
		},
		&corev1.ServiceAccount{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: rbacv1.ServiceAccountKind},
			ObjectMeta: metav1.ObjectMeta{Name: accountName, Namespace: accountNamespace},
		},
		&rbacv1.ClusterRole{TypeMeta: kind("ClusterRole"), ObjectMeta: name, Rules: rules},
		&rbacv1.ClusterRoleBinding{
			TypeMeta:   kind("ClusterRoleBinding"),
			ObjectMeta: name,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: accountName},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: accountName, Namespace: accountNamespace}},
		},
	}
}
