package kyverno

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	KyvernoCannotSee = finding.OfCluster.Declare(finding.Check{
		Name:     "kyverno-cannot-see",
		Severity: finding.Warning,
		Finds: "Kyverno is never asked about webhook configurations, nor by default about APIServices and what is " +
			"in kube-system.",
		Why:     "Those objects are not labelled.",
		Fix:     `Run "olmlabel verify --fix" after each install and upgrade.`,
		Example: example.Of(example.Pass("--engine kyverno")).Then("policy --label team=a bundle"),
	})
	KyvernoByName = finding.OfCluster.Declare(finding.Check{
		Name:     "kyverno-by-name",
		Severity: finding.Warning,
		Finds:    "A Kyverno policy knows shipped Roles, bindings and accounts by name alone.",
		OnV0:     "Another operator's object of the same name is labelled too.",
		OnV1:     "It does not arise.",
		Fix:      "Pass --namespace.",
		Example: example.Of(
			example.Manifest("{apiVersion: v1, kind: ServiceAccount, metadata: {name: helper}}"),
		).Then("policy --engine kyverno --label team=a bundle"),
	})
)
