package sdk

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	NotRecovered = finding.OfLabels.Declare(finding.Check{
		Name:     "not-recovered",
		Severity: finding.Warning,
		Finds:    "--from-manifests could not carry a value over, or a run lacks the values that the last run recovered.",
		Why:      "The value does not arrive.",
		Fix:      "Declare the value in the config file, or pass --from-manifests again.",
	})
)
