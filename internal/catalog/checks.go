package catalog

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// The checks that this package raises in the course of its work.
var (
	Invalid = finding.OfCatalog.Declare(finding.Check{
		Name:     "catalog-invalid",
		Severity: finding.Error,
		Finds: "A document of a catalog is not valid, or the documents do not fit together. For example, a bundle " +
			"has no image or is in no channel, an entry has no bundle, or a package is there twice.",
		Why:     "opm rejects the catalog.",
		Fix:     "Correct the document that the finding names.",
		Example: example.Of(example.Catalog("image: example.com/lamp-bundle:1.1.0", "image: not an image")),
	})
	EdgesUnread = finding.OfCatalog.Declare(finding.Check{
		Name:     "edges-unread",
		Severity: finding.Warning,
		Finds: "A ci.yaml, a release-config.yaml or a catalog template cannot be read, or a channel's entry has an " +
			"unknown field. It is a note if an image of a semver template matches no bundle, or if ci.yaml does not " +
			"use the package's templates.",
		Why:     "The upgrades are then checked along other edges than those that will be published.",
		Fix:     "Correct the file.",
		Example: example.Of(example.Catalog("replaces: lamp.v1.0.0", "replaces: lamp.v1.0.0, skip: [lamp.v0.9.0]")),
	})
	PipelineRefuses = finding.OfCatalog.Declare(finding.Check{
		Name:     "pipeline-refuses",
		Severity: finding.Warning,
		Finds: "The public operator pipeline would refuse a package with a ci.yaml: a catalog with two templates, a " +
			"list that no semver template has, or a latest release whose folder is not its version or that replaces a " +
			"release which one of its catalogs lacks.",
		Why: "The release is not published.",
		Fix: "Correct the file or the folder that the finding names.",
		Example: example.Of(example.Write("ci.yaml", `fbc:
  catalog_mapping:
  - {template_name: a.yaml, catalog_names: [v4.20]}
  - {template_name: b.yaml, catalog_names: [v4.20]}`)).Then("check ."),
	})
	DefaultChannelMissing = finding.OfCatalog.Declare(finding.Check{
		Name:     "default-channel-missing",
		Severity: finding.Error,
		Finds:    "A package's default channel does not exist.",
		Why:      "opm rejects the catalog.",
		Fix:      "Name one of the package's channels as its default.",
		Example:  example.Of(example.Catalog("defaultChannel: stable", "defaultChannel: fast")),
	})
)
