package install

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "role-missing",
	Family:   finding.OfInstall,
	Severity: finding.Note,
	Finds:    "A shipped RoleBinding names a Role that the bundle does not ship.",
	Why:      "The binding grants nothing. OLM gives the Roles that it makes of the CSV other names.",
	Fix:      "Ship the Role, or remove the binding.",
	Example: example.Of(example.Manifest(`apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: lamp-scraping}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lamp-scraper}
subjects: [{kind: ServiceAccount, name: prometheus, namespace: monitoring}]`)),
}, checkRoleMissing)

// A ClusterRole may well be the cluster's own, so only Roles count.
func checkRoleMissing(b *history.Bundle, report rule.Report) {
	if b.Plan == nil {
		return
	}
	for _, m := range b.Original.All {
		ref := m.RBAC.RoleRef
		isThatRole := func(o *plan.Object) bool { return o.Kind == ref.Kind && o.Name == ref.Name }
		if m.ID.Kind == "RoleBinding" && ref.Kind == "Role" && !slices.ContainsFunc(b.Plan.Objects, isThatRole) {
			report.Addf(m.Pos("roleRef"), "ship the Role, or remove the binding",
				"%s binds the Role %s, which the install does not create, so it grants nothing", m.ID, ref.Name)
		}
	}
}
