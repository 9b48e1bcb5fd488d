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
	Check    Check              `json:"check"`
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
	return &f, errors.Join(errs...)
}

// onlyChecks reports whether the file has a check section, and nothing about labels.
func (f *File) onlyChecks() bool {
	return !f.Check.isEmpty() && len(f.Packages) == 0 && reflect.DeepEqual(f.Section, Section{At: f.At})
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

// section returns the settings for one package: the file's own, with the package's over them.
func (f *File) section(pkg string) Section {
	s, own := f.Section, f.Packages[pkg]
	s.Choices = own.over(s.Choices)
	s.FromManifests, s.Extension = cmp.Or(own.FromManifests, s.FromManifests), cmp.Or(own.Extension, s.Extension)
	s.Labels, s.Annotations = merged(s.Labels, own.Labels), merged(s.Annotations, own.Annotations)
	s.SkipKinds = slices.Concat(s.SkipKinds, own.SkipKinds)
	s.Places = s.then(own.Places)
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
