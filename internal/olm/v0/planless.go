package v0

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/olm"
	rbacv1 "k8s.io/api/rbac/v1"
)

// The accounts and RBAC that a bundle ships name no owner, so only the InstallPlan says whose they are. Deleting a
// Subscription deletes its InstallPlans, and a restore from a backup empties them, while the operator keeps running.

// packageServer is the CSV that comes with OLM itself. It is from no bundle.
const packageServer = "packageserver"

func (op *operator) hasLostItsPlan() bool { return op.steps == nil && op.CSV != packageServer }

// accounts returns the names of those that the operator's CSV uses.
func (op *operator) accounts() (names []string) {
	install := op.csv.Spec.InstallStrategy.StrategySpec
	for _, d := range install.DeploymentSpecs {
		names = append(names, d.Spec.Template.Spec.ServiceAccountName)
	}
	for _, entry := range slices.Concat(install.Permissions, install.ClusterPermissions) {
		names = append(names, entry.ServiceAccountName)
	}
	return names
}

// followBindings gives an operator without an InstallPlan its accounts, the bindings to those accounts, and the roles
// of those bindings. It takes only objects that name no owner.
func (c *census) followBindings(marked []*olm.Live) {
	byAccount := map[olm.Place][]*operator{}
	for _, op := range c.operators {
		for _, name := range op.accounts() {
			if op.hasLostItsPlan() {
				place := olm.Place{Kind: rbacv1.ServiceAccountKind, Namespace: op.Namespace, Name: name}
				byAccount[place] = append(byAccount[place], op)
			}
		}
	}
	if len(byAccount) == 0 {
		return
	}
	ownerless := map[olm.Place]bool{}
	for _, u := range marked {
		ownerless[olm.PlaceOf(u)] = len(ownersOf(u)) == 0 && len(apisOf(u)) == 0
	}
	claim := func(place olm.Place, account olm.Place) {
		for _, op := range byAccount[account] {
			if ownerless[place] {
				c.byPlace[place] = append(c.byPlace[place], claimant{op, knownByAccount})
			}
		}
	}
	for _, u := range marked {
		place := olm.PlaceOf(u)
		claim(place, place)
		if !strings.HasSuffix(place.Kind, "RoleBinding") || !ownerless[place] {
			continue
		}
		binding := olm.Decode[rbacv1.RoleBinding](u)
		role := olm.Place{Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name}
		if role.Kind == "Role" {
			role.Namespace = place.Namespace
		}
		for _, s := range binding.Subjects {
			account := olm.Place{Kind: s.Kind, Namespace: cmp.Or(s.Namespace, place.Namespace), Name: s.Name}
			claim(place, account)
			claim(role, account)
		}
	}
}

// mayHaveShipped returns the operators without an InstallPlan whose bundles may hold an object that nothing claims.
func (c *census) mayHaveShipped(u *olm.Live) (ids []string) {
	for _, op := range c.operators {
		if op.hasLostItsPlan() && cmp.Or(u.GetNamespace(), op.Namespace) == op.Namespace {
			ids = append(ids, op.ID())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}
