package dockerfile

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	NotCarried = finding.OfLabels.Declare(finding.Check{
		Name:     "not-carried",
		Severity: finding.Warning,
		Finds: "From --push: the bundle's Dockerfile has something that the pushed image lacks, such as a label that " +
			"needs a build argument, a base image or a further file.",
		Why: "The image differs from the one that the Dockerfile builds.",
		Fix: "Build the image with a container engine, and give olmlabel that image.",
	})
)
