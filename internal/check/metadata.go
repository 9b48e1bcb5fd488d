package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const bundleKeys = "operators.operatorframework.io.bundle."

// checkBundleMetadata mirrors ValidateBundleFormat in operator-registry, which operator-sdk calls.
func (c *checker) checkBundleMetadata() {
	for _, doc := range c.Metadata {
		isFor := func(key string) bool { return yamledit.Get(doc.Root, key) != nil }
		line := doc.EmptyFirst()
		if line > 0 && slices.ContainsFunc([]string{"annotations", "dependencies", "properties"}, isFor) {
			c.found.Addf(kube.NotInstallable, finding.Pos{File: doc.Pos(nil).File, Line: line}, manifest.RemoveEmptyFirst,
				`what is above this "---" counts as an empty document, so opm never sees the rest`)
		}
		if isFor("kind") && isFor("apiVersion") {
			c.found.Addf(manifest.StrayFile, doc.PosOf("kind"), "move it to manifests/",
				"not labelled: this object is in metadata/, where OLM v0 installs it and opm does not see it")
		}
		c.checkDependencies(doc)
	}
	if c.Release.Package == "" {
		c.found.Addf(finding.BundleValidation, finding.Pos{File: c.Tree.Path(manifest.AnnotationsFile)}, manifest.SetPackage,
			"no annotation names the bundle's package")
		return
	}
	for key, want := range map[string]string{
		manifest.MediaTypeKey:       "registry+v1",
		manifest.ChannelsKey:        "",
		bundleKeys + "manifests.v1": "",
		bundleKeys + "metadata.v1":  "",
	} {
		switch value, has := c.Annotations[key]; {
		case !has || (value == "" && key == manifest.ChannelsKey):
			c.found.Addf(finding.BundleValidation, c.AnnotationPos(key), "set it in "+manifest.AnnotationsFile,
				"the annotation %s is missing or empty", key)
		case want != "" && value != want:
			c.found.Addf(finding.BundleValidation, c.AnnotationPos(key), "set it to "+want,
				"%s is %q, and the bundle has a CSV", key, value)
		}
	}
	if value, has := c.Annotations[bundleKeys+"channel.default.v1"]; has && value == "" {
		c.found.Addf(finding.BundleValidation, c.AnnotationPos(bundleKeys+"channel.default.v1"),
			"name a channel, or remove the line",
			"the default channel is empty")
	}
}

func (c *checker) checkDependencies(doc *yamledit.Doc) {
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
			c.found.Addf(finding.BundleValidation, doc.Pos(n), "give it a type that OLM knows, and the fields of that type",
				"this dependency is not valid: %v", err)
		}
	}
}
