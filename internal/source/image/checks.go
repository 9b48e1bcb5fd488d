package image

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	SignatureUnchecked = finding.OfInstall.Declare(finding.Check{
		Name:     "signature-unchecked",
		Severity: finding.Note,
		Finds:    "An image was pulled with --insecure-policy, though policy.json rejects it or demands a signature.",
		Why:      "olmlabel cannot check signatures, so nothing has checked where the bundle comes from.",
		Fix:      "Copy the image to an OCI layout with skopeo, which checks it, and give olmlabel that layout.",
	})
)
