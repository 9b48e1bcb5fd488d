package policy

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	PolicyLarge = finding.OfCluster.Declare(finding.Check{
		Name:     "policy-large",
		Severity: finding.Warning,
		Finds:    "A policy has more than 256 KiB.",
		Why:      `A plain "kubectl apply" keeps a copy in an annotation, which cannot hold that much.`,
		Fix:      `Use "kubectl apply --server-side".`,
	})
)
