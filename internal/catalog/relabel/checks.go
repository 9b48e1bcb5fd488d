package relabel

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	EntryWithoutImage = finding.OfLabels.Declare(finding.Check{
		Name:     "entry-without-image",
		Severity: finding.Warning,
		Finds:    "From render: the catalog entry has no bundle image.",
		OnV0:     "From inlined objects OLM installs the RBAC without your labels.",
		OnV1:     "OLM cannot install the entry.",
		Fix:      `Push the bundle with "olmlabel expand --push", and name the image with --image-ref-template.`,
	})
	OriginUnknown = finding.OfLabels.Declare(finding.Check{
		Name:     "origin-unknown",
		Severity: finding.Warning,
		Finds:    "A catalog's image is expanded, but does not say which image it was made of.",
		Why:      "`revert` cannot point the entry back at the original, so the labels stay.",
		Fix:      "If the labels are yours, give the image's repository with `--push-to`.",
	})
)
