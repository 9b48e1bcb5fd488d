package verify

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	NotInstalled = finding.OfCluster.Declare(finding.Check{
		Name:        "not-installed",
		IsMandatory: true,
		Severity:    finding.Error,
		Finds:       "The operator is not on the cluster.",
		Why:         "Nothing else could be looked at.",
		Fix:         "Name the version that is installed, and its namespace.",
	})
	NothingInstalled = finding.OfCluster.Declare(finding.Check{
		Name:     "nothing-installed",
		Severity: finding.Error,
		Finds: "A Subscription has no CSV, or a ClusterExtension has not installed a bundle. The finding quotes OLM's " +
			"reason. With --all, it is a warning for a Subscription, and a note for one that awaits a manual approval.",
		Why: "The operator does not run, and there is nothing to compare with the declared values.",
		Fix: `Remove the cause that OLM names, or delete the Subscription or ClusterExtension. If OLM names none, a rule ` +
			`may require a label on its own objects: apply "olmlabel policy --all".`,
	})
	UpgradeStuck = finding.OfCluster.Declare(finding.Check{
		Name:     "upgrade-stuck",
		Severity: finding.Warning,
		Finds:    "An upgrade has not finished. The finding quotes OLM's reason.",
		OnV0:     "Both versions have objects on the cluster. verify lists each object under the version that owns it.",
		OnV1:     "The installed version keeps running, and OLM keeps trying or has given up.",
		Fix:      "If the upgrade has only just begun, run verify again. Otherwise remove the cause that OLM names.",
	})
	KindUnlisted = finding.OfCluster.Declare(finding.Check{
		Name:     "kind-unlisted",
		Severity: finding.Note,
		Finds:    "The account may not list a kind of object or the policies, or may not send the patches of a dry run.",
		Why:      "Of that kind, only the predicted objects were looked at. Secrets are left unchecked.",
		Fix:      "Pass --print-rbac to see the access that the call needs.",
	})
	RightsElsewhere = finding.OfCluster.Declare(finding.Check{
		Name:     "rights-elsewhere",
		Severity: finding.Error,
		Finds:    "A bundle that is pinned to one namespace is installed in another.",
		Why:      "Its bindings give the operator's rights to accounts in the pinned namespace, whoever owns those.",
		Fix:      "Uninstall the operator, delete the bindings, and install it in the pinned namespace.",
	})
	ObjectAbsent = finding.OfCluster.Declare(finding.Check{
		Name:     "object-absent",
		Severity: finding.Error,
		Finds: "A planned object is not on the cluster. It is a warning for OLM v0's copy of a Role, which OLM " +
			"makes only if needed.",
		Why: "The install has not finished, or came from another bundle.",
		Fix: "Check that the install has succeeded.",
	})
	LabelMissing = finding.OfCluster.Declare(finding.Check{
		Name:     "label-missing",
		Severity: finding.Error,
		Finds: "An object lacks a label, an annotation or a pull secret. It is a warning if the bundle is expanded " +
			"and cannot deliver the value, and for pods that nothing delivers to.",
		Why: "Whatever selects by the value misses the object.",
		Fix: `Apply the output of "olmlabel policy", and run "olmlabel verify --fix".`,
	})
	LabelDiffers = finding.OfCluster.Declare(finding.Check{
		Name:     "label-differs",
		Severity: finding.Error,
		Finds: "An object has another value than the declared one. It is a warning if no bundle is given and the " +
			"value came with the operator's own.",
		Why: "Whatever selects by the value misses the object.",
		Fix: `Run "olmlabel verify --fix", with --overwrite if a policy did not set the value.`,
	})
	LabelStale = finding.OfCluster.Declare(finding.Check{
		Name:     "label-stale",
		Severity: finding.Note,
		Finds:    "An object has a value from a policy, and nothing declares that value any more.",
		Why:      "A policy changes a value only when the object is next written, and OLM never writes a leftover.",
		Fix:      `Run "olmlabel verify --fix", or --remove if the policy is gone.`,
	})
	LabelAdded = finding.OfCluster.Declare(finding.Check{
		Name:     "label-added",
		Severity: finding.Note,
		Finds:    "--fix added values to an object.",
		Why:      "Without a policy or an expanded bundle, an upgrade may lose them.",
		Fix:      `Apply the output of "olmlabel policy --all".`,
	})
	LabelReplaced = finding.OfCluster.Declare(finding.Check{
		Name:     "label-replaced",
		Severity: finding.Note,
		Finds:    "--fix --overwrite replaced values on an object.",
		Why:      "Without a policy or an expanded bundle, an upgrade may bring the old ones back.",
		Fix:      `Apply the output of "olmlabel policy --all".`,
	})
	LabelRemoved = finding.OfCluster.Declare(finding.Check{
		Name:     "label-removed",
		Severity: finding.Note,
		Finds:    "--remove, --undo or a policy took keys off an object.",
		Why:      "If the bundle has the keys, an upgrade brings them back.",
		Fix:      "Take the keys out of the bundle too.",
	})
	LabelKept = finding.OfCluster.Declare(finding.Check{
		Name:     "label-kept",
		Severity: finding.Note,
		Finds: "--remove or --undo leaves a value: on a pod template, under a selector, on an object that another " +
			"operator shares, or among an account's pull secrets.",
		Why: "Taking the value off would restart pods, or could break something that relies on it.",
		Fix: "The finding names the way to take the value off.",
	})
	LabelWillReset = finding.OfCluster.Declare(finding.Check{
		Name:     "label-will-reset",
		Severity: finding.Warning,
		Finds:    "OLM will undo what --fix did, since no policy covers the object.",
		OnV0: "OLM resets the labels of the roles for each API at once, and those of the certificate objects when " +
			"it renews them.",
		OnV1: "OLM restores the bundle's values.",
		Fix:  `Apply the output of "olmlabel policy --all", or change the bundle.`,
	})
	ObjectShared = finding.OfCluster.Declare(finding.Check{
		Name:     "object-shared",
		Severity: finding.Note,
		Finds:    "Several operators have one object.",
		Why:      "A key has one value, so the object keeps that of the first operator.",
		Fix:      "None is needed.",
	})
	LeftBehind = finding.OfCluster.Declare(finding.Check{
		Name:     "left-behind",
		Severity: finding.Note,
		Finds:    "No installed operator is known to have an object.",
		OnV0:     "An uninstall leaves CRDs, their roles and shipped RBAC behind.",
		OnV1:     "An uninstall leaves the objects that Helm is told to keep.",
		Fix:      "If nothing needs the object, delete it yourself. Deleting a CRD deletes all objects of its kind.",
	})
	OwnerUnknown = finding.OfCluster.Declare(finding.Check{
		Name:     "owner-unknown",
		Severity: finding.Note,
		Finds:    "An object names no owner, and a running operator that has lost its InstallPlan may have shipped it.",
		OnV0:     "Deleting a Subscription deletes its InstallPlans. The operator keeps running, and may need the object.",
		OnV1:     "It does not arise.",
		Fix:      "Keep the object. To learn whose it is, verify that operator by its bundle.",
	})
	SectionUnmatched = finding.OfCluster.Declare(finding.Check{
		Name:     "section-unmatched",
		Severity: finding.Note,
		Finds: "A section of namespaces or packages matches no installed operator. It is a warning if an operator " +
			"without a section has nearly that name.",
		Why: "If the name is misspelt, the operator gets the values of the top level.",
		Fix: "Correct the name. None is needed if the operator is still to come.",
	})
	PolicyApplied = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-applied",
		Severity: finding.Note,
		Finds: "A policy of olmlabel's acts on the operator. verify finds it by the label olmlabel/policy, or an " +
			"earlier release's by its name, and evaluates its expressions.",
		Why: "The policy keeps the values through upgrades.",
		Fix: "None is needed.",
	})
	PolicyGone = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-gone",
		Severity: finding.Warning,
		Finds:    "Objects carry the record of a policy that has been deleted or has lost a binding, or a lookup is missing.",
		Why:      "The next upgrade loses the values.",
		Fix:      `Make the policy again, and apply it. To be rid of the values, run "olmlabel verify --undo".`,
	})
	RecordLost = finding.OfCluster.Declare(finding.Check{
		Name:     "record-lost",
		Severity: finding.Warning,
		Finds: "An object has the policy's values, but its managedFields do not say so, as after a restore from a " +
			"backup.",
		Why: "The policy can no longer change or drop those values.",
		Fix: `Run "olmlabel verify --fix" before you change a value. It gives the values back to the policy.`,
	})
	PolicyDiffers = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-differs",
		Severity: finding.Warning,
		Finds:    "The applied policy has another value than the config.",
		Why:      "New objects get the policy's value.",
		Fix:      "Make the policy again, and apply it.",
	})
	PolicyIncomplete = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-incomplete",
		Severity: finding.Warning,
		Finds:    "A policy is applied, and does not give an object a declared value.",
		Why:      "An upgrade may lose the value.",
		Fix:      "Make the policy again, and apply it.",
	})
	PolicyOutdated = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-outdated",
		Severity: finding.Warning,
		Finds:    "An earlier release made the applied policy, and it has a fault that a new one lacks.",
		Why: "Its lookups can make an install time out. On Kyverno 1.17 and 1.18, a policy without a match " +
			"condition switches other policies off.",
		Fix: "Make the policy again, and apply it.",
	})
	PolicyUnneeded = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-unneeded",
		Severity: finding.Warning,
		Finds:    "A lookup is applied that no value needs, or whose OLM the cluster lacks.",
		Why:      "It slows OLM's writes, or makes the API server log an error every second.",
		Fix:      "Run the command in the finding, which deletes the lookup.",
	})
	RoleTooWide = finding.OfCluster.Declare(finding.Check{
		Name:     "role-too-wide",
		Severity: finding.Warning,
		Finds:    "From verify --print-rbac: the cluster could not be asked which kinds it serves.",
		Why:      "The printed role covers kinds that the cluster may lack.",
		Fix:      "Run the command where it can reach the cluster.",
	})
	DeploymentAnnotated = finding.OfCluster.Declare(finding.Check{
		Name:     "deployment-annotated",
		Severity: finding.Note,
		Finds:    "verify --fix changes a Deployment's annotations, which bumps its generation. No pod restarts.",
		OnV0:     "The CSV is Failed for a moment.",
		OnV1:     "It has no further effect.",
		Fix:      "None is needed.",
	})
)
