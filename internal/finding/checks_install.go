package finding

// The checks of the family OfInstall.
var (
	CannotRun = OfInstall.Declare(Check{
		Name:        "cannot-run",
		Severity:    Error,
		Finds:       "An input or the cluster could not be read. The exit code is 2.",
		Why:         "The run did not look at everything, so it must not pass.",
		Fix:         "Do what the finding says, and run the command again.",
		IsMandatory: true,
	})
	BundleValidation = OfInstall.Declare(Check{
		Name:     "bundle-validation",
		Severity: Error,
		Finds: `"operator-sdk bundle validate" rejects the bundle's manifests, annotations or dependencies by ` +
			"default.",
		Why: "opm applies the same rules, so no catalog takes the bundle.",
		Fix: "Give the field that is named a value that meets the rule.",
	})
	BundleSize = OfInstall.Declare(Check{
		Name:     "bundle-size",
		Severity: Error,
		Finds:    "The bundle has more than 1 MiB after gzip and base64.",
		OnV0:     "OLM unpacks a bundle into one ConfigMap, which cannot hold it.",
		OnV1:     "There is no such limit.",
		Fix:      "Shrink the bundle, such as by dropping the descriptions from its CRDs.",
	})
	SelectorMismatch = OfInstall.Declare(Check{
		Name:     "selector-mismatch",
		Severity: Error,
		Finds:    "A Deployment's selector does not match its pod template.",
		Why:      "Kubernetes refuses the Deployment.",
		Fix:      "Give the pod template the selector's labels.",
	})
	SelectorOverlap = OfInstall.Declare(Check{
		Name:     "selector-overlap",
		Severity: Note,
		Finds:    "A Deployment's selector also matches another Deployment's pods.",
		Why:      "A webhook Service for that Deployment would send requests to both.",
		Fix:      "In a new deployment, select by a label that only its own pods have.",
	})
	BindingNamespace = OfInstall.Declare(Check{
		Name:     "binding-namespace",
		Severity: Warning,
		Finds: "A shipped binding names one of the operator's accounts outside the namespace that the bundle is " +
			"pinned to.",
		Why: "The operator does not get those rights.",
		Fix: "Make the two namespaces agree.",
	})
	DuplicateObject = OfInstall.Declare(Check{
		Name:     "duplicate-object",
		Severity: Warning,
		Finds:    "Two manifests are for one object.",
		Why:      "The cluster holds only one of the two.",
		Fix:      "Delete one of the two files.",
	})
	DockerfileDiffers = OfInstall.Declare(Check{
		Name:     "dockerfile-differs",
		Severity: Note,
		Finds: "A LABEL in the bundle's Dockerfile differs from its annotations. Channels, metrics and test " +
			"settings do not count, because opm and OLM read them only from the annotations.",
		Why: "Tools that read the image's labels see another bundle than tools that read its files.",
		Fix: "Make the two agree.",
	})
	KindNeedsCRD = OfInstall.Declare(Check{
		Name:     "kind-needs-crd",
		Severity: Note,
		Finds:    "With --portable: the bundle ships a kind, such as ServiceMonitor, that some clusters lack.",
		Why:      "The install fails on those clusters.",
		Fix:      "Let the operator create the object where the kind exists, or say that it is required.",
	})
	OwnedVersionUnserved = OfInstall.Declare(Check{
		Name:     "owned-version-unserved",
		Severity: Error,
		Finds:    "The CSV's last owned entry for a CRD names a version that the CRD does not serve.",
		OnV0:     "OLM checks only that entry, so the CSV stays Pending.",
		OnV1:     "It does not arise.",
		Fix:      "List a served version last for that CRD.",
	})
	APIRemoved = OfInstall.Declare(Check{
		Name:     "api-removed",
		Severity: Error,
		Finds: "A manifest has an API version that Kubernetes has removed. It is a note if minKubeVersion and the " +
			"OpenShift range admit a cluster that still serves the version.",
		Why: "The install fails on every cluster that does not serve the version.",
		Fix: "Move the manifest to the current API version.",
	})
	UnknownField = OfInstall.Declare(Check{
		Name:     "unknown-field",
		Severity: Warning,
		Finds:    "A deployment or a webhook in the CSV has a field that its type does not have.",
		Why:      "OLM drops the field without a word, so the setting has no effect.",
		Fix:      "Correct the field's name or its indentation, or remove it.",
	})
	VersionAsNumber = OfInstall.Declare(Check{
		Name:     "version-as-number",
		Severity: Warning,
		Finds:    "A version in metadata/ is written as a number that ends in a zero, such as 4.20.",
		Why:      "opm reads 4.20 as 4.2. As olm.maxOpenShiftVersion, that blocks every minor upgrade of the cluster.",
		Fix:      "Put the version in quotes.",
	})
)
