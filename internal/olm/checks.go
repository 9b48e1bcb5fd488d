package olm

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	NotPortable = finding.OfLabels.Declare(finding.Check{
		Name:     "not-portable",
		Severity: finding.Error,
		Finds:    "With --portable: the bundle would not be right in every namespace and on every OLM.",
		Why:      "A public catalog's users choose both, and Red Hat's certification installs into a random namespace.",
		Fix:      `Expand with --edit-only, and publish the output of "olmlabel policy" beside the bundle.`,
		Example:  example.Of(example.Expand(), example.Pass("--portable")),
	})
	OldOLM = finding.OfLabels.Declare(finding.Check{
		Name:     "old-olm",
		Severity: finding.Note,
		Finds: "The bundle has stand-ins, and admits clusters before OpenShift 4.15. With --portable this is " +
			"not-portable.",
		OnV0: "Before OLM 0.28 the generated names differ, so stand-ins are extra objects, and OLM's own stay " +
			"unlabelled.",
		OnV1:    "It does not arise.",
		Fix:     "Raise minKubeVersion or the OpenShift range, or use --edit-only.",
		Example: example.Of(example.Expand(), example.CSV("minKubeVersion: 1.30.0", "minKubeVersion: 1.25.0")),
	})
	V1Dependency = finding.OfInstall.Declare(finding.Check{
		Name:     "v1-dependency",
		Severity: finding.Error,
		Finds:    "A bundle for OLM v1 declares a dependency.",
		OnV0:     "OLM installs the dependency.",
		OnV1:     "OLM refuses to select the bundle.",
		Fix:      "Remove the dependency and install what it names yourself, or use OLM v0.",
		Example: example.Of(
			example.Write("bundle/metadata/dependencies.yaml",
				"dependencies: [{type: olm.package, value: {packageName: plug, version: 1.0.0}}]"),
		).Then("check --olm v1 bundle"),
	})
	V1Gate = finding.OfInstall.Declare(finding.Check{
		Name:     "v1-gate",
		Severity: finding.Error,
		Finds:    "The bundle installs only in another mode than AllNamespaces. It is a note if you chose that mode.",
		OnV0:     "It does not arise.",
		OnV1:     "The mode needs the feature gate SingleOwnNamespaceInstallSupport, which is off by default.",
		Fix:      "Support AllNamespaces. Or ask the cluster's admin to switch the gate on, and pass --install-mode.",
		Example: example.Of(
			example.CSV("AllNamespaces, supported: true", "AllNamespaces, supported: false"),
		).Then("check --olm v1 bundle"),
	})
	HelmAnnotation = finding.OfLabels.Declare(finding.Check{
		Name:     "helm-annotation",
		Severity: finding.Warning,
		Finds:    "An added annotation is one that Helm obeys.",
		OnV0:     "It has no effect.",
		OnV1: "OLM installs through Helm, so the annotation can keep an object after uninstall, or out of the " +
			"install.",
		Fix: "Leave the annotation out, unless you mean that.",
		Example: example.Of(
			example.Pass("--annotation helm.sh/hook=pre-install"),
		).Then("plan --olm v1 --namespace lamp bundle"),
	})
	LabelTaken = finding.OfLabels.Declare(finding.Check{
		Name:     "label-taken",
		Severity: finding.Note,
		Finds:    "A declared key, app.kubernetes.io/managed-by, is one that the OLM sets itself.",
		OnV0:     "It does not arise.",
		OnV1:     "Helm sets the key where the bundle does not, so a policy finds it taken.",
		Fix:      "Use a key of your own.",
		Example: example.Of(
			example.Pass("--label app.kubernetes.io/managed-by=shop"),
		).Then("plan --olm v1 --namespace lamp bundle"),
	})
	InstallPlanGone = finding.OfCluster.Declare(finding.Check{
		Name:     "install-plan-gone",
		Severity: finding.Warning,
		Finds:    "No InstallPlan lists the objects that an operator's bundle shipped.",
		OnV0:     "Shipped accounts and RBAC name no owner, so they may be missed.",
		OnV1:     "It does not arise.",
		Fix:      "Verify the operator by its bundle.",
	})
	LabelLeftOut = finding.OfCluster.Declare(finding.Check{
		Name:     "label-left-out",
		Severity: finding.Note,
		Finds: "A value is absent on purpose: a version on an object that names no CSV, or a value that a " +
			"Deployment's own overrides.",
		Why: "Such a version would be wrong after an upgrade.",
		Fix: "None is needed, unless you select the object by that value.",
	})
)
