package v0

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

var verdicts = map[olm.Change]olm.Verdict{
	olm.StoredVersionDropped: {Outcome: olm.Fails, Sees: "The InstallPlan fails, with a risk of data loss as its reason"},
	olm.FormerVersionDropped: {
		Outcome: olm.Depends,
		Sees:    "The InstallPlan fails on clusters that still list it in status.storedVersions",
	},
	olm.ScopeChanged: {Outcome: olm.Fails, Sees: "The InstallPlan fails"},
	olm.SchemaNarrowed: {
		Outcome: olm.Depends,
		Sees:    "The InstallPlan fails if a stored object does not fit the new schema",
	},
	olm.OwnedVersionUnserved: {
		Sees: "The running CSV can fail its check of the CRD, and then holds up the upgrade",
	},
	olm.ServiceChanged: {
		Outcome: olm.Fails,
		Sees:    "While the upgrade is Pending, the running version's webhooks would not be reached",
	},
	olm.ImmutableChanged: {Outcome: olm.Fails, Sees: "The InstallPlan fails"},
	olm.SelectorChanged:  {Outcome: olm.Fails, Sees: "The CSV goes back and forth between InstallReady and Failed"},
	olm.ModeDropped:      {Outcome: olm.Depends, Sees: "The new CSV fails for everyone who installed in that mode"},
	olm.Moved: {
		Outcome: olm.Fails,
		Sees:    "Accounts in the other namespace get the operator's rights, and the new CSV may stay Pending",
	},
}

// Upgrade implements olm.Target.
func (Target) Upgrade(step olm.Step) olm.Verdict {
	if step.Change == olm.SchemaNarrowed && step.Converts {
		return olm.Verdict{Sees: "Since the CRD has a conversion webhook, OLM only records an event. An object that " +
			"no longer fits stays as it is, and Kubernetes refuses to write another value that does not fit"}
	}
	if step.Change != olm.ObjectDropped {
		return verdicts[step.Change]
	}
	if isUnowned(step.Object) || manifest.Kinds[step.Object.Kind].ClusterScoped {
		return olm.Verdict{Sees: "It stays on the cluster, and no release updates or deletes it", Stays: true}
	}
	return olm.Verdict{Sees: "The upgrade deletes it"}
}

// isUnowned reports whether OLM installs a manifest of this kind without saying whose it is.
func isUnowned(id manifest.ID) bool {
	return id.Kind == rbacv1.ServiceAccountKind || id.Group == rbacv1.GroupName
}
