package check

import (
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// checkManifests holds the warnings about the author's own manifests.
func (c *checker) checkManifests(pinned string) {
	for _, m := range c.Current.All {
		if first := c.Current.Find(m.ID); first != m && !m.HasGenerateName {
			c.found.Addf(finding.DuplicateObject, m.Pos("metadata", "name"), "delete one of the two files",
				"%s is also in %s, and the cluster will hold only one of the two", m.ID, first.File)
		}
		if manifest.IsStandIn(m.File) {
			continue
		}
		if _, has := m.Labels()[label.Instance]; has && m.ID.Kind == "CustomResourceDefinition" {
			c.found.Addf(plan.InstanceOnCRD, m.LabelPos(label.Instance), c.howToDropInstance(m),
				"Argo CD may take a CRD with %s for part of an application of that name, and prune it with all its objects",
				label.Instance)
		}
		for i, s := range m.RBAC.Subjects {
			// Another account, such as that of Prometheus, is meant to be elsewhere.
			if pinned != "" && s.Kind == rbacv1.ServiceAccountKind && s.Namespace != "" && s.Namespace != pinned &&
				c.isOwnAccount(s.Name) &&
				!slices.ContainsFunc(m.RBAC.Subjects, func(o rbacv1.Subject) bool {
					return o.Name == s.Name && o.Namespace == pinned
				}) {
				c.found.Addf(finding.BindingNamespace, m.Pos("subjects", strconv.Itoa(i), "namespace"),
					"make the two namespaces agree",
					"%s binds the account %s in %q, but the bundle is for %q, so the operator would not get these rights", m.ID,
					s.Name, s.Namespace, pinned)
			}
		}
	}
}

func (c *checker) howToDropInstance(crd *manifest.Manifest) string {
	const skip = "expand with --skip-kind CustomResourceDefinition"
	if _, isAuthors := c.Original.Find(crd.ID).Labels()[label.Instance]; !isAuthors {
		return skip
	}
	return "delete this line. If you also declare the label for all objects, " + skip
}

func (c *checker) isOwnAccount(name string) bool {
	return olm.RunsAs(c.CSV, name) || c.Current.Find(manifest.ID{Kind: "ServiceAccount", Name: name}) != nil ||
		slices.ContainsFunc(olm.Accounts(c.CSV), func(entries []olm.Entry) bool { return entries[0].ServiceAccount == name })
}
