package finding

// The checks of the family OfCatalog.
var (
	UpgradeStranded = OfCatalog.Declare(Check{
		Name:     "upgrade-stranded",
		Severity: Warning,
		Finds: "Some releases have no way to the head of their channel. It is a note for a deprecated release or " +
			"channel, and for the edges of CSVs, which a catalog may replace.",
		OnV0: "OLM installs only what is on the chain of replaces from the head and is not skipped. A release " +
			"that only other entries follow stays as it is.",
		OnV1: "OLM never goes to a lower version. A release that only lower versions follow stays as it is.",
		Fix:  "Add the release at which the way ends to the skips of the head.",
	})
	UpgradeLoops = OfCatalog.Declare(Check{
		Name:     "upgrade-loops",
		Severity: Warning,
		Finds:    "The way through a channel goes in a circle.",
		Why: "The operator is upgraded again and again. The usual cause is a skipRange of an earlier entry that " +
			"holds the head.",
		Fix: "End that skipRange below the entry's own version.",
	})
	UpgradeGoesBack = OfCatalog.Declare(Check{
		Name:     "upgrade-goes-back",
		Severity: Warning,
		Finds: "The OLM goes from a release to one with a lower version. It is a note if only the suffixes of the " +
			"versions differ.",
		Why: "An operator seldom copes with the objects of a later version.",
		Fix: "Correct the edges, or give the later release a higher version.",
	})
	SkipRangeInvalid = OfCatalog.Declare(Check{
		Name:     "skip-range-invalid",
		Severity: Warning,
		Finds:    "A skipRange cannot be read.",
		Why:      "Both OLMs drop such a range without a word, so the releases in it may be stranded.",
		Fix:      `Write a range such as ">=1.0.0 <1.2.0".`,
	})
	ReplacesUnknown = OfCatalog.Declare(Check{
		Name:     "replaces-unknown",
		Severity: Warning,
		Finds:    "An entry replaces a release that the package does not have, while nothing follows an earlier release.",
		Why:      "The name is most likely mistyped, and the earlier release gets no upgrade.",
		Fix:      "Correct the name.",
	})
	VersionRepeated = OfCatalog.Declare(Check{
		Name:     "version-repeated",
		Severity: Warning,
		Finds:    "Two releases of a package have the same version.",
		Why:      "opm rejects such a catalog, and a cluster that has the one release never gets the other.",
		Fix:      "Give each release a version of its own.",
	})
	ChannelHeads = OfCatalog.Declare(Check{
		Name:     "channel-heads",
		Severity: Error,
		Finds:    "A channel has several heads, or no entry.",
		Why:      "opm rejects the catalog, and OLM v0 resolves no subscription to the channel.",
		Fix:      "Let the highest release replace or skip the other heads.",
	})
	ChannelCycle = OfCatalog.Declare(Check{
		Name:     "channel-cycle",
		Severity: Error,
		Finds:    "The replaces of a channel lead in a circle.",
		Why:      "OLM v0 resolves no subscription to the channel. opm rejects most such catalogs.",
		Fix:      "Let each release replace an earlier one.",
	})
	DefaultChannelMissing = OfCatalog.Declare(Check{
		Name:     "default-channel-missing",
		Severity: Error,
		Finds:    "A package's default channel does not exist.",
		Why:      "opm rejects the catalog.",
		Fix:      "Name one of the package's channels as its default.",
	})
	CatalogInvalid = OfCatalog.Declare(Check{
		Name:     "catalog-invalid",
		Severity: Error,
		Finds: "A document of a catalog is not valid, or the documents do not fit together. For example, a bundle " +
			"has no image or is in no channel, an entry has no bundle, or a package is there twice.",
		Why: "opm rejects the catalog.",
		Fix: "Correct the document that the finding names.",
	})
	EdgesUnread = OfCatalog.Declare(Check{
		Name:     "edges-unread",
		Severity: Warning,
		Finds: "A ci.yaml, a release-config.yaml or a catalog template cannot be read, or a channel's entry has an " +
			"unknown field. It is a note if an image of a semver template matches no bundle, or if ci.yaml does not " +
			"use the package's templates.",
		Why: "The upgrades are then checked along other edges than those that will be published.",
		Fix: "Correct the file.",
	})
	ChannelGone = OfCatalog.Declare(Check{
		Name:     "channel-gone",
		Severity: Warning,
		Finds:    "A channel of the previous catalog is gone. It is a note if the channel was deprecated.",
		Why:      "Its subscribers get no upgrade until they switch channels.",
		Fix:      "Keep the channel, and deprecate it first.",
	})
	PackageGone = OfCatalog.Declare(Check{
		Name:     "package-gone",
		Severity: Warning,
		Finds:    "A package of the previous catalog is gone. It is a note if the package was deprecated.",
		Why:      "Its subscribers get no upgrade.",
		Fix:      "Keep the package, and deprecate it first.",
	})
	ReleaseEdited = OfCatalog.Declare(Check{
		Name:     "release-edited",
		Severity: Note,
		Finds:    "A change to a version that was there before alters what it installs.",
		Why:      "Clusters that have the version never get the change.",
		Fix:      "Publish the change as a new version.",
	})
	CRDShared = OfCatalog.Declare(Check{
		Name:     "crd-shared",
		Severity: Note,
		Finds:    "Two packages own one CRD.",
		OnV0:     "If both watch all namespaces, the second CSV fails.",
		OnV1:     "OLM refuses the second extension.",
		Fix:      "Let one package own the CRD, and the other require it.",
	})
	NameShared = OfCatalog.Declare(Check{
		Name:     "name-shared",
		Severity: Note,
		Finds:    "Two packages ship a cluster-scoped object of one name.",
		OnV0:     "The second install overwrites the first one's object.",
		OnV1:     "OLM refuses the second extension.",
		Fix:      "Put the package's name into the object's name.",
	})
	SelectorShared = OfCatalog.Declare(Check{
		Name:     "selector-shared",
		Severity: Note,
		Finds:    "A deployment's selector matches the pods of another package.",
		Why: "If both are installed in one namespace, a Service with that selector sends requests to the pods of " +
			"both. Both OLMs make such a Service for webhooks.",
		Fix: "In a new deployment, select by a label that names the operator.",
	})
)
