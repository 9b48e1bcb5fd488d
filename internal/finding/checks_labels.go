package finding

// The checks of the family OfLabels.
var (
	Drift = OfLabels.declare(Check{
		Name:     "drift",
		Severity: Error,
		Finds: "Labels are declared, but the bundle is not expanded or not up to date. The finding shows the diff. " +
			"Formatting is no drift.",
		Why: "The cluster gets the bundle as it is, so it would get other labels than you declared.",
		Fix: `Run "olmlabel expand" with the same options, and commit the result.`,
	})
	StandInMissing = OfLabels.declare(Check{
		Name:     "stand-in-missing",
		Severity: Error,
		Finds:    "An expanded bundle lacks a stand-in.",
		OnV0:     "OLM generates the object without your labels.",
		OnV1:     "The permissions have left the CSV, so nothing creates the object.",
		Fix:      `Run "olmlabel expand" again.`,
	})
	StandInOrphaned = OfLabels.declare(Check{
		Name:     "stand-in-orphaned",
		Severity: Error,
		Finds:    "A stand-in is for an object that OLM would not generate, as after a rename or a change of rules.",
		Why:      "OLM installs it on top of what the CSV asks for, so it can grant rights that no reviewer has seen.",
		Fix:      `Delete the file, and run "olmlabel expand" again.`,
	})
	StandInDiffers = OfLabels.declare(Check{
		Name:     "stand-in-differs",
		Severity: Error,
		Finds: "A stand-in is not what OLM would generate from the CSV, or has an aggregation label that nothing " +
			"declares.",
		Why: "The cluster gets the stand-in's rules, while reviewers read the CSV's.",
		Fix: `Make the change in the CSV or the config file, delete the stand-in, and run "olmlabel expand" again.`,
	})
	LockDamaged = OfLabels.declare(Check{
		Name:     "lock-damaged",
		Severity: Error,
		Finds:    "The lock file cannot be read.",
		Why:      "The next run cannot undo the last one.",
		Fix:      "Restore the lock file from version control.",
	})
	LockMissing = OfLabels.declare(Check{
		Name:     "lock-missing",
		Severity: Warning,
		Finds:    "The bundle has stand-ins but no lock file.",
		Why:      "The next run cannot undo the last one, and takes the added labels for yours.",
		Fix:      "Restore metadata/olmlabel.lock.yaml, and commit it with the bundle.",
	})
	RequiredLabel = OfLabels.declare(Check{
		Name:     "required-label",
		Severity: Error,
		Finds:    "An object that the bundle could label lacks a key that --require or check.require names.",
		Why:      "The object would be on the cluster without that key.",
		Fix:      `Declare the label, and run "olmlabel expand".`,
	})
	BeyondReach = OfLabels.declare(Check{
		Name:     "beyond-reach",
		Severity: Note,
		Finds:    "Objects that this bundle cannot label, given its route and its skips, lack a required key.",
		Why:      "Those objects would be on the cluster without that key.",
		Fix:      `Let the cluster's admin apply the output of "olmlabel policy".`,
	})
	PodsLackLabel = OfLabels.declare(Check{
		Name:     "pods-lack-label",
		Severity: Note,
		Finds:    "A deployment's pods lack a required key. A required key is not required of pods.",
		Why:      "Costs are often billed by pod.",
		Fix:      "If pods need the key too, expand with --pods.",
	})
	SelectorMatch = OfLabels.declare(Check{
		Name:     "selector-match",
		Severity: Warning,
		Finds: "An added label changes what a selector in the bundle matches. A ServiceMonitor counts only if it " +
			"names one of the Service's ports.",
		Why: "Traffic, scheduling, scraping or rights would change. An inherited label is left off, except on a " +
			"monitored Service.",
		Fix: "Use another key, or make the selector more specific.",
	})
	VersionKept = OfLabels.declare(Check{
		Name:     "version-kept",
		Severity: Note,
		Finds:    "An object keeps a version label of its own, in place of the declared one.",
		Why:      "The label will not follow the CSV's version.",
		Fix:      "Delete the label from the file, or list its key under overwrite.",
	})
	InstanceOnCRD = OfLabels.declare(Check{
		Name:     "instance-on-crd",
		Severity: Warning,
		Finds:    "A CRD has the label app.kubernetes.io/instance, or a policy gives out that label.",
		Why:      "Argo CD may take the CRD for part of an application of that name, and prune it with all its objects.",
		Fix:      "Keep that label off CRDs.",
	})
	IgnoredField = OfLabels.declare(Check{
		Name:     "ignored-field",
		Severity: Warning,
		Finds: "The bundle has a field that OLM ignores or drops: deployments[].labels until it is expanded, a " +
			"slip such as label for labels, or a field that a deployment or a webhook does not have.",
		Why: "The value never reaches the cluster, and nothing says so.",
		Fix: "Correct the field's name or place.",
	})
	IgnoredAnnotations = OfLabels.declare(Check{
		Name:     "ignored-annotations",
		Severity: Note,
		Finds:    "The CSV has annotations beside its labels fields, where nothing reads them.",
		Why:      "They reach no object.",
		Fix:      "Declare annotations in the config file.",
	})
	NamespaceUnknown = OfLabels.declare(Check{
		Name:     "namespace-unknown",
		Severity: Note,
		Finds:    "An annotation uses {{.Namespace}}, and the bundle is not pinned to a namespace.",
		Why:      "The annotation keeps the variable as text, as it would another program's template.",
		Fix:      `Pass --namespace, or deliver the annotation with "olmlabel policy --all".`,
	})
	IgnoredConfig = OfLabels.declare(Check{
		Name:     "ignored-config",
		Severity: Warning,
		Finds: "A config file or a setting does not count: a misnamed file such as olmlabel.yml, a file that the " +
			"working directory's wins over, or the first of two --config.",
		Why: "The result lacks what that file or setting asks for.",
		Fix: "Rename the file, name it with --config, or join the files with extends.",
	})
	UnknownPackage = OfLabels.declare(Check{
		Name:     "unknown-package",
		Severity: Warning,
		Finds:    "The config file has no section for this package, but one of nearly its name. Or a section is a glob.",
		Why:      "The section's values do not arrive.",
		Fix:      "Correct the section's name, or give this package a section too.",
	})
	ProfileFromLock = OfLabels.declare(Check{
		Name:     "profile-from-lock",
		Severity: Note,
		Finds:    "The bundle's lock file picks a profile of the file that --config names.",
		Why:      "Whoever can change the bundle can pick a profile that switches checks off.",
		Fix:      "Pass --profile NAME or --no-profile.",
	})
	CommentRemoved = OfLabels.declare(Check{
		Name:     "comment-removed",
		Severity: Warning,
		Finds:    "From expand and revert: a comment goes with a line or a file that olmlabel had written.",
		Why:      "The comment would be lost.",
		Fix:      "Put the comment on a line of your own.",
	})
	ValueNotRestored = OfLabels.declare(Check{
		Name:     "value-not-restored",
		Severity: Warning,
		Finds: "From expand and revert: a value that overwrite replaced cannot come back, because the file has " +
			"changed since.",
		Why: "The lock file had the only copy, and the run drops that copy. The finding quotes the value, and is " +
			"always printed.",
		Fix: "If you want the value back, write it into the file.",
	})
	LabelAdopted = OfLabels.declare(Check{
		Name:     "label-adopted",
		Severity: Warning,
		Finds:    "A file was generated anew, and has a label that olmlabel had added.",
		Why:      "The label now counts as yours, so no later run changes or removes it.",
		Fix:      "If you did not write the label, delete it from the file.",
	})
	LabelNotSpread = OfLabels.declare(Check{
		Name:     "label-not-spread",
		Severity: Warning,
		Finds: "A label of deployments[].label may not be copied to other objects. It is a note if spread: rbac " +
			"leaves a label behind, or in plan if that setting would help.",
		Why: "The label stays on the Deployment alone.",
		Fix: "Use another key, or declare the label where you want it.",
	})
	ProfileGone = OfLabels.declare(Check{
		Name:     "profile-gone",
		Severity: Warning,
		Finds:    "The bundle was expanded with a profile that this run's config file does not have.",
		Why:      "The result lacks the profile's values.",
		Fix:      "Pass --config with the file that has the profile, or --no-profile.",
	})
	NotCarried = OfLabels.declare(Check{
		Name:     "not-carried",
		Severity: Warning,
		Finds: "From --push: the bundle's Dockerfile has something that the pushed image lacks, such as a label that " +
			"needs a build argument, a base image or a further file.",
		Why: "The image differs from the one that the Dockerfile builds.",
		Fix: "Build the image with a container engine, and give olmlabel that image.",
	})
	NotRecovered = OfLabels.declare(Check{
		Name:     "not-recovered",
		Severity: Warning,
		Finds:    "--from-manifests could not carry a value over, or a run lacks the values that the last run recovered.",
		Why:      "The value does not arrive.",
		Fix:      "Declare the value in the config file, or pass --from-manifests again.",
	})
	NothingAdded = OfLabels.declare(Check{
		Name:     "nothing-added",
		Severity: Warning,
		Finds:    "Expanding adds no label. From verify it is a note: no labels are declared for an operator.",
		Why:      "The run had nothing to do.",
		Fix:      "Pass --label, or declare labels in olmlabel.yaml.",
	})
	SuggestedNamespace = OfLabels.declare(Check{
		Name:     "suggested-namespace",
		Severity: Warning,
		Finds:    "The CSV suggests another namespace than the one that the bundle is pinned to.",
		OnV0: "An install that follows the suggestion gives its rights to accounts in the pinned namespace. It stays " +
			"Pending, unless the CSV has only clusterPermissions.",
		OnV1: "An install that follows the suggestion gets no rights: accounts in the pinned namespace get them.",
		Fix:  "Make the two agree.",
	})
	CoveredPermissions = OfLabels.declare(Check{
		Name:     "covered-permissions",
		Severity: Warning,
		Finds: "The CSV's clusterPermissions cover all its permissions, so its Roles must be left to OLM. " +
			"That is a warning if the bundle has their stand-ins, and a note if their labels cannot be delivered.",
		OnV0: "With such a stand-in, the operator gains the right to list namespaces in AllNamespaces mode.",
		OnV1: "It does not arise.",
		Fix:  `Run "olmlabel expand" again. Label those objects with a policy, or drop the permissions entries.`,
	})
	HelmAnnotation = OfLabels.declare(Check{
		Name:     "helm-annotation",
		Severity: Warning,
		Finds:    "An added annotation is one that Helm obeys.",
		OnV0:     "It has no effect.",
		OnV1: "OLM installs through Helm, so the annotation can keep an object after uninstall, or out of the " +
			"install.",
		Fix: "Leave the annotation out, unless you mean that.",
	})
	LabelTaken = OfLabels.declare(Check{
		Name:     "label-taken",
		Severity: Note,
		Finds:    "A declared key, app.kubernetes.io/managed-by, is one that the OLM sets itself.",
		OnV0:     "It does not arise.",
		OnV1:     "Helm sets the key where the bundle does not, so a policy finds it taken.",
		Fix:      "Use a key of your own.",
	})
	ShippedAccount = OfLabels.declare(Check{
		Name:     "shipped-account",
		Severity: Warning,
		Finds: "The bundle ships a deployment's account, as --service-accounts asked. It is a note on OLM v1, " +
			"which needs the account shipped.",
		Why: `OLM installs the bundle, but "operator-sdk bundle validate" rejects it.`,
		Fix: "Validate before you expand, or expand without --service-accounts.",
	})
	NotPortable = OfLabels.declare(Check{
		Name:     "not-portable",
		Severity: Error,
		Finds:    "With --portable: the bundle would not be right in every namespace and on every OLM.",
		Why:      "A public catalog's users choose both, and Red Hat's certification installs into a random namespace.",
		Fix:      `Expand with --edit-only, and publish the output of "olmlabel policy" beside the bundle.`,
	})
	OldOLM = OfLabels.declare(Check{
		Name:     "old-olm",
		Severity: Note,
		Finds: "The bundle has stand-ins, and admits clusters before OpenShift 4.15. With --portable this is " +
			"not-portable.",
		OnV0: "Before OLM 0.28 the generated names differ, so stand-ins are extra objects, and OLM's own stay " +
			"unlabelled.",
		OnV1: "It does not arise.",
		Fix:  "Raise minKubeVersion or the OpenShift range, or use --edit-only.",
	})
	EntryWithoutImage = OfLabels.declare(Check{
		Name:     "entry-without-image",
		Severity: Warning,
		Finds:    "From render: the catalog entry has no bundle image.",
		OnV0:     "From inlined objects OLM installs the RBAC without your labels.",
		OnV1:     "OLM cannot install the entry.",
		Fix:      `Push the bundle with "olmlabel expand --push", and name the image with --image-ref-template.`,
	})
	OriginUnknown = OfLabels.declare(Check{
		Name:     "origin-unknown",
		Severity: Warning,
		Finds:    "A catalog's image is expanded, but does not say which image it was made of.",
		Why:      "`revert` cannot point the entry back at the original, so the labels stay.",
		Fix:      "If the labels are yours, give the image's repository with `--push-to`.",
	})
)
