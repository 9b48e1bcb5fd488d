package finding

// The checks of the family OfLabels.
var (
	Drift = OfLabels.Declare(Check{
		Name:     "drift",
		Severity: Error,
		Finds: "Labels are declared, but the bundle is not expanded or not up to date. The finding shows the diff. " +
			"Formatting is no drift.",
		Why: "The cluster gets the bundle as it is, so it would get other labels than you declared.",
		Fix: `Run "olmlabel expand" with the same options, and commit the result.`,
	})
	StandInMissing = OfLabels.Declare(Check{
		Name:     "stand-in-missing",
		Severity: Error,
		Finds:    "An expanded bundle lacks a stand-in.",
		OnV0:     "OLM generates the object without your labels.",
		OnV1:     "The permissions have left the CSV, so nothing creates the object.",
		Fix:      `Run "olmlabel expand" again.`,
	})
	StandInOrphaned = OfLabels.Declare(Check{
		Name:     "stand-in-orphaned",
		Severity: Error,
		Finds:    "A stand-in is for an object that OLM would not generate, as after a rename or a change of rules.",
		Why:      "OLM installs it on top of what the CSV asks for, so it can grant rights that no reviewer has seen.",
		Fix:      `Delete the file, and run "olmlabel expand" again.`,
	})
	StandInDiffers = OfLabels.Declare(Check{
		Name:     "stand-in-differs",
		Severity: Error,
		Finds: "A stand-in is not what OLM would generate from the CSV, or has an aggregation label that nothing " +
			"declares.",
		Why: "The cluster gets the stand-in's rules, while reviewers read the CSV's.",
		Fix: `Make the change in the CSV or the config file, delete the stand-in, and run "olmlabel expand" again.`,
	})
	LockDamaged = OfLabels.Declare(Check{
		Name:     "lock-damaged",
		Severity: Error,
		Finds:    "The lock file cannot be read.",
		Why:      "The next run cannot undo the last one.",
		Fix:      "Restore the lock file from version control.",
	})
	LockMissing = OfLabels.Declare(Check{
		Name:     "lock-missing",
		Severity: Warning,
		Finds:    "The bundle has stand-ins but no lock file.",
		Why:      "The next run cannot undo the last one, and takes the added labels for yours.",
		Fix:      "Restore metadata/olmlabel.lock.yaml, and commit it with the bundle.",
	})
	RequiredLabel = OfLabels.Declare(Check{
		Name:     "required-label",
		Severity: Error,
		Finds:    "An object that the bundle could label lacks a key that --require or check.require names.",
		Why:      "The object would be on the cluster without that key.",
		Fix:      `Declare the label, and run "olmlabel expand".`,
	})
	BeyondReach = OfLabels.Declare(Check{
		Name:     "beyond-reach",
		Severity: Note,
		Finds:    "Objects that this bundle cannot label, given its route and its skips, lack a required key.",
		Why:      "Those objects would be on the cluster without that key.",
		Fix:      `Let the cluster's admin apply the output of "olmlabel policy".`,
	})
	PodsLackLabel = OfLabels.Declare(Check{
		Name:     "pods-lack-label",
		Severity: Note,
		Finds:    "A deployment's pods lack a required key. A required key is not required of pods.",
		Why:      "Costs are often billed by pod.",
		Fix:      "If pods need the key too, expand with --pods.",
	})
	VersionKept = OfLabels.Declare(Check{
		Name:     "version-kept",
		Severity: Note,
		Finds:    "An object keeps a version label of its own, in place of the declared one.",
		Why:      "The label will not follow the CSV's version.",
		Fix:      "Delete the label from the file, or list its key under overwrite.",
	})
	ShippedAccount = OfLabels.Declare(Check{
		Name:     "shipped-account",
		Severity: Warning,
		Finds: "The bundle ships a deployment's account, as --service-accounts asked. It is a note on OLM v1, " +
			"which needs the account shipped.",
		Why: `OLM installs the bundle, but "operator-sdk bundle validate" rejects it.`,
		Fix: "Validate before you expand, or expand without --service-accounts.",
	})
	EntryWithoutImage = OfLabels.Declare(Check{
		Name:     "entry-without-image",
		Severity: Warning,
		Finds:    "From render: the catalog entry has no bundle image.",
		OnV0:     "From inlined objects OLM installs the RBAC without your labels.",
		OnV1:     "OLM cannot install the entry.",
		Fix:      `Push the bundle with "olmlabel expand --push", and name the image with --image-ref-template.`,
	})
	OriginUnknown = OfLabels.Declare(Check{
		Name:     "origin-unknown",
		Severity: Warning,
		Finds:    "A catalog's image is expanded, but does not say which image it was made of.",
		Why:      "`revert` cannot point the entry back at the original, so the labels stay.",
		Fix:      "If the labels are yours, give the image's repository with `--push-to`.",
	})
)
