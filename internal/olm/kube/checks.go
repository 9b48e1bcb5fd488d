package kube

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	NotInstallable = finding.OfInstall.Declare(finding.Check{
		Name:     "not-installable",
		Severity: finding.Error,
		Finds: "OLM or Kubernetes would refuse or drop something: a kind that a bundle may not hold, something " +
			`above a leading "---", an invalid name, label, annotation, RBAC rule or webhook, or a number ` +
			"where a deployment needs text. plan and expand warn of all but the last.",
		OnV0: "The InstallPlan or the CSV fails. OLM v0 also refuses a PodMonitor, and one file name in both " +
			"folders.",
		OnV1:    "The ClusterExtension keeps retrying. OLM v1 also refuses olm.properties that it cannot read.",
		Fix:     "Correct what the finding names.",
		Example: example.Of(example.Manifest("{apiVersion: v1, kind: Pod, metadata: {name: lamp}}")),
	})
	DanglingReference = finding.OfInstall.Declare(finding.Check{
		Name:     "dangling-reference",
		Severity: finding.Warning,
		Finds: "Nothing in the bundle creates a deployment's account, or a CRD's conversion Service. It is a note " +
			"for a CRD with one version.",
		Why:     "The Deployment gets no pods, or the API server cannot convert the CRD's objects.",
		Fix:     "Add the account to permissions, or the CRD to a ConversionWebhook.",
		Example: example.Of(example.CSV("serviceAccountName: \"lamp\"", "serviceAccountName: light")),
	})
	SecondDocument = finding.OfInstall.Declare(finding.Check{
		Name:     "second-document",
		Severity: finding.Warning,
		Finds:    "A file has a second YAML document, which olmlabel does not label.",
		OnV0:     "OLM ignores the document.",
		OnV1:     "OLM installs the document without your labels.",
		Fix:      "Move the document to a file of its own.",
		Example: example.Of(
			example.Manifest(`apiVersion: v1
kind: ConfigMap
data: {level: info}
metadata:
  name: lamp
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: light}}`),
		),
	})
)
