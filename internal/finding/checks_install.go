package finding

// The checks of the family OfInstall.
var (
	CannotRun = OfInstall.declare(Check{
		Name:     "cannot-run",
		Severity: Error,
		Finds:    "An input or the cluster could not be read. The exit code is 2.",
		Why:      "The run did not look at everything, so it must not pass.",
		Fix:      "Do what the finding says, and run the command again.",
	})
	NotInstallable = OfInstall.declare(Check{
		Name:     "not-installable",
		Severity: Error,
		Finds: "OLM or Kubernetes would refuse or drop something: a kind that a bundle may not hold, something " +
			`above a leading "---", an invalid name, label, annotation, RBAC rule or webhook, or a number ` +
			"where a deployment needs text. plan and expand warn of all but the last.",
		OnV0: "The InstallPlan or the CSV fails. OLM v0 also refuses a PodMonitor, and one file name in both " +
			"folders.",
		OnV1: "The ClusterExtension keeps retrying. OLM v1 also refuses olm.properties that it cannot read.",
		Fix:  "Correct what the finding names.",
	})
	BundleValidation = OfInstall.declare(Check{
		Name:     "bundle-validation",
		Severity: Error,
		Finds: `"operator-sdk bundle validate" rejects the bundle's manifests, annotations or dependencies by ` +
			"default.",
		Why: "opm applies the same rules, so no catalog takes the bundle.",
		Fix: "Give the field that is named a value that meets the rule.",
	})
	BundleSize = OfInstall.declare(Check{
		Name:     "bundle-size",
		Severity: Error,
		Finds:    "The bundle has more than 1 MiB after gzip and base64.",
		OnV0:     "OLM unpacks a bundle into one ConfigMap, which cannot hold it.",
		OnV1:     "There is no such limit.",
		Fix:      "Shrink the bundle, such as by dropping the descriptions from its CRDs.",
	})
	SelectorMismatch = OfInstall.declare(Check{
		Name:     "selector-mismatch",
		Severity: Error,
		Finds:    "A Deployment's selector does not match its pod template.",
		Why:      "Kubernetes refuses the Deployment.",
		Fix:      "Give the pod template the selector's labels.",
	})
	SelectorOverlap = OfInstall.declare(Check{
		Name:     "selector-overlap",
		Severity: Note,
		Finds:    "A Deployment's selector also matches another Deployment's pods.",
		Why:      "A webhook Service for that Deployment would send requests to both.",
		Fix:      "In a new deployment, select by a label that only its own pods have.",
	})
	LabelNotText = OfInstall.declare(Check{
		Name:     "label-not-text",
		Severity: Error,
		Finds:    "A label's value is not a string.",
		Why:      "OLM cannot decode the object.",
		Fix:      "Put the value in quotes.",
	})
	StaleOwner = OfInstall.declare(Check{
		Name:     "stale-owner",
		Severity: Error,
		Finds:    "A manifest's ownerReferences name another CSV than the bundle's.",
		OnV0:     "OLM looks that CSV up, and the InstallPlan fails.",
		OnV1:     "The object's owner does not exist.",
		Fix:      "Remove ownerReferences, or name the bundle's CSV there.",
	})
	BindingNamespace = OfInstall.declare(Check{
		Name:     "binding-namespace",
		Severity: Warning,
		Finds: "A shipped binding names one of the operator's accounts outside the namespace that the bundle is " +
			"pinned to.",
		Why: "The operator does not get those rights.",
		Fix: "Make the two namespaces agree.",
	})
	DanglingReference = OfInstall.declare(Check{
		Name:     "dangling-reference",
		Severity: Warning,
		Finds: "Nothing in the bundle creates a deployment's account, or a CRD's conversion Service. It is a note " +
			"for a CRD with one version.",
		Why: "The Deployment gets no pods, or the API server cannot convert the CRD's objects.",
		Fix: "Add the account to permissions, or the CRD to a ConversionWebhook.",
	})
	SecondDocument = OfInstall.declare(Check{
		Name:     "second-document",
		Severity: Warning,
		Finds:    "A file has a second YAML document, which olmlabel does not label.",
		OnV0:     "OLM ignores the document.",
		OnV1:     "OLM installs the document without your labels.",
		Fix:      "Move the document to a file of its own.",
	})
	DuplicateObject = OfInstall.declare(Check{
		Name:     "duplicate-object",
		Severity: Warning,
		Finds:    "Two manifests are for one object.",
		Why:      "The cluster holds only one of the two.",
		Fix:      "Delete one of the two files.",
	})
	DuplicateKey = OfInstall.declare(Check{
		Name:     "duplicate-key",
		Severity: Warning,
		Finds:    "A manifest gives metadata, labels or a label twice.",
		Why:      "OLM reads only the last.",
		Fix:      "Keep one of them.",
	})
	StrayFile = OfInstall.declare(Check{
		Name:     "stray-file",
		Severity: Warning,
		Finds:    "manifests/ holds something that is no manifest, or metadata/ holds a manifest.",
		Why:      "The file is not labelled, and opm and OLM may disagree on whether it is part of the bundle.",
		Fix:      "Move the file.",
	})
	UnreadableFile = OfInstall.declare(Check{
		Name:     "unreadable-file",
		Severity: Warning,
		Finds:    "A YAML file in metadata/ cannot be parsed. It is an error if no other file names the package.",
		Why:      "opm passes over the file without a word, so its dependencies or properties are lost.",
		Fix:      "Correct the file.",
	})
	DockerfileDiffers = OfInstall.declare(Check{
		Name:     "dockerfile-differs",
		Severity: Note,
		Finds: "A LABEL in the bundle's Dockerfile differs from its annotations. Channels, metrics and test " +
			"settings do not count, because opm and OLM read them only from the annotations.",
		Why: "Tools that read the image's labels see another bundle than tools that read its files.",
		Fix: "Make the two agree.",
	})
	KindNeedsCRD = OfInstall.declare(Check{
		Name:     "kind-needs-crd",
		Severity: Note,
		Finds:    "With --portable: the bundle ships a kind, such as ServiceMonitor, that some clusters lack.",
		Why:      "The install fails on those clusters.",
		Fix:      "Let the operator create the object where the kind exists, or say that it is required.",
	})
	PassedOver = OfInstall.declare(Check{
		Name:     "passed-over",
		Severity: Note,
		Finds:    "A tree holds a CSV that is in no bundle, or is below a link, a hidden folder or vendor/.",
		Why:      "The run did not look at that CSV.",
		Fix:      "Name its bundle as an argument, if you mean it.",
	})
	SignatureUnchecked = OfInstall.declare(Check{
		Name:     "signature-unchecked",
		Severity: Note,
		Finds:    "An image was pulled with --insecure-policy, though policy.json rejects it or demands a signature.",
		Why:      "olmlabel cannot check signatures, so nothing has checked where the bundle comes from.",
		Fix:      "Copy the image to an OCI layout with skopeo, which checks it, and give olmlabel that layout.",
	})
	V1Dependency = OfInstall.declare(Check{
		Name:     "v1-dependency",
		Severity: Error,
		Finds:    "A bundle for OLM v1 declares a dependency.",
		OnV0:     "OLM installs the dependency.",
		OnV1:     "OLM refuses to select the bundle.",
		Fix:      "Remove the dependency and install what it names yourself, or use OLM v0.",
	})
	V1Gate = OfInstall.declare(Check{
		Name:     "v1-gate",
		Severity: Error,
		Finds:    "The bundle installs only in another mode than AllNamespaces. It is a note if you chose that mode.",
		OnV0:     "It does not arise.",
		OnV1:     "The mode needs the feature gate SingleOwnNamespaceInstallSupport, which is off by default.",
		Fix:      "Support AllNamespaces. Or ask the cluster's admin to switch the gate on, and pass --install-mode.",
	})
	OwnedVersionUnserved = OfInstall.declare(Check{
		Name:     "owned-version-unserved",
		Severity: Error,
		Finds:    "The CSV's last owned entry for a CRD names a version that the CRD does not serve.",
		OnV0:     "OLM checks only that entry, so the CSV stays Pending.",
		OnV1:     "It does not arise.",
		Fix:      "List a served version last for that CRD.",
	})
	APIRemoved = OfInstall.declare(Check{
		Name:     "api-removed",
		Severity: Error,
		Finds: "A manifest has an API version that Kubernetes has removed. It is a note if minKubeVersion and the " +
			"OpenShift range admit a cluster that still serves the version.",
		Why: "The install fails on every cluster that does not serve the version.",
		Fix: "Move the manifest to the current API version.",
	})
	UnknownField = OfInstall.declare(Check{
		Name:     "unknown-field",
		Severity: Warning,
		Finds:    "A deployment or a webhook in the CSV has a field that its type does not have.",
		Why:      "OLM drops the field without a word, so the setting has no effect.",
		Fix:      "Correct the field's name or its indentation, or remove it.",
	})
	VersionAsNumber = OfInstall.declare(Check{
		Name:     "version-as-number",
		Severity: Warning,
		Finds:    "A version in metadata/ is written as a number that ends in a zero, such as 4.20.",
		Why:      "opm reads 4.20 as 4.2. As olm.maxOpenShiftVersion, that blocks every minor upgrade of the cluster.",
		Fix:      "Put the version in quotes.",
	})
)
