package config

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Choices are the options that one source replaces whole. What is nil or false, it leaves open.
type Choices struct {
	Namespace       *strict.Text `json:"namespace"`
	AnyNamespace    bool         `json:"anyNamespace"`
	EditOnly        bool         `json:"editOnly"`
	ServiceAccounts *bool        `json:"serviceAccounts"`
	Pods            *bool        `json:"pods"`
	OLM             *strict.Text `json:"olm"`
	CertProvider    *strict.Text `json:"certProvider"`
	InstallMode     *strict.Text `json:"installMode"`
	Spread          *strict.Text `json:"spread"`
}

func (c Choices) hasRoute() bool { return c.Namespace != nil || c.AnyNamespace || c.EditOnly }

// over is the one rule by which a source wins over a lower one. The three routes are one choice.
func (c Choices) over(lower Choices) Choices {
	if !c.EditOnly { // which rules out accounts
		c.ServiceAccounts = cmp.Or(c.ServiceAccounts, lower.ServiceAccounts)
	}
	if !c.hasRoute() {
		c.Namespace, c.AnyNamespace, c.EditOnly = lower.Namespace, lower.AnyNamespace, lower.EditOnly
	}
	c.Pods, c.OLM, c.Spread = cmp.Or(c.Pods, lower.Pods), cmp.Or(c.OLM, lower.OLM), cmp.Or(c.Spread, lower.Spread)
	c.CertProvider, c.InstallMode = cmp.Or(c.CertProvider, lower.CertProvider), cmp.Or(c.InstallMode, lower.InstallMode)
	return c
}

// reset returns choices that put back the default wherever c has a say.
func (c Choices) reset() (out Choices) {
	if c.hasRoute() {
		out.Namespace = &strict.Text{}
	}
	out.ServiceAccounts, out.Pods, out.Spread = zeroIfSet(c.ServiceAccounts), zeroIfSet(c.Pods), zeroIfSet(c.Spread)
	out.OLM, out.CertProvider, out.InstallMode = zeroIfSet(c.OLM), zeroIfSet(c.CertProvider), zeroIfSet(c.InstallMode)
	return out
}

func zeroIfSet[T any](choice *T) *T {
	if choice == nil {
		return nil
	}
	return new(T)
}

func (o *Options) choose(c Choices) {
	c = c.over(o.choices())
	o.Namespace, o.AnyNamespace, o.EditOnly = cmp.Or(c.Namespace, &strict.Text{}).Value, c.AnyNamespace, c.EditOnly
	o.ServiceAccounts, o.Pods = c.ServiceAccounts != nil && *c.ServiceAccounts, *c.Pods
	o.OLM, o.CertProvider, o.InstallMode, o.Spread = c.OLM.Value, c.CertProvider.Value, c.InstallMode.Value, c.Spread.Value
}

// choices spells the options as choices, each at its flag.
func (o *Options) choices() Choices {
	at := func(flag, value string) *strict.Text { return &strict.Text{Value: value, Pos: diag.Pos{File: flag}} }
	return Choices{
		Namespace: at("--namespace", o.Namespace), AnyNamespace: o.AnyNamespace, EditOnly: o.EditOnly,
		ServiceAccounts: &o.ServiceAccounts, Pods: &o.Pods, Spread: at("--spread", o.Spread),
		OLM: at("--olm", o.OLM), CertProvider: at("--cert-provider", o.CertProvider), InstallMode: at("--install-mode", o.InstallMode),
	}
}

// validateWords checks the choices that take one of a few words.
func (c Choices) validateWords() error {
	oneOf := func(choice *strict.Text, what string, allowed ...string) error {
		if choice == nil || choice.Value == "" || slices.Contains(allowed, choice.Value) {
			return nil
		}
		return diag.Errorf(choice.Pos, "use "+strings.Join(allowed, " or "), "%q is not %s", choice.Value, what)
	}
	var modeErr error
	if mode := c.InstallMode; mode != nil && mode.Value != "" {
		_, modeErr = olm.ParseInstallMode(mode.Pos, mode.Value)
	}
	return errors.Join(modeErr,
		oneOf(c.Spread, "a way to spread labels", SpreadNone, SpreadWebhooks, SpreadRBAC),
		oneOf(c.OLM, "an OLM", olm.V0, olm.V1),
		oneOf(c.CertProvider, "a certificate provider", olm.CertManager, olm.ServiceCA))
}

func merged[V any](lower, higher map[string]V) map[string]V {
	out := map[string]V{}
	maps.Copy(out, lower)
	maps.Copy(out, higher)
	return out
}

func without(values map[string]string, declared Values) map[string]string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(k, _ string) bool { _, has := declared[k]; return has })
	return values
}

// Inputs are what the user gave a command. They are the same for all its bundles.
type Inputs struct {
	// File is nil if there is none.
	File *File
	// Unread tells of what the user may have meant for it.
	Unread []diag.Problem
	// The rest is from flags.
	Choices
	Labels, Annotations map[string]string
	SkipKinds           []string
	Manifests           *sdk.Stream
	Extension           string
}

// HasFlags reports whether any flag changes the labels.
func (in Inputs) HasFlags() bool {
	return in.Choices != Choices{} || len(in.Labels)+len(in.Annotations)+len(in.SkipKinds) > 0 || in.Manifests != nil
}

// Check returns the config file's section for checks, if there is one.
func (in Inputs) Check() Check { return cmp.Or(in.File, &File{}).Check }

// Packages returns those that the config file has sections for.
func (in Inputs) Packages() []string {
	return slices.Sorted(maps.Keys(cmp.Or(in.File, &File{}).Packages))
}

// Validate checks the flags.
func (in Inputs) Validate() error {
	o := Options{Labels: in.Labels, Annotations: in.Annotations}
	o.choose(in.Choices)
	return o.Validate()
}

// Resolve returns a package's settings: the flags over the config file, and both over the last run.
func (in Inputs) Resolve(pkg string, last Settings) (s Settings, err error) {
	s = last
	s.Manifests = in.Manifests
	if in.File != nil {
		s, err = in.File.Apply(pkg, s)
	}
	s.choose(in.Choices)
	s.Extension = cmp.Or(in.Extension, s.Extension)
	s.Labels, s.Annotations = merged(s.Labels, in.Labels), merged(s.Annotations, in.Annotations)
	s.SkipKinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.SkipKinds, in.SkipKinds))))
	if flag := cmp.Or(in.CertProvider, in.InstallMode); flag != nil && !s.IsV1() {
		err = errors.Join(err, diag.Errorf(flag.Pos, "add --olm v1, or leave it out", "it has no meaning here for OLM v0"))
	}
	return s, err
}

// Apply puts the file's section for a package over s, in place of the section that s had. A file that is only
// for checks changes nothing.
func (f *File) Apply(pkg string, s Settings) (Settings, error) {
	if f.onlyChecks() {
		return s, nil
	}
	if old := s.Section; old != nil {
		if s.choose(old.reset()); old.FromManifests != "" {
			s.Recovered = nil
		}
	}
	section := f.section(pkg)
	s.Section, s.Extension, s.Warnings = &section, section.Extension, f.nearMisses(pkg)
	s.choose(section.Choices)
	s.ServiceAccounts = s.ServiceAccounts && !s.EditOnly
	s.Labels, s.Annotations = without(s.Labels, section.Labels), without(s.Annotations, section.Annotations)
	if section.FromManifests == "" || s.Manifests != nil {
		return s, nil
	}
	name := section.FromManifests
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(f.Pos.File), name)
	}
	data, err := tree.ReadInputFile(name)
	if err == nil {
		s.Manifests, err = sdk.Parse(name, data)
	}
	return s, err
}
