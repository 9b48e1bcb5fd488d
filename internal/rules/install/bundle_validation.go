package install

import (
	"cmp"
	"fmt"
	"path"

	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     bundleValidation,
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds:    "\"operator-sdk bundle validate\" rejects the bundle's manifests, annotations or dependencies by default.",
	Why:      "opm applies the same rules, so no catalog takes the bundle.",
	Fix:      "Give the field that is named a value that meets the rule.",
	Example:  example.Of(example.Replace(example.AnnotationsFile, "registry+v1", "helm")),
}, checkBundleValidation)

const bundleValidation = "bundle-validation"

func checkBundleValidation(b *history.Bundle, report rule.Report) {
	checkBundleMetadata(b, report)
	for _, rel := range b.Tree.Skipped {
		if path.Dir(rel) == tree.Manifests {
			report.Addf(finding.Pos{File: b.Tree.Path(rel)}, "move it out of manifests/",
				"manifests/ may hold no folder and no hidden file")
		}
	}
	report.Add(validated(b).found...)
	for _, account := range ShippedAccounts(b) {
		if len(b.Moved) == 0 && !b.Lock.Settings().ServiceAccounts { // otherwise it is shipped-account
			report.Addf(account.Pos("metadata", "name"),
				"delete this file, since OLM creates the account; or disable the check if you need its settings",
				"the bundle ships the account %s, which a deployment uses", account.ID.Name)
		}
	}
}

const bundleKeys = "operators.operatorframework.io.bundle."

// checkBundleMetadata mirrors ValidateBundleFormat in operator-registry, which operator-sdk calls.
func checkBundleMetadata(b *history.Bundle, report rule.Report) {
	for _, doc := range b.Metadata {
		checkDependencies(doc, report)
	}
	if b.Release.Package == "" {
		report.Addf(finding.Pos{File: b.Tree.Path(manifest.AnnotationsFile)}, manifest.SetPackage,
			"no annotation names the bundle's package")
		return
	}
	for key, want := range map[string]string{
		manifest.MediaTypeKey:       "registry+v1",
		manifest.ChannelsKey:        "",
		bundleKeys + "manifests.v1": "",
		bundleKeys + "metadata.v1":  "",
	} {
		switch value, has := b.Annotations[key]; {
		case !has || (value == "" && key == manifest.ChannelsKey):
			report.Add(report.At(b.AnnotationPos(key), "set it in "+manifest.AnnotationsFile,
				"the annotation %s is missing or empty", key).In(key))
		case want != "" && value != want:
			report.Addf(b.AnnotationPos(key), "set it to "+want,
				"%s is %q, and the bundle has a CSV", key, value)
		}
	}
	if value, has := b.Annotations[bundleKeys+"channel.default.v1"]; has && value == "" {
		report.Addf(b.AnnotationPos(bundleKeys+"channel.default.v1"),
			"name a channel, or remove the line",
			"the default channel is empty")
	}
}

func checkDependencies(doc *yamledit.Doc, report rule.Report) {
	for _, n := range yamledit.Items(yamledit.Get(doc.Root, "dependencies")) {
		var d registry.Dependency
		errs := []error{yamledit.Decode(n, &d)}
		switch typed := d.GetTypeValue().(type) {
		case registry.GVKDependency:
			errs = append(errs, typed.Validate()...)
		case registry.PackageDependency:
			errs = append(errs, typed.Validate()...)
		case registry.LabelDependency:
			errs = append(errs, typed.Validate()...)
		case registry.CelConstraint:
			errs = append(errs, typed.Validate()...)
		default:
			errs = append(errs, fmt.Errorf("cannot read a dependency of the type %q", d.Type))
		}
		if err := cmp.Or(errs...); err != nil {
			report.Addf(doc.Pos(n), "give it a type that OLM knows, and the fields of that type",
				"this dependency is not valid: %v", err)
		}
	}
}
