package rbac

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// Account is a ServiceAccount that OLM creates.
type Account struct {
	Manifest *corev1.ServiceAccount
	// Labels are those that all of the account's entries agree on.
	Labels csv.Labels
}

// Accounts returns the accounts that the permission entries name. OLM never creates "default".
func Accounts(c *csv.CSV) []Account {
	var out []Account
	index := map[string]int{}
	for _, p := range slices.Concat(c.Permissions, c.ClusterPermissions) {
		switch i, seen := index[p.ServiceAccount]; {
		case seen:
			out[i].Labels = label.AgreedBy(func(l csv.Label) string { return l.Value }, out[i].Labels, p.Labels)
		case p.ServiceAccount != "default":
			index[p.ServiceAccount] = len(out)
			out = append(out, Account{
				Manifest: &corev1.ServiceAccount{
					TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"},
					ObjectMeta: metav1.ObjectMeta{Name: p.ServiceAccount, OwnerReferences: owner.References(c.APIVersion, c.Name)},
				},
				Labels: csv.Merge(p.Labels),
			})
		}
	}
	return out
}
