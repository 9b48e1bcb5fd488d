// Package config reads olmlabel.yaml. olmlabel.schema.json describes the same format for editors.
package config

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/strict"
)

// DefaultName is the file that commands look for in the working directory.
const DefaultName = "olmlabel.yaml"

const formatVersion = 1

// File is the whole file.
type File struct {
	FormatVersion int `json:"formatVersion"`
	Settings
	// Packages holds what differs for single packages.
	Packages map[string]Settings `json:"packages"`
	Check    Check               `json:"check"`
}

// Settings decide the labels of one bundle. A lock file records them.
type Settings struct {
	strict.At
	Namespace          *strict.Text  `json:"namespace,omitempty"`
	AnyNamespace       bool          `json:"anyNamespace,omitempty"`
	EditOnly           bool          `json:"editOnly,omitempty"`
	ServiceAccounts    *bool         `json:"serviceAccounts,omitempty"`
	Pods               *bool         `json:"pods,omitempty"`
	SkipKinds          []strict.Text `json:"skipKinds,omitempty"`
	FromManifests      string        `json:"fromManifests,omitempty"`
	Labels             Labels        `json:"labels,omitempty"`
	Deployments        []Deployment  `json:"deployments,omitempty"`
	Permissions        []Entry       `json:"permissions,omitempty"`
	ClusterPermissions []Entry       `json:"clusterPermissions,omitempty"`
}

// Labels maps keys to values, which may be templates.
type Labels map[string]strict.Text

// Deployment declares labels for one of the CSV's deployments.
type Deployment struct {
	strict.At
	Name      string `json:"name"`
	Labels    Labels `json:"labels,omitempty"`
	PodLabels Labels `json:"podLabels,omitempty"`
}

// Entry declares labels for an account's entries of permissions or clusterPermissions.
type Entry struct {
	strict.At
	ServiceAccount string `json:"serviceAccountName"`
	// Index picks one of the account's entries, from 0. Without it, all get the labels.
	Index  *int   `json:"index,omitempty"`
	Labels Labels `json:"labels,omitempty"`
}

// Check is for "olmlabel check".
type Check struct {
	Require []strict.Text `json:"require"`
	Disable []strict.Text `json:"disable"`
}

func (c Check) validate() error {
	var errs []error
	for _, key := range c.Require {
		errs = append(errs, label.CheckKey(key.Pos, key.Value))
	}
	known := slices.DeleteFunc(slices.Collect(maps.Keys(findings.Checks)), func(name string) bool { return name == findings.CannotRun || name == findings.NotInstalled })
	for _, name := range c.Disable {
		if !slices.Contains(known, name.Value) {
			errs = append(errs, diag.Errorf(name.Pos, diag.Suggest(name.Value, known), "there is no check %q to switch off", name.Value))
		}
	}
	return errors.Join(errs...)
}

// Parse reads a config file, and checks what can be checked without a bundle.
func Parse(name string, data []byte) (*File, error) {
	var f File
	if err := strict.Read(name, data, formatVersion, &f); err != nil {
		return nil, err
	}
	errs := []error{f.validate(), f.Check.validate()}
	for _, name := range slices.Sorted(maps.Keys(f.Packages)) {
		errs = append(errs, f.Packages[name].validate())
	}
	return &f, errors.Join(errs...)
}

// OnlyChecks reports whether the file has a check section, and nothing about labels.
func (f *File) OnlyChecks() bool {
	return len(f.Check.Require)+len(f.Check.Disable) > 0 && len(f.Packages) == 0 && reflect.DeepEqual(f.Settings, Settings{At: f.At})
}

// Chooses reports whether the settings say what to do about the namespace.
func (s Settings) Chooses() bool { return s.Namespace != nil || s.AnyNamespace || s.EditOnly }

func (s Settings) validate() error {
	var errs []error
	if s.Namespace != nil {
		errs = append(errs, label.CheckNamespace(s.Namespace.Pos, s.Namespace.Value))
		if s.AnyNamespace {
			errs = append(errs, diag.Errorf(s.Namespace.Pos, "choose one of them", "namespace cannot be combined with anyNamespace"))
		}
	}
	if s.EditOnly && s.ServiceAccounts != nil && *s.ServiceAccounts {
		errs = append(errs, diag.Errorf(s.Pos, "choose one of them", "serviceAccounts adds manifests, which editOnly forbids"))
	}
	return errors.Join(errs...)
}

// For returns the settings for one package: the file's own, with the package's over them.
func (f *File) For(pkg string) Settings {
	s, own := f.Settings, f.Packages[pkg]
	if own.Chooses() {
		s.Namespace, s.AnyNamespace, s.EditOnly = own.Namespace, own.AnyNamespace, own.EditOnly
	}
	if own.ServiceAccounts != nil || own.EditOnly {
		s.ServiceAccounts = own.ServiceAccounts
	}
	if own.Pods != nil {
		s.Pods = own.Pods
	}
	if own.FromManifests != "" {
		s.FromManifests = own.FromManifests
	}
	if len(own.Labels) > 0 {
		s.Labels = Labels{}
		maps.Copy(s.Labels, f.Labels)
		maps.Copy(s.Labels, own.Labels)
	}
	s.SkipKinds = slices.Concat(s.SkipKinds, own.SkipKinds)
	s.Deployments = slices.Concat(s.Deployments, own.Deployments)
	s.Permissions = slices.Concat(s.Permissions, own.Permissions)
	s.ClusterPermissions = slices.Concat(s.ClusterPermissions, own.ClusterPermissions)
	return s
}

// NearMisses warns of a section that was likely meant for a package that has none. It is no error,
// because one file may serve bundles of many packages.
func (f *File) NearMisses(pkg string) (out []diag.Problem) {
	if _, has := f.Packages[pkg]; has {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.Packages)) {
		if diag.Nearest(name, []string{pkg}) != "" {
			out = append(out, diag.Named("unknown-package", f.Packages[name].Pos, diag.Suggest(name, []string{pkg})+" If not, give that package a section too",
				"the section for the package %q does not apply to this bundle", name))
		}
	}
	return out
}
