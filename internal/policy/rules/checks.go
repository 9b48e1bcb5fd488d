package rules

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	PodValuesLeftOut = finding.OfCluster.Declare(finding.Check{
		Name:     "pod-values-left-out",
		Severity: finding.Warning,
		Finds: "A policy does not deliver values that are declared for pods: it was made without --pod-templates, " +
			"or a selector uses the key.",
		Why:     "The pods do not get those values.",
		Fix:     "Pass --pod-templates, or use another key.",
		Example: example.Of(example.Pass("--pods")).Then("policy --label team=a bundle"),
	})
	NoPodValues = finding.OfCluster.Declare(finding.Check{
		Name:     "no-pod-values",
		Severity: finding.Warning,
		Finds:    "--pod-templates is given, but no values are declared for pods.",
		Why:      "The flag has no effect.",
		Fix:      `Pass --pods, or set "pods: true".`,
		Example:  example.Of(example.Pass("--pod-templates")).Then("policy --label team=a bundle"),
	})
	VersionLeftOff = finding.OfCluster.Declare(finding.Check{
		Name:     "version-left-off",
		Severity: finding.Warning,
		Finds: "A policy leaves a value that states a version off the objects that do not say which version they " +
			"are of. It is a note for the policy for all operators.",
		OnV0:    "The roles for each API, shipped RBAC and accounts, and the binding in kube-system lack the value.",
		OnV1:    "Every object lacks the value.",
		Fix:     "None is needed, unless you rely on the value there.",
		Example: example.Of(example.Pass("--label version={{.Version}}")),
	})
	NeedsBundle = finding.OfCluster.Declare(finding.Check{
		Name:     "needs-bundle",
		Severity: finding.Warning,
		Finds: "The config has settings, such as deployments or apis, that the policy for all operators cannot " +
			"place without a bundle.",
		Why:     "Those values do not arrive.",
		Fix:     `Also apply the output of "olmlabel policy BUNDLE".`,
		Example: example.Of(example.Config("deployments: [{name: lamp, labels: {tier: a}}]")),
	})
	OverwriteLeftOut = finding.OfCluster.Declare(finding.Check{
		Name:     "overwrite-left-out",
		Severity: finding.Warning,
		Finds:    "The config has overwrite, and a policy never replaces a value that it did not add.",
		Why:      "The bundle's own values stay.",
		Fix:      `Let "olmlabel expand" replace the bundle's values.`,
		Example:  example.Of(example.Config("overwrite: [team]")),
	})
	PolicyCannotReach = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-cannot-reach",
		Severity: finding.Warning,
		Finds: "Values are declared for an object that no policy sees: the CSV on OLM v1, or a kind that OLM does " +
			"not install.",
		Why: "Those values do not arrive.",
		Fix: `Deliver the values with "olmlabel expand", or take the object out of the bundle.`,
		Example: example.Of(
			example.Manifest("{apiVersion: v1, kind: Pod, metadata: {name: lamp}}"),
		).Then("policy --label team=a bundle"),
	})
	EntriesLookAlike = finding.OfCluster.Declare(finding.Check{
		Name:     "entries-look-alike",
		Severity: finding.Warning,
		Finds:    "Admission cannot tell one entry's role or binding from another's.",
		OnV0: "A ClusterRole's name depends on the namespace, so such entries get only the values that they agree " +
			"on.",
		OnV1: "It does not arise.",
		Fix:  "Pass --namespace.",
	})
	PackageWithoutNamespace = finding.OfCluster.Declare(finding.Check{
		Name:     "package-without-namespace",
		Severity: finding.Note,
		Finds:    "A section of packages names no install namespace.",
		OnV0: "Admission reads InstallPlans only in namespaces that the config names, so shipped ClusterRoles and " +
			"their bindings get the package's values late.",
		OnV1: "It does not arise.",
		Fix:  `Give the section a namespace, or run "olmlabel verify --all --fix" after each install and upgrade.`,
		Example: example.Of(
			example.Config("packages: {lamp: {labels: {tier: a}}}\nnamespaces: {shop: {labels: {tenant: shop}}}"),
		),
	})
	TenantNotNamed = finding.OfCluster.Declare(finding.Check{
		Name:     "tenant-not-named",
		Severity: finding.Note,
		Finds:    "The config has a glob under namespaces, over 30 namespaces, or a value that uses {{.Namespace}}.",
		OnV0: "Admission reads InstallPlans only in 30 namespaces that the config has by name. In other namespaces, " +
			"shipped ClusterRoles and their bindings get the namespace's values late.",
		OnV1:    "It does not arise.",
		Fix:     `Run "olmlabel verify --all --fix" after each install and upgrade, or each night.`,
		Example: example.Of(example.Config("namespaces: {\"shop-*\": {labels: {tenant: shop}}}")),
	})
	LookupsForBothOLMs = finding.OfCluster.Declare(finding.Check{
		Name:     "lookups-for-both-olms",
		Severity: finding.Note,
		Finds:    "The output has lookups for each OLM.",
		Why:      "On a cluster that lacks one OLM, the API server logs an error every second.",
		Fix:      "Pass --olm.",
		Example:  example.Of(example.Config("namespaces: {shop: {labels: {tenant: shop}}}")),
	})
	ExtensionAsPackage = finding.OfCluster.Declare(finding.Check{
		Name:     "extension-as-package",
		Severity: finding.Note,
		Finds:    "A value depends on the package, and the policy is for OLM v1.",
		OnV0:     "It does not arise.",
		OnV1: "CRDs, Deployments, ConfigMaps and Secrets name only their ClusterExtension, so the policy takes " +
			"that name for the package.",
		Fix:     "For an extension of another name, set extension in the package's section.",
		Example: example.Of(example.Pass("--label package={{.Package}}")),
	})
	PolicyRenamed = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-renamed",
		Severity: finding.Note,
		Finds:    "Earlier releases gave this policy another name.",
		Why:      "An earlier policy stays on the cluster beside the new one.",
		Fix:      "Delete the earlier policy and its binding.",
		Example: example.Of(
			example.Replace(example.AnnotationsFile, "package.v1: lamp", "package.v1: lamp.example.com"),
		).Then("policy --label team=a bundle"),
	})
	PolicyForOneRelease = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-for-one-release",
		Severity: finding.Warning,
		Finds:    "The CSV's name holds no version.",
		OnV0:     "The policy knows no other release, so an upgrade loses the labels.",
		OnV1:     "It does not arise.",
		Fix:      "Make the policy again for each release.",
		Example:  example.Of(example.CSV("name: lamp.v1.1.0", "name: lamp")).Then("policy --label team=a bundle"),
	})
	PolicyInEveryNamespace = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-in-every-namespace",
		Severity: finding.Note,
		Finds:    "--namespace is given for the policy of one operator.",
		OnV0:     "The policy acts on the operator in every namespace all the same.",
		OnV1:     "It does not arise.",
		Fix:      `For other values in each namespace, list them under namespaces, and use "olmlabel policy --all".`,
		Example:  example.Of(example.Pass("--namespace lamp")).Then("policy --label team=a bundle"),
	})
	VendorLabelsSpread = finding.OfCluster.Declare(finding.Check{
		Name:     "vendor-labels-spread",
		Severity: finding.Note,
		Finds:    "A policy or verify --fix also copies a deployment's own labels to its webhook objects.",
		Why:      "Those objects get labels that you did not declare.",
		Fix:      "Pass --spread none.",
		Example: example.Of(
			example.CSV("        label: {tier: control}\n", ""),
			example.Insert(example.CSVFile, "- name: lamp", "        label: {control-plane: manager}"),
		).Then("policy --label team=a bundle"),
	})
	PodsRestart = finding.OfCluster.Declare(finding.Check{
		Name:     "pods-restart",
		Severity: finding.Note,
		Finds:    "A policy with --pod-templates, or verify --undo, changes pod templates.",
		Why:      "An operator's pods restart once when its Deployment is next written, and again when a value changes.",
		Fix:      "Apply the policy when the operators may restart.",
		Example:  example.Of(example.Pass("--pod-templates")).Then("policy --pods --label team=a bundle"),
	})
)
