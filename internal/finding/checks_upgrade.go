package finding

// The checks of the family OfUpgrade.
var (
	CRDVersionDropped = OfUpgrade.Declare(Check{
		Name:     "crd-version-dropped",
		Severity: Error,
		Finds: "A CRD drops a version. It is an error if the earlier release stores that version, a warning if a " +
			"release before that did, and otherwise a note.",
		OnV0: "The InstallPlan fails while status.storedVersions lists the version.",
		OnV1: "OLM refuses the upgrade while status.storedVersions lists the version.",
		Fix:  "Keep the version with served: false until every cluster has migrated its objects.",
	})
	CRDScopeChanged = OfUpgrade.Declare(Check{
		Name:     "crd-scope-changed",
		Severity: Error,
		Finds:    "A CRD's scope differs from the earlier release's.",
		OnV0:     "The InstallPlan fails.",
		OnV1:     "OLM refuses the upgrade.",
		Fix:      "Restore the scope, and add a CRD of another name for the new one.",
	})
	CRDSchemaChanged = OfUpgrade.Declare(Check{
		Name:     "crd-schema-changed",
		Severity: Error,
		Finds:    "A CRD's schema changes in a way that an OLM may refuse.",
		OnV0: "The InstallPlan fails if a stored object does not fit the new schema of a version that both " +
			"releases serve. So any change that is not known to widen the schema is a warning. If the CRD's " +
			"file has a conversion webhook, OLM only records an event.",
		OnV1: "OLM refuses almost every change but a new field, a description or a longer enum.",
		Fix:  "Make the change in a new version of the API, with a conversion webhook.",
	})
	ImmutableChanged = OfUpgrade.Declare(Check{
		Name:     "immutable-changed",
		Severity: Error,
		Finds: "A shipped object changes a field that Kubernetes keeps fixed: a binding's roleRef, a " +
			"PriorityClass's value or preemptionPolicy, a Secret's type, immutable data, a Service's address, " +
			"IP family, load balancer class or health check port, or a CRD's kind.",
		OnV0: "The InstallPlan fails.",
		OnV1: "The upgrade fails, and the ClusterExtension keeps retrying.",
		Fix:  "Restore the field, or give the object a new name.",
	})
	SelectorChanged = OfUpgrade.Declare(Check{
		Name:     "selector-changed",
		Severity: Error,
		Finds:    "A Deployment's selector differs from the earlier release's. Kubernetes lets no selector change.",
		OnV0:     "The CSV goes back and forth between InstallReady and Failed.",
		OnV1:     "The upgrade fails, and the ClusterExtension keeps retrying.",
		Fix:      "Restore the selector, or rename the deployment so that OLM replaces it.",
	})
	VersionInSelector = OfUpgrade.Declare(Check{
		Name:     "version-in-selector",
		Severity: Warning,
		Finds:    "A selector has a value that looks like a version, and the Deployment's name has none.",
		Why:      "A release that changes the value changes the selector, and so cannot be upgraded to.",
		Fix:      "Keep the value as it is in later releases.",
	})
	ServiceChanged = OfUpgrade.Declare(Check{
		Name:     "service-changed",
		Severity: Error,
		Finds:    "A Service that has a stand-in gets other ports or another selector than in the earlier release.",
		OnV0: "OLM replaces a shipped Service at once, so the running version's webhooks are cut off while the " +
			"upgrade is Pending.",
		OnV1: "It does not arise.",
		Fix:  "Expand this release with --skip-kind Service.",
	})
	NamespaceChanged = OfUpgrade.Declare(Check{
		Name:     "namespace-changed",
		Severity: Error,
		Finds:    "The bundle is pinned to another namespace than the earlier release. A first pin is a warning.",
		OnV0: "Accounts in the other namespace get the operator's rights. The new CSV stays Pending, unless it has " +
			"only clusterPermissions.",
		OnV1: "The upgrade succeeds, and the operator loses its rights to accounts in the other namespace.",
		Fix:  "Expand the bundle for the same namespace.",
	})
	OLMChanged = OfUpgrade.Declare(Check{
		Name:     "olm-changed",
		Severity: Error,
		Finds:    "The bundle has stand-ins for another OLM than the earlier release.",
		Why:      "The stand-ins are wrong for everyone who upgrades.",
		Fix:      "Expand the bundle for the same OLM, or publish it as another package.",
	})
	InstallModeDropped = OfUpgrade.Declare(Check{
		Name:     "install-mode-dropped",
		Severity: Warning,
		Finds:    "An install mode of the earlier release is no longer supported. Dropping all is an error.",
		OnV0:     "The new CSV fails for everyone who installed in that mode.",
		OnV1:     "OLM refuses the upgrade for everyone who installed in that mode.",
		Fix:      "Keep supporting the mode, or tell those users to install anew.",
	})
	CRDDropped = OfUpgrade.Declare(Check{
		Name:     "crd-dropped",
		Severity: Warning,
		Finds:    "A CRD of the earlier release is no longer shipped.",
		OnV0:     "The CRD stays, and no release looks after it.",
		OnV1: "OLM deletes the CRD with all its objects, unless the CRD has the annotation " +
			"helm.sh/resource-policy: keep.",
		Fix: "Keep shipping the CRD until no cluster has such objects.",
	})
	ObjectDropped = OfUpgrade.Declare(Check{
		Name:     "object-dropped",
		Severity: Note,
		Finds:    "Another object of the earlier release is no longer shipped.",
		OnV0:     "The upgrade deletes it, but accounts, RBAC and cluster-scoped kinds stay.",
		OnV1:     "The upgrade deletes it.",
		Fix:      "None is needed if that is meant.",
	})
	UpgradeUnlikely = OfUpgrade.Declare(Check{
		Name:     "upgrade-unlikely",
		Severity: Note,
		Finds: "The bundle has a lower version than --previous, or names only other earlier releases. Or --previous " +
			"is a tree or a catalog without the bundle's package.",
		Why: "The comparison may be of a step that no cluster takes.",
		Fix: "Swap the two releases, or update spec.replaces.",
	})
	UpgradeGuessed = OfUpgrade.Declare(Check{
		Name:     "upgrade-guessed",
		Severity: Note,
		Finds:    "Nothing says which release the bundle follows, so it was compared with the next lower version.",
		Why:      "The findings of a guessed step are only notes.",
		Fix:      "Set spec.replaces, or pass --previous.",
	})
	CRDVersionTurnedOff = OfUpgrade.Declare(Check{
		Name:     "crd-version-turned-off",
		Severity: Note,
		Finds:    "A release stops serving a version of a CRD that the running CSV owns.",
		OnV0: "The running CSV can fail its check of the CRD, and then holds up the upgrade. It " +
			"is a race.",
		OnV1: "It does not arise.",
		Fix:  "Take the version out of the CSV's owned CRDs in one release, and stop serving it in the next.",
	})
	BundleUnread = OfUpgrade.Declare(Check{
		Name:     "bundle-unread",
		Severity: Warning,
		Finds:    "A bundle in the tree that --bundles names cannot be read, and the catalog may need it.",
		Why:      "The upgrades to and from that release were not checked.",
		Fix:      "Repair the bundle.",
	})
	FormerUnread = OfUpgrade.Declare(Check{
		Name:     "former-unread",
		Severity: Warning,
		Finds:    "With --since, a changed bundle could not be read as it was at that commit.",
		Why:      "The upgrade from the former release was not checked.",
		Fix:      "Check the upgrade with --previous.",
	})
)
