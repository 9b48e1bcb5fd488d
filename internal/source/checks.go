package source

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	ProfileGone = finding.OfLabels.Declare(finding.Check{
		Name:     "profile-gone",
		Severity: finding.Warning,
		Finds:    "The bundle was expanded with a profile that this run's config file does not have.",
		Why:      "The result lacks the profile's values.",
		Fix:      "Pass --config with the file that has the profile, or --no-profile.",
		Example: example.Of(
			example.Config("profiles: {own: {namespace: lamp, labels: {team: a}}}"),
			example.Run("expand --profile own bundle"),
			example.Delete("olmlabel.yaml"),
		).Then("expand --namespace lamp --label team=b bundle"),
	})
	PassedOver = finding.OfInstall.Declare(finding.Check{
		Name:     "passed-over",
		Severity: finding.Note,
		Finds:    "A tree holds a CSV that is in no bundle, or is below a link, a hidden folder or vendor/.",
		Why:      "The run did not look at that CSV.",
		Fix:      "Name its bundle as an argument, if you mean it.",
		Example: example.Of(
			example.Write("next/lamp.clusterserviceversion.yaml", "kind: ClusterServiceVersion"),
		).Then("check ."),
	})
)
