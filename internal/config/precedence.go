package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// merged returns nil if both are empty.
func merged[V any](lower, higher map[string]V) map[string]V {
	if len(lower)+len(higher) == 0 {
		return nil
	}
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

// Inputs are the flags and the config file of a command. For narrows them to one bundle.
type Inputs struct {
	// File is nil if there is none.
	File *File
	// Nearest is set if a bundle's own file may take the place of File. shadowed tells of one that did not.
	Nearest  *Nearest
	shadowed []finding.Problem
	// Unread tells of what the user may have meant for File.
	Unread []finding.Problem
	// The rest is from flags.
	Choices
	Labels, Annotations map[string]string
	SkipKinds           []string
	Manifests           *sdk.Stream
	Extension, Profile  string
	Checks              Check
	// NoProfile keeps the last run's profile from counting. FileIsNamed is set if a flag names File.
	NoProfile, FileIsNamed bool
	// InstalledIn is the operator's namespace, if it is taken from a cluster.
	InstalledIn string
}

// HasFlags reports whether any flag changes the labels.
func (in Inputs) HasFlags() bool {
	hasValues := len(in.Labels)+len(in.Annotations)+len(in.SkipKinds) > 0
	return hasValues || in.Choices != Choices{} || in.Manifests != nil || in.Profile != "" || in.NoProfile
}

// AsSection spells the flags as a section of a file.
func (in Inputs) AsSection() Section {
	texts := func(f *field.Field, values map[string]string) Values {
		out := Values{}
		for k, v := range values {
			out[k] = strict.Text{Value: v, Pos: finding.Pos{File: f.Flag}}
		}
		return out
	}
	s := Section{
		Choices:     in.Choices,
		Labels:      texts(field.Labels, in.Labels),
		Annotations: texts(field.Annotations, in.Annotations),
	}
	s.Pos.File = "flags"
	if in.Manifests != nil {
		s.FromManifests.Value = "--from-manifests"
	}
	for _, kind := range in.SkipKinds {
		s.SkipKinds = append(s.SkipKinds, strict.Text{Value: kind, Pos: finding.Pos{File: "--skip-kind"}})
	}
	return s
}

// Packages returns the packages that have a section in the config file.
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
	s.Profile = in.profileAfter(last)
	s.Check = in.Check(last)
	if _, err := in.File.Profile(in.Profile); err != nil {
		return s, err
	}
	if in.File != nil {
		s, err = in.File.apply(pkg, in.homeOf(pkg, s), s)
	}
	s.Warnings = slices.Concat(s.Warnings, in.File.Warnings(), in.shadowed, in.noteProfile(last))
	s.choose(in.Choices)
	s.Extension = cmp.Or(in.Extension, s.Extension)
	s.Labels = merged(s.Labels, in.Labels)
	s.Annotations = merged(s.Annotations, in.Annotations)
	s.SkipKinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.SkipKinds, in.SkipKinds))))
	if flag := cmp.Or(in.CertProvider, in.InstallMode); flag != nil && !s.Target().Traits().OneMode {
		other := targets.With(func(t olm.Target) bool { return t.Traits().OneMode })
		err = errors.Join(err, finding.Errorf(flag.Pos, "add --olm "+other.Traits().Name+", or leave it out",
			"this setting has no meaning for OLM %s", s.Target().Traits().Name))
	}
	return s, err
}

// homeOf returns the operator's namespace on the cluster, or else the one that its bundle is pinned to.
func (in Inputs) homeOf(pkg string, last Settings) home {
	if in.InstalledIn != "" {
		return home{namespace: in.InstalledIn, onCluster: true}
	}
	profile, _ := in.File.Profile(last.Profile) // apply reports that error
	if !in.File.onlyChecks() {
		last.forgetSection()
		last.choose(in.File.section(pkg, home{}).Under(profile.Section).withoutFalseRoutes())
	}
	last.choose(in.Choices)
	return home{namespace: last.Namespace}
}

// Apply puts the file's section for a package over s, in place of the section that s had. A file that is only
// for checks changes nothing.
func (f *File) Apply(pkg string, s Settings) (Settings, error) {
	return f.apply(pkg, Inputs{File: f}.homeOf(pkg, s), s)
}

func (f *File) apply(pkg string, at home, s Settings) (Settings, error) {
	if f.onlyChecks() {
		return s, nil
	}
	profile, err := f.Profile(s.Profile)
	if err != nil {
		finding.Each(err, func(p *finding.Problem) {
			p.InGo = finding.Words{What: p.What} // a program may have chosen the profile itself
			p.What += ", which the bundle was expanded with"
		})
		return s, err
	}
	s.forgetSection()
	if at.onCluster {
		profile.Objects = optional(profile.Objects)
	}
	section := f.section(pkg, at).Under(profile.Section)
	section.Choices = section.withoutFalseRoutes()
	s.Section = &section
	s.Extension = section.Extension
	s.Warnings = f.nearMisses(pkg)
	if len(f.Namespaces) > 0 && at.namespace == "" {
		first := f.Namespaces[slices.Min(slices.Collect(maps.Keys(f.Namespaces)))]
		s.Warnings = append(s.Warnings, IgnoredConfig.At(first.Pos, label.NameTheNamespace,
			"the values under namespaces are left out, because the install namespace is not known").AsNote())
	}
	s.choose(section.Choices)
	if IsOn(section.ServiceAccounts) && s.EditOnly {
		s.Warnings = append(s.Warnings, IgnoredConfig.At(section.Pos, `set "editOnly: false" beside it`,
			"serviceAccounts has no effect here, because editOnly is set too, and forbids new manifests").AsNote())
	}
	s.ServiceAccounts = s.ServiceAccounts && !s.EditOnly
	s.Labels = without(s.Labels, section.Labels)
	s.Annotations = without(s.Annotations, section.Annotations)
	if section.FromManifests.Value != "" && s.Manifests == nil {
		s.Manifests, err = section.readManifests(f.disk)
	}
	return s, err
}

// forgetSection takes back what an earlier config file had chosen.
func (s *Settings) forgetSection() {
	if s.Section == nil {
		return
	}
	s.choose(s.Section.reset())
	if s.Section.FromManifests.Value != "" {
		s.Recovered = nil
	}
}

func (s Section) readManifests(disk tree.Disk) (*sdk.Stream, error) {
	name := beside(s.FromManifests.Pos.File, s.FromManifests.Value)
	data, err := disk.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return sdk.Parse(name, data)
}
