package finding

// The checks of the family OfCluster.
var (
	NotInstalled = OfCluster.declare(Check{
		Name:     "not-installed",
		Severity: Error,
		Finds:    "The operator is not on the cluster.",
		Why:      "Nothing else could be looked at.",
		Fix:      "Name the version that is installed, and its namespace.",
	})
	NothingInstalled = OfCluster.declare(Check{
		Name:     "nothing-installed",
		Severity: Error,
		Finds: "A Subscription has no CSV, or a ClusterExtension has not installed a bundle. The finding quotes OLM's " +
			"reason. With --all, it is a warning for a Subscription, and a note for one that awaits a manual approval.",
		Why: "The operator does not run, and there is nothing to compare with the declared values.",
		Fix: "Remove the cause that OLM names, or delete the Subscription or ClusterExtension.",
	})
	RightsElsewhere = OfCluster.declare(Check{
		Name:     "rights-elsewhere",
		Severity: Error,
		Finds:    "A bundle that is pinned to one namespace is installed in another.",
		Why:      "Its bindings give the operator's rights to accounts in the pinned namespace, whoever owns those.",
		Fix:      "Uninstall the operator, delete the bindings, and install it in the pinned namespace.",
	})
	UpgradeStuck = OfCluster.declare(Check{
		Name:     "upgrade-stuck",
		Severity: Warning,
		Finds:    "An upgrade has not finished. The finding quotes OLM's reason.",
		OnV0:     "Both versions have objects on the cluster. verify lists each object under the version that owns it.",
		OnV1:     "The installed version keeps running, and OLM keeps trying or has given up.",
		Fix:      "If the upgrade has only just begun, run verify again. Otherwise remove the cause that OLM names.",
	})
	ObjectAbsent = OfCluster.declare(Check{
		Name:     "object-absent",
		Severity: Error,
		Finds: "A planned object is not on the cluster. It is a warning for OLM v0's copy of a Role, which OLM " +
			"makes only if needed.",
		Why: "The install has not finished, or came from another bundle.",
		Fix: "Check that the install has succeeded.",
	})
	LabelMissing = OfCluster.declare(Check{
		Name:     "label-missing",
		Severity: Error,
		Finds: "An object lacks a label, an annotation or a pull secret. It is a warning if the bundle is expanded " +
			"and cannot deliver the value, and for pods that nothing delivers to.",
		Why: "Whatever selects by the value misses the object.",
		Fix: `Apply the output of "olmlabel policy", and run "olmlabel verify --fix".`,
	})
	LabelDiffers = OfCluster.declare(Check{
		Name:     "label-differs",
		Severity: Error,
		Finds: "An object has another value than the declared one. It is a warning if no bundle is given and the " +
			"value came with the operator's own.",
		Why: "Whatever selects by the value misses the object.",
		Fix: `Run "olmlabel verify --fix", with --overwrite if a policy did not set the value.`,
	})
	LabelLeftOut = OfCluster.declare(Check{
		Name:     "label-left-out",
		Severity: Note,
		Finds: "A value is absent on purpose: a version on an object that names no CSV, or a value that a " +
			"Deployment's own overrides.",
		Why: "Such a version would be wrong after an upgrade.",
		Fix: "None is needed, unless you select the object by that value.",
	})
	LabelStale = OfCluster.declare(Check{
		Name:     "label-stale",
		Severity: Note,
		Finds:    "An object has a value from a policy, and nothing declares that value any more.",
		Why:      "A policy changes a value only when the object is next written, and OLM never writes a leftover.",
		Fix:      `Run "olmlabel verify --fix", or --remove if the policy is gone.`,
	})
	LabelAdded = OfCluster.declare(Check{
		Name:     "label-added",
		Severity: Note,
		Finds:    "--fix added values to an object.",
		Why:      "Without a policy or an expanded bundle, an upgrade may lose them.",
		Fix:      `Apply the output of "olmlabel policy --all".`,
	})
	LabelReplaced = OfCluster.declare(Check{
		Name:     "label-replaced",
		Severity: Note,
		Finds:    "--fix --overwrite replaced values on an object.",
		Why:      "Without a policy or an expanded bundle, an upgrade may bring the old ones back.",
		Fix:      `Apply the output of "olmlabel policy --all".`,
	})
	LabelRemoved = OfCluster.declare(Check{
		Name:     "label-removed",
		Severity: Note,
		Finds:    "--remove, --undo or a policy took keys off an object.",
		Why:      "If the bundle has the keys, an upgrade brings them back.",
		Fix:      "Take the keys out of the bundle too.",
	})
	LabelKept = OfCluster.declare(Check{
		Name:     "label-kept",
		Severity: Note,
		Finds: "--remove or --undo leaves a value: on a pod template, under a selector, on an object that another " +
			"operator shares, or among an account's pull secrets.",
		Why: "Taking the value off would restart pods, or could break something that relies on it.",
		Fix: "The finding names the way to take the value off.",
	})
	LabelWillReset = OfCluster.declare(Check{
		Name:     "label-will-reset",
		Severity: Warning,
		Finds:    "OLM will undo what --fix did, since no policy covers the object.",
		OnV0: "OLM resets the labels of the roles for each API at once, and those of the certificate objects when " +
			"it renews them.",
		OnV1: "OLM restores the bundle's values.",
		Fix:  `Apply the output of "olmlabel policy --all", or change the bundle.`,
	})
	ObjectShared = OfCluster.declare(Check{
		Name:     "object-shared",
		Severity: Note,
		Finds:    "Several operators have one object.",
		Why:      "A key has one value, so the object keeps that of the first operator.",
		Fix:      "None is needed.",
	})
	LeftBehind = OfCluster.declare(Check{
		Name:     "left-behind",
		Severity: Note,
		Finds:    "No installed operator is known to have an object.",
		OnV0:     "An uninstall leaves CRDs, their roles and shipped RBAC behind.",
		OnV1:     "An uninstall leaves the objects that Helm is told to keep.",
		Fix:      "If nothing needs the object, delete it yourself. Deleting a CRD deletes all objects of its kind.",
	})
	OwnerUnknown = OfCluster.declare(Check{
		Name:     "owner-unknown",
		Severity: Note,
		Finds:    "An object names no owner, and a running operator that has lost its InstallPlan may have shipped it.",
		OnV0:     "Deleting a Subscription deletes its InstallPlans. The operator keeps running, and may need the object.",
		OnV1:     "It does not arise.",
		Fix:      "Keep the object. To learn whose it is, verify that operator by its bundle.",
	})
	SectionUnmatched = OfCluster.declare(Check{
		Name:     "section-unmatched",
		Severity: Note,
		Finds: "A section of namespaces or packages matches no installed operator. It is a warning if an operator " +
			"without a section has nearly that name.",
		Why: "If the name is misspelt, the operator gets the values of the top level.",
		Fix: "Correct the name. None is needed if the operator is still to come.",
	})
	KindUnlisted = OfCluster.declare(Check{
		Name:     "kind-unlisted",
		Severity: Note,
		Finds:    "The account may not list a kind of object or the policies, or may not send the patches of a dry run.",
		Why:      "Of that kind, only the predicted objects were looked at. Secrets are left unchecked.",
		Fix:      "Pass --print-rbac to see the access that the call needs.",
	})
	InstallPlanGone = OfCluster.declare(Check{
		Name:     "install-plan-gone",
		Severity: Warning,
		Finds:    "No InstallPlan lists the objects that an operator's bundle shipped.",
		OnV0:     "Shipped accounts and RBAC name no owner, so they may be missed.",
		OnV1:     "It does not arise.",
		Fix:      "Verify the operator by its bundle.",
	})
	PolicyApplied = OfCluster.declare(Check{
		Name:     "policy-applied",
		Severity: Note,
		Finds: "A policy of olmlabel's acts on the operator. verify finds it by the label olmlabel/policy, or an " +
			"earlier release's by its name, and evaluates its expressions.",
		Why: "The policy keeps the values through upgrades.",
		Fix: "None is needed.",
	})
	PolicyGone = OfCluster.declare(Check{
		Name:     "policy-gone",
		Severity: Warning,
		Finds:    "Objects carry the record of a policy that has been deleted or has lost a binding, or a lookup is missing.",
		Why:      "The next upgrade loses the values.",
		Fix:      `Make the policy again, and apply it. To be rid of the values, run "olmlabel verify --undo".`,
	})
	RecordLost = OfCluster.declare(Check{
		Name:     "record-lost",
		Severity: Warning,
		Finds: "An object has the policy's values, but its managedFields do not say so, as after a restore from a " +
			"backup.",
		Why: "The policy can no longer change or drop those values.",
		Fix: `Run "olmlabel verify --fix" before you change a value. It gives the values back to the policy.`,
	})
	PolicyDiffers = OfCluster.declare(Check{
		Name:     "policy-differs",
		Severity: Warning,
		Finds:    "The applied policy has another value than the config.",
		Why:      "New objects get the policy's value.",
		Fix:      "Make the policy again, and apply it.",
	})
	PolicyIncomplete = OfCluster.declare(Check{
		Name:     "policy-incomplete",
		Severity: Warning,
		Finds:    "A policy is applied, and does not give an object a declared value.",
		Why:      "An upgrade may lose the value.",
		Fix:      "Make the policy again, and apply it.",
	})
	PolicyOutdated = OfCluster.declare(Check{
		Name:     "policy-outdated",
		Severity: Warning,
		Finds:    "An earlier release made the applied policy, and it has a fault that a new one lacks.",
		Why: "Its lookups can make an install time out. On Kyverno 1.17 and 1.18, a policy without a match " +
			"condition switches other policies off.",
		Fix: "Make the policy again, and apply it.",
	})
	PolicyUnneeded = OfCluster.declare(Check{
		Name:     "policy-unneeded",
		Severity: Warning,
		Finds:    "A lookup is applied that no value needs, or whose OLM the cluster lacks.",
		Why:      "It slows OLM's writes, or makes the API server log an error every second.",
		Fix:      "Run the command in the finding, which deletes the lookup.",
	})
	RoleTooWide = OfCluster.declare(Check{
		Name:     "role-too-wide",
		Severity: Warning,
		Finds:    "From verify --print-rbac: the cluster could not be asked which kinds it serves.",
		Why:      "The printed role covers kinds that the cluster may lack.",
		Fix:      "Run the command where it can reach the cluster.",
	})
	VendorLabelsSpread = OfCluster.declare(Check{
		Name:     "vendor-labels-spread",
		Severity: Note,
		Finds:    "A policy or verify --fix also copies a deployment's own labels to its webhook objects.",
		Why:      "Those objects get labels that you did not declare.",
		Fix:      "Pass --spread none.",
	})
	DeploymentAnnotated = OfCluster.declare(Check{
		Name:     "deployment-annotated",
		Severity: Note,
		Finds:    "verify --fix changes a Deployment's annotations, which bumps its generation. No pod restarts.",
		OnV0:     "The CSV is Failed for a moment.",
		OnV1:     "It has no further effect.",
		Fix:      "None is needed.",
	})
	PodsRestart = OfCluster.declare(Check{
		Name:     "pods-restart",
		Severity: Note,
		Finds:    "A policy with --pod-templates, or verify --undo, changes pod templates.",
		Why:      "An operator's pods restart once when its Deployment is next written, and again when a value changes.",
		Fix:      "Apply the policy when the operators may restart.",
	})
	PodValuesLeftOut = OfCluster.declare(Check{
		Name:     "pod-values-left-out",
		Severity: Warning,
		Finds: "A policy does not deliver values that are declared for pods: it was made without --pod-templates, " +
			"or a selector uses the key.",
		Why: "The pods do not get those values.",
		Fix: "Pass --pod-templates, or use another key.",
	})
	NoPodValues = OfCluster.declare(Check{
		Name:     "no-pod-values",
		Severity: Warning,
		Finds:    "--pod-templates is given, but no values are declared for pods.",
		Why:      "The flag has no effect.",
		Fix:      `Pass --pods, or set "pods: true".`,
	})
	VersionLeftOff = OfCluster.declare(Check{
		Name:     "version-left-off",
		Severity: Warning,
		Finds: "A policy leaves a value that states a version off the objects that do not say which version they " +
			"are of. It is a note for the policy for all operators.",
		OnV0: "The roles for each API, shipped RBAC and accounts, and the binding in kube-system lack the value.",
		OnV1: "Every object lacks the value.",
		Fix:  "None is needed, unless you rely on the value there.",
	})
	NeedsBundle = OfCluster.declare(Check{
		Name:     "needs-bundle",
		Severity: Warning,
		Finds: "The config has settings, such as deployments or apis, that the policy for all operators cannot " +
			"place without a bundle.",
		Why: "Those values do not arrive.",
		Fix: `Also apply the output of "olmlabel policy BUNDLE".`,
	})
	OverwriteLeftOut = OfCluster.declare(Check{
		Name:     "overwrite-left-out",
		Severity: Warning,
		Finds:    "The config has overwrite, and a policy never replaces a value that it did not add.",
		Why:      "The bundle's own values stay.",
		Fix:      `Let "olmlabel expand" replace the bundle's values.`,
	})
	PolicyCannotReach = OfCluster.declare(Check{
		Name:     "policy-cannot-reach",
		Severity: Warning,
		Finds: "Values are declared for an object that no policy sees: the CSV on OLM v1, or a kind that OLM does " +
			"not install.",
		Why: "Those values do not arrive.",
		Fix: `Deliver the values with "olmlabel expand", or take the object out of the bundle.`,
	})
	EntriesLookAlike = OfCluster.declare(Check{
		Name:     "entries-look-alike",
		Severity: Warning,
		Finds:    "Admission cannot tell one entry's role or binding from another's.",
		OnV0: "A ClusterRole's name depends on the namespace, so such entries get only the values that they agree " +
			"on.",
		OnV1: "It does not arise.",
		Fix:  "Pass --namespace.",
	})
	PackageWithoutNamespace = OfCluster.declare(Check{
		Name:     "package-without-namespace",
		Severity: Note,
		Finds:    "A section of packages names no install namespace.",
		OnV0: "Admission reads InstallPlans only in namespaces that the config names, so shipped ClusterRoles and " +
			"their bindings get the package's values late.",
		OnV1: "It does not arise.",
		Fix:  `Give the section a namespace, or run "olmlabel verify --all --fix" after each install and upgrade.`,
	})
	TenantNotNamed = OfCluster.declare(Check{
		Name:     "tenant-not-named",
		Severity: Note,
		Finds:    "The config has a glob under namespaces, over 30 namespaces, or a value that uses {{.Namespace}}.",
		OnV0: "Admission reads InstallPlans only in 30 namespaces that the config has by name. In other namespaces, " +
			"shipped ClusterRoles and their bindings get the namespace's values late.",
		OnV1: "It does not arise.",
		Fix:  `Run "olmlabel verify --all --fix" after each install and upgrade, or each night.`,
	})
	LookupsForBothOLMs = OfCluster.declare(Check{
		Name:     "lookups-for-both-olms",
		Severity: Note,
		Finds:    "The output has lookups for each OLM.",
		Why:      "On a cluster that lacks one OLM, the API server logs an error every second.",
		Fix:      "Pass --olm.",
	})
	ExtensionAsPackage = OfCluster.declare(Check{
		Name:     "extension-as-package",
		Severity: Note,
		Finds:    "A value depends on the package, and the policy is for OLM v1.",
		OnV0:     "It does not arise.",
		OnV1: "CRDs, Deployments, ConfigMaps and Secrets name only their ClusterExtension, so the policy takes " +
			"that name for the package.",
		Fix: "For an extension of another name, set extension in the package's section.",
	})
	PolicyLarge = OfCluster.declare(Check{
		Name:     "policy-large",
		Severity: Warning,
		Finds:    "A policy has more than 256 KiB.",
		Why:      `A plain "kubectl apply" keeps a copy in an annotation, which cannot hold that much.`,
		Fix:      `Use "kubectl apply --server-side".`,
	})
	PolicyRenamed = OfCluster.declare(Check{
		Name:     "policy-renamed",
		Severity: Note,
		Finds:    "Earlier releases gave this policy another name.",
		Why:      "An earlier policy stays on the cluster beside the new one.",
		Fix:      "Delete the earlier policy and its binding.",
	})
	PolicyForOneRelease = OfCluster.declare(Check{
		Name:     "policy-for-one-release",
		Severity: Warning,
		Finds:    "The CSV's name holds no version.",
		OnV0:     "The policy knows no other release, so an upgrade loses the labels.",
		OnV1:     "It does not arise.",
		Fix:      "Make the policy again for each release.",
	})
	PolicyInEveryNamespace = OfCluster.declare(Check{
		Name:     "policy-in-every-namespace",
		Severity: Note,
		Finds:    "--namespace is given for the policy of one operator.",
		OnV0:     "The policy acts on the operator in every namespace all the same.",
		OnV1:     "It does not arise.",
		Fix:      `For other values in each namespace, list them under namespaces, and use "olmlabel policy --all".`,
	})
	KyvernoCannotSee = OfCluster.declare(Check{
		Name:     "kyverno-cannot-see",
		Severity: Warning,
		Finds: "Kyverno is never asked about webhook configurations, nor by default about APIServices and what is " +
			"in kube-system.",
		Why: "Those objects are not labelled.",
		Fix: `Run "olmlabel verify --fix" after each install and upgrade.`,
	})
	KyvernoByName = OfCluster.declare(Check{
		Name:     "kyverno-by-name",
		Severity: Warning,
		Finds:    "A Kyverno policy knows shipped Roles, bindings and accounts by name alone.",
		OnV0:     "Another operator's object of the same name is labelled too.",
		OnV1:     "It does not arise.",
		Fix:      "Pass --namespace.",
	})
)
