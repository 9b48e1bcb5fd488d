package source

import "github.com/olmlabel/olmlabel/internal/finding"

// The checks that this package raises in the course of its work.
var (
	ProfileGone = finding.OfLabels.Declare(finding.Check{
		Name:     "profile-gone",
		Severity: finding.Warning,
		Finds:    "The bundle was expanded with a profile that this run's config file does not have.",
		Why:      "The result lacks the profile's values.",
		Fix:      "Pass --config with the file that has the profile, or --no-profile.",
	})
	PassedOver = finding.OfInstall.Declare(finding.Check{
		Name:     "passed-over",
		Severity: finding.Note,
		Finds:    "A tree holds a CSV that is in no bundle, or is below a link, a hidden folder or vendor/.",
		Why:      "The run did not look at that CSV.",
		Fix:      "Name its bundle as an argument, if you mean it.",
	})
)
