package plan

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	SelectorMatch = finding.OfLabels.Declare(finding.Check{
		Name:     "selector-match",
		Severity: finding.Warning,
		Finds: "An added label changes what a selector in the bundle matches. A ServiceMonitor counts only if it " +
			"names one of the Service's ports.",
		Why: "Traffic, scheduling, scraping or rights would change. An inherited label is left off, except on a " +
			"monitored Service.",
		Fix: "Use another key, or make the selector more specific.",
		Example: example.Of(
			example.Manifest(`apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: lamp}
spec: {selector: {matchLabels: {team: a}}}`),
		).Then("plan --pods --label team=a bundle"),
	})
	NamespaceUnknown = finding.OfLabels.Declare(finding.Check{
		Name:     "namespace-unknown",
		Severity: finding.Note,
		Finds:    "An annotation uses {{.Namespace}}, and the bundle is not pinned to a namespace.",
		Why:      "The annotation keeps the variable as text, as it would another program's template.",
		Fix:      `Pass --namespace, or deliver the annotation with "olmlabel policy --all".`,
		Example:  example.Of(example.Pass("--annotation home={{.Namespace}}")).Then("plan --edit-only bundle"),
	})
	SuggestedNamespace = finding.OfLabels.Declare(finding.Check{
		Name:     "suggested-namespace",
		Severity: finding.Warning,
		Finds:    "The CSV suggests another namespace than the one that the bundle is pinned to.",
		OnV0: "An install that follows the suggestion gives its rights to accounts in the pinned namespace. It stays " +
			"Pending, unless the CSV has only clusterPermissions.",
		OnV1: "An install that follows the suggestion gets no rights: accounts in the pinned namespace get them.",
		Fix:  "Make the two agree.",
		Example: example.Of(
			example.Expand(),
			example.Metadata("annotations: {operatorframework.io/suggested-namespace: light}"),
		),
	})
	CoveredPermissions = finding.OfLabels.Declare(finding.Check{
		Name:     "covered-permissions",
		Severity: finding.Warning,
		Finds: "The CSV's clusterPermissions cover all its permissions, so its Roles must be left to OLM. " +
			"That is a warning if the bundle has their stand-ins, and a note if their labels cannot be delivered.",
		OnV0: "With such a stand-in, the operator gains the right to list namespaces in AllNamespaces mode.",
		OnV1: "It does not arise.",
		Fix:  `Run "olmlabel expand" again. Label those objects with a policy, or drop the permissions entries.`,
		Example: example.Of(
			example.CSV("{verbs: [list, watch], apiGroups: [\"\"], resources: [nodes]}",
				"{verbs: [get], apiGroups: [\"*\"], resources: [\"*\"]}"),
		).Then("expand --namespace lamp --label team=a bundle"),
	})
	InstanceOnCRD = finding.OfLabels.Declare(finding.Check{
		Name:     "instance-on-crd",
		Severity: finding.Warning,
		Finds:    "A CRD has the label app.kubernetes.io/instance, or a policy gives out that label.",
		Why:      "Argo CD may take the CRD for part of an application of that name, and prune it with all its objects.",
		Fix:      "Keep that label off CRDs.",
		Example:  example.Of(example.CRD("metadata:", "metadata:\n  labels: {app.kubernetes.io/instance: lamp}")),
	})
)
