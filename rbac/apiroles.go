package rbac

import (
	"slices"

	"github.com/olmlabel/olmlabel/csv"
)

// APIRoleNames returns the ClusterRoles that OLM makes so that users can reach the CSV's owned APIs.
func APIRoleNames(c *csv.CSV) []string {
	var out []string
	add := func(apis []csv.API, suffixes ...string) {
		for _, api := range apis {
			for _, suffix := range suffixes {
				out = append(out, api.Name+"-"+api.Version+"-"+suffix)
			}
		}
	}
	add(c.CRDs, "admin", "edit", "view", "crdview")
	add(c.APIServices, "admin", "edit", "view")
	slices.Sort(out)
	return slices.Compact(out)
}
