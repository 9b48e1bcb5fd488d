package config

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	IgnoredConfig = finding.OfLabels.Declare(finding.Check{
		Name:     "ignored-config",
		Severity: finding.Warning,
		Finds: "A config file or a setting does not count: a misnamed file such as olmlabel.yml, a file that the " +
			"working directory's wins over, or the first of two --config.",
		Why:     "The result lacks what that file or setting asks for.",
		Fix:     "Rename the file, name it with --config, or join the files with extends.",
		Example: example.Of(example.Write("olmlabel.yml", "formatVersion: 1")),
	})
	UnknownPackage = finding.OfLabels.Declare(finding.Check{
		Name:     "unknown-package",
		Severity: finding.Warning,
		Finds:    "The config file has no section for this package, but one of nearly its name. Or a section is a glob.",
		Why:      "The section's values do not arrive.",
		Fix:      "Correct the section's name, or give this package a section too.",
		Example:  example.Of(example.Config("packages: {lump: {labels: {team: a}}}")),
	})
	ProfileFromLock = finding.OfLabels.Declare(finding.Check{
		Name:     "profile-from-lock",
		Severity: finding.Note,
		Finds:    "The bundle's lock file picks a profile of the file that --config names.",
		Why:      "Whoever can change the bundle can pick a profile that switches checks off.",
		Fix:      "Pass --profile NAME or --no-profile.",
		Example: example.Of(
			example.Config("profiles: {own: {namespace: lamp, labels: {team: a}}}"),
			example.Run("expand --profile own bundle"),
			example.Pass("--config olmlabel.yaml"),
		),
	})
)
