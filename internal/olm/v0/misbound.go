package v0

import (
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// findMisbound tells each operator of the stand-ins that its bundle has brought for another namespace. A stand-in's
// owner labels name the pinned namespace, wherever the bundle is installed.
func (c *census) findMisbound(marked []*olm.Live) {
	for _, u := range marked {
		pinned := csvKey{u.GetLabels()[owner.NamespaceLabel], u.GetLabels()[owner.NameLabel]}
		for _, key := range c.keysOf[pinned.name] {
			op := c.byCSV[key]
			// If the package is in the pinned namespace too, the account there is meant to have the rights.
			if op == nil || c.byID[pinned.namespace+"/"+op.Package] != nil {
				continue
			}
			for _, m := range olm.Misbindings(u, op.Namespace) {
				if m.Account.Namespace == pinned.namespace && op.ships(u) {
					op.Misbound = append(op.Misbound, m)
				}
			}
		}
	}
}

// ships reports whether the operator's InstallPlan lists an object, or is gone and may have.
func (op *operator) ships(u *olm.Live) bool {
	for _, step := range op.steps {
		if op.placeOf(step) == olm.PlaceOf(u) {
			return true
		}
	}
	return op.hasLostItsPlan()
}
