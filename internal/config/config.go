// Package config reads olmlabel.yaml. olmlabel.schema.json describes the same format for editors.
package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// DefaultName is the file that commands look for in the working directory.
const DefaultName = "olmlabel.yaml"

const formatVersion = 1

// File is the whole file.
type File struct {
	FormatVersion int `json:"formatVersion"`
	Section
	// Packages holds what differs for single packages.
	Packages map[string]Section `json:"packages"`
	// Namespaces holds what differs for the operators that are installed there. No bundle depends on it.
	Namespaces map[string]Tenant `json:"namespaces"`
	Check      Check             `json:"check"`
}

// Section is the top of the file, or a package's part of it.
type Section struct {
	strict.At
	Choices
	SkipKinds     []strict.Text `json:"skipKinds"`
	FromManifests string        `json:"fromManifests"`
	Extension     string        `json:"extension"`
	Labels        Values        `json:"labels"`
	Annotations   Values        `json:"annotations"`
	Places
}

// Tenant is the part of a Section that a namespace can have.
type Tenant struct {
	strict.At
	Pods        *bool         `json:"pods"`
	SkipKinds   []strict.Text `json:"skipKinds"`
	Labels      Values        `json:"labels"`
	Annotations Values        `json:"annotations"`
	Objects     []Object      `json:"objects"`
}

// Section returns it as one. Its entries are for many operators, so each may match nothing.
func (t Tenant) Section() Section {
	s := Section{At: t.At, SkipKinds: t.SkipKinds, Labels: t.Labels, Annotations: t.Annotations}
	s.Pods = t.Pods
	s.Objects = optional(t.Objects)
	return s
}

// KeysThatNeedABundle returns those of the section that say nothing without one.
func (s Section) KeysThatNeedABundle() (keys []string) {
	for key, isSet := range map[string]bool{
		"deployments":        len(s.Deployments) > 0,
		"permissions":        len(s.Permissions) > 0,
		"clusterPermissions": len(s.ClusterPermissions) > 0,
		"fromManifests":      s.FromManifests != "",
		"spread":             s.Spread != nil && s.Spread.Value != SpreadNone,
	} {
		if isSet {
			keys = append(keys, key)
		}
	}
	return slices.Sorted(slices.Values(keys))
}

// Fields returns the install level.
func (s Section) Fields() Fields { return fields(s.Labels, s.Annotations) }

// Read reads the file with a name. Without a name it reads DefaultName, and returns nil if there is none.
func Read(name string) (*File, error) {
	if _, err := os.Lstat(DefaultName); name == "" && errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	name = cmp.Or(name, DefaultName)
	data, err := tree.ReadInputFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// IgnoredConfig names the warnings of Unread.
const IgnoredConfig = "ignored-config"

var configLike = regexp.MustCompile(`(?i)^\.?olm-?labels?\.(ya?ml|json)(\.txt)?$`)

// Unread warns of each file in a folder that looks like a config file. Call it only if none was read.
func Unread(dir string) (out []diag.Problem) {
	entries, _ := os.ReadDir(dir) // then nothing looks like one
	for _, e := range entries {
		if name := filepath.Join(dir, e.Name()); configLike.MatchString(e.Name()) {
			out = append(out, diag.Named(IgnoredConfig, diag.Pos{File: name}, "pass --config "+name+", or make it "+DefaultName+" in the working directory",
				"this looks like a config file, but it is not read"))
		}
	}
	return out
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
	for _, name := range slices.Sorted(maps.Keys(f.Namespaces)) {
		tenant := f.Namespaces[name]
		errs = append(errs, label.CheckNamespace(tenant.Pos, name), tenant.Section().validate())
	}
	return &f, errors.Join(errs...)
}

// onlyChecks reports whether the file has a check section, and nothing about labels.
func (f *File) onlyChecks() bool {
	return !f.Check.isEmpty() && len(f.Packages)+len(f.Namespaces) == 0 && reflect.DeepEqual(f.Section, Section{At: f.At})
}

func (s Section) validate() error {
	errs := []error{s.validateWords(), s.Places.validate()}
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

// section returns the settings for one operator: the file's own, then its namespace's, then its package's.
// The namespace is empty unless the operator is on a cluster.
func (f *File) section(pkg, namespace string) Section {
	top := f.Section
	if namespace != "" { // the top level is then for every operator
		top.Objects = optional(top.Objects)
	}
	return top.under(f.Namespaces[namespace].Section()).under(f.Packages[pkg])
}

func optional(objects []Object) []Object {
	objects = slices.Clone(objects)
	for i := range objects {
		objects[i].Optional = true
	}
	return objects
}

// under returns the section with a higher one over it.
func (s Section) under(higher Section) Section {
	s.Choices = higher.over(s.Choices)
	s.FromManifests = cmp.Or(higher.FromManifests, s.FromManifests)
	s.Extension = cmp.Or(higher.Extension, s.Extension)
	s.Labels = merged(s.Labels, higher.Labels)
	s.Annotations = merged(s.Annotations, higher.Annotations)
	s.SkipKinds = slices.Concat(s.SkipKinds, higher.SkipKinds)
	s.Places = s.then(higher.Places)
	return s
}

// nearMisses warns of a section that was likely meant for a package that has none. It is no error,
// because one file may serve bundles of many packages.
func (f *File) nearMisses(pkg string) (out []diag.Problem) {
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
