package v1

import (
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/olm"
)

const refusedByPreflight = "OLM v1 refuses the upgrade, unless the admin switches its CRD upgrade safety check off"

var verdicts = map[olm.Change]olm.Verdict{
	olm.StoredVersionDropped: {Outcome: olm.Fails, Sees: "OLM v1 refuses the upgrade"},
	olm.FormerVersionDropped: {
		Outcome: olm.Depends,
		Sees:    "OLM v1 refuses the upgrade on clusters that still list it in status.storedVersions",
	},
	olm.ScopeChanged:     {Outcome: olm.Fails, Sees: "OLM v1 refuses the upgrade"},
	olm.SchemaUnsafe:     {Outcome: olm.Fails, Sees: refusedByPreflight},
	olm.ImmutableChanged: {Outcome: olm.Fails, Sees: applyFails},
	olm.SelectorChanged:  {Outcome: olm.Fails, Sees: applyFails},
	olm.ModeDropped: {
		Outcome: olm.Depends,
		Sees:    "OLM v1 refuses the upgrade for everyone who installed in that mode",
	},
	olm.Moved: {Outcome: olm.Fails, Sees: "The upgrade succeeds, and the operator loses its rights"},
}

// Upgrade implements olm.Target.
func (Target) Upgrade(step olm.Step) olm.Verdict {
	switch {
	case step.Change == olm.ModeDropped && !slices.Contains(modes, step.Mode):
		return olm.Verdict{}
	case step.Change != olm.ObjectDropped:
		return verdicts[step.Change]
	case step.KeptBy != "":
		return olm.Verdict{Sees: fmt.Sprintf(keptByHelm, step.KeptBy), Stays: true}
	case step.Object == crdID(step.Object.Name):
		return olm.Verdict{Outcome: olm.Depends, Sees: "OLM v1 deletes it, and with it all objects of that kind"}
	}
	return olm.Verdict{Sees: "The upgrade deletes it"}
}
