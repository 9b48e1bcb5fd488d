package install

import (
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "binding-namespace",
	Family:   finding.OfInstall,
	Severity: finding.Warning,
	Finds: "A shipped binding names one of the operator's accounts outside the namespace that the bundle is " +
		"pinned to. With --portable, any fixed namespace counts.",
	Why: "The operator does not get those rights.",
	Fix: "Make the two namespaces agree.",
	Example: example.Of(example.Expand(), example.Manifest(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: lamp-view}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: lamp, namespace: system}]`)),
}, checkBindingNamespace)

func checkBindingNamespace(b *history.Bundle, report rule.Report) {
	pinned := b.Pinned()
	for _, m := range b.Current.All {
		for i, s := range m.RBAC.Subjects {
			isAlsoBound := slices.ContainsFunc(m.RBAC.Subjects, func(other rbacv1.Subject) bool {
				return other.Name == s.Name && other.Namespace == pinned
			})
			// Another account, such as that of Prometheus, is meant to be elsewhere.
			isOwn := s.Kind == rbacv1.ServiceAccountKind && isOwnAccount(b, s.Name)
			if !isOwn || s.Namespace == "" || isAlsoBound || manifest.IsStandIn(m.File) {
				continue
			}
			if pinned == "" && b.Checks.IsPortable() {
				report.Addf(m.Pos("subjects", strconv.Itoa(i), "namespace"),
					"grant these rights in the CSV, or leave the namespace out of a RoleBinding",
					"%s binds the account %s in %q, so in any other namespace the operator lacks these rights",
					m.ID, s.Name, s.Namespace)
			} else if pinned != "" {
				report.Addf(m.Pos("subjects", strconv.Itoa(i), "namespace"), "make the two namespaces agree",
					"%s binds the account %s in %q, but the bundle is for %q, so the operator would not get these rights",
					m.ID, s.Name, s.Namespace, pinned)
			}
		}
	}
}

func isOwnAccount(b *history.Bundle, name string) bool {
	return olm.RunsAs(b.CSV, name) || b.Current.Find(manifest.ID{Kind: "ServiceAccount", Name: name}) != nil ||
		slices.ContainsFunc(olm.Accounts(b.CSV), func(entries []olm.Entry) bool { return entries[0].ServiceAccount == name })
}
