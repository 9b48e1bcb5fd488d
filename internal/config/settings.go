package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// Settings are all that decides a bundle's plan, besides its files.
type Settings struct {
	Options
	// Section is the config file's part for the package, or nil.
	Section *Section
	// Profile names the one that is part of Section, if any.
	Profile string
	// Places are those that a Go program declares. They go over the section's.
	Places Places
	// Manifests is operator-sdk's input, or nil. Without it, Recovered holds what an earlier run got from there.
	Manifests *sdk.Stream
	Recovered []sdk.Recovered
	// Extension names the ClusterExtension on OLM v1, if that is not the package's name. No bundle depends on it.
	Extension string
	// ForCluster is set for a policy or an audit. Those come too late for what only an installer reads.
	ForCluster bool
	// Lenient lets every declaration match nothing.
	Lenient bool
	// Check says which warnings the user wants to see.
	Check    Check
	Warnings []finding.Problem
}

// StaysPlain reports whether the bundle is expanded only as it is published.
func (s Settings) StaysPlain() bool {
	return s.Section != nil && s.Section.InPlace != nil && !*s.Section.InPlace
}

// Options are the flags of the same names.
type Options struct {
	Labels                 map[string]string
	Namespace              string
	AnyNamespace, EditOnly bool
	ServiceAccounts, Pods  bool
	SkipKinds              []string
	// What is empty here has its default.
	OLM, CertProvider, InstallMode, Spread string
	Annotations                            map[string]string
}

// How far the labels that a deployment already has travel. SpreadWebhooks is the default.
const (
	SpreadNone     = "none"
	SpreadWebhooks = "webhooks"
	SpreadRBAC     = "rbac"
)

// Target returns the OLM that the options are for.
func (o Options) Target() olm.Target { return targets.Named(o.OLM) }

// Mode returns the parsed install mode. The options must be valid.
func (o Options) Mode() olm.InstallMode {
	mode, _ := olm.ParseInstallMode(finding.Pos{}, o.InstallMode) // none gives the zero value
	return mode
}

// HasRoute reports whether the options say what to do about the namespace.
func (o Options) HasRoute() bool { return o.Namespace != "" || o.AnyNamespace || o.EditOnly }

// Install returns the labels and annotations that the options declare for all objects, with their templates filled in.
func (o Options) Install(release label.Release) (map[*field.Field]csv.Labels, error) {
	out := map[*field.Field]csv.Labels{}
	var errs []error
	given := map[*field.Field]map[string]string{field.Labels: o.Labels, field.Annotations: o.Annotations}
	for _, f := range field.All {
		out[f] = csv.Labels{}
		for _, k := range slices.Sorted(maps.Keys(given[f])) {
			pos := finding.Pos{File: fmt.Sprintf("%s %.400q", f.Flag, k+"="+given[f][k])}
			value, err := f.Fill(label.Install{Release: release, Namespace: o.Namespace}, pos, k, given[f][k], false)
			out[f][k] = csv.Label{Value: value, Source: f.Flag}
			errs = append(errs, err)
		}
	}
	return out, errors.Join(errs...)
}

// Validate checks what can be checked without a bundle.
func (s Settings) Validate() error {
	return finding.Mark(finding.BadDeclaration, errors.Join(s.Options.Validate(), s.Places.validate()))
}

// Validate checks the options.
func (o Options) Validate() error {
	anywhere := o
	anywhere.Namespace = label.AnyInstall.Namespace
	_, err := anywhere.Install(label.AnyRelease)
	errs := []error{err, o.choices().validateWords()}
	if o.Namespace != "" {
		errs = append(errs, label.CheckNamespace(finding.Pos{File: "--namespace"}, o.Namespace))
	}
	if o.Namespace != "" && o.AnyNamespace {
		errs = append(errs,
			finding.Problemf(finding.Pos{File: "--any-namespace"}, "choose one of them", "cannot be combined with --namespace").
				ForLibrary(finding.Words{What: "cannot be combined with Options.Namespace"}))
	}
	if o.EditOnly && o.ServiceAccounts {
		errs = append(errs,
			finding.Problemf(finding.Pos{File: "--service-accounts"}, "choose one of them",
				"adds manifests, which --edit-only forbids").
				ForLibrary(finding.Words{What: "adds manifests, which Options.EditOnly forbids"}))
	}
	return errors.Join(errs...)
}
