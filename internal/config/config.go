// Package config reads olmlabel.yaml. olmlabel.schema.json describes the same format for editors.
package config

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// File is a parsed olmlabel.yaml.
type File struct {
	FormatVersion int `json:"formatVersion"`
	// Extends names a file that is read first.
	Extends *strict.Text `json:"extends"`
	Section
	// Packages holds what differs for single packages.
	Packages map[string]Section `json:"packages"`
	// Namespaces holds what differs for the operators that are installed there. Each key is a name or a glob.
	Namespaces map[string]Tenant  `json:"namespaces"`
	Profiles   map[string]Profile `json:"profiles"`
	Check      Check              `json:"check"`

	// bases holds the names of all that it extends.
	bases []string
	disk  tree.Disk
}

// Section is the top of the file, or a package's part of it.
type Section struct {
	strict.At
	Choices
	// InPlace is false if the bundle's folder stays plain, and only copies and images are expanded.
	InPlace       *bool         `json:"inPlace"`
	SkipKinds     []strict.Text `json:"skipKinds"`
	FromManifests strict.Text   `json:"fromManifests"`
	Extension     string        `json:"extension"`
	Labels        Values        `json:"labels"`
	Annotations   Values        `json:"annotations"`
	// Overwrite lists the keys whose declared values replace those that the bundle has.
	Overwrite []strict.Text `json:"overwrite"`
	// SpreadKeys holds globs for those of a deployment's own labels that may travel. If it is nil, all may.
	SpreadKeys *[]strict.Text `json:"spreadKeys"`
	Places
}

// KeysThatNeedABundle returns the section's keys that cannot be applied without a bundle.
func (s Section) KeysThatNeedABundle() (keys []string) {
	for key, isSet := range map[string]bool{
		"deployments":        len(s.Deployments) > 0,
		"permissions":        len(s.Permissions) > 0,
		"clusterPermissions": len(s.ClusterPermissions) > 0,
		"apis":               len(s.APIs) > 0,
		"fromManifests":      s.FromManifests.Value != "",
		"spread":             s.Spread != nil && s.Spread.Value != SpreadNone,
	} {
		if isSet {
			keys = append(keys, key)
		}
	}
	return slices.Sorted(slices.Values(keys))
}

// Fields returns the labels and annotations that are declared for all objects.
func (s Section) Fields() Fields { return fields(s.Labels, s.Annotations) }

func (f *File) validate() error {
	errs := []error{f.Section.validate(), f.Check.validate()}
	for _, name := range slices.Sorted(maps.Keys(f.Profiles)) {
		errs = append(errs, f.Profiles[name].validate(), f.Profiles[name].Check.validate())
	}
	for _, name := range slices.Sorted(maps.Keys(f.Packages)) {
		errs = append(errs, f.Packages[name].validate())
	}
	for _, name := range slices.Sorted(maps.Keys(f.Namespaces)) {
		tenant := f.Namespaces[name]
		errs = append(errs, validateTenantKey(tenant.Pos, name), tenant.Section().validate())
	}
	return errors.Join(errs...)
}

// onlyChecks reports whether the file has a check section, and nothing about labels.
func (f *File) onlyChecks() bool {
	hasSections := len(f.Packages)+len(f.Namespaces)+len(f.Profiles) > 0
	top := f.Section
	top.Choices = top.withoutFalseRoutes()
	return !f.Check.isEmpty() && !hasSections && reflect.DeepEqual(top, Section{At: f.At})
}

func (s Section) validate() error {
	errs := []error{s.validateWords(), s.Places.validate(), s.validateSpreadKeys()}
	for _, key := range s.Overwrite {
		errs = append(errs, label.CheckKey(key.Pos, key.Value))
	}
	if s.Namespace != nil {
		errs = append(errs, label.CheckNamespace(s.Namespace.Pos, s.Namespace.Value))
		if IsOn(s.AnyNamespace) {
			errs = append(errs,
				finding.Errorf(s.Namespace.Pos, "choose one of them", "namespace cannot be combined with anyNamespace"))
		}
	}
	if IsOn(s.EditOnly) && IsOn(s.ServiceAccounts) {
		errs = append(errs,
			finding.Errorf(s.Pos, "choose one of them", "serviceAccounts adds manifests, which editOnly forbids"))
	}
	return errors.Join(errs...)
}

func (s Section) validateSpreadKeys() error {
	if s.SpreadKeys == nil {
		return nil
	}
	if len(*s.SpreadKeys) == 0 {
		return finding.Errorf(s.Pos, `name a key, or write "spread: none"`, "spreadKeys is empty")
	}
	var errs []error
	for _, key := range *s.SpreadKeys {
		errs = append(errs, Glob(key.Value).validate(key.Pos))
	}
	return errors.Join(errs...)
}

// Spreads reports whether a label that a deployment already has may travel.
func (s *Section) Spreads(key string) bool {
	if s == nil || s.SpreadKeys == nil {
		return true
	}
	return slices.ContainsFunc(*s.SpreadKeys, func(glob strict.Text) bool { return Glob(glob.Value).Matcher()(key) })
}

// home is where an operator is installed.
type home struct {
	// namespace is empty if it is not known.
	namespace string
	// onCluster is set if the operator is one of a cluster's many, and not a bundle that the user has named.
	onCluster bool
}

// section returns the settings for one operator: the file's own, then its namespace's, then its package's.
func (f *File) section(pkg string, at home) Section {
	top := f.Section
	if at.onCluster { // the top level is then for every operator
		top.Objects = optional(top.Objects)
	}
	return top.Under(f.tenant(at.namespace)).Under(f.Packages[pkg])
}

func optional(objects []Object) []Object {
	objects = slices.Clone(objects)
	for i := range objects {
		objects[i].Optional = true
	}
	return objects
}

// Under merges the section with a higher one, which wins.
func (s Section) Under(higher Section) Section {
	s.At = cmp.Or(higher.At, s.At)
	s.Choices = higher.over(s.Choices)
	s.InPlace = cmp.Or(higher.InPlace, s.InPlace)
	s.FromManifests = cmp.Or(higher.FromManifests, s.FromManifests)
	s.Extension = cmp.Or(higher.Extension, s.Extension)
	s.Labels = merged(s.Labels, higher.Labels)
	s.Annotations = merged(s.Annotations, higher.Annotations)
	s.SkipKinds = slices.Concat(s.SkipKinds, higher.SkipKinds)
	s.Overwrite = slices.Concat(s.Overwrite, higher.Overwrite)
	s.SpreadKeys = cmp.Or(higher.SpreadKeys, s.SpreadKeys)
	s.Places = s.then(higher.Places)
	return s
}

// Warnings tells of what is wrong with the file, whatever the command. A nil file has none.
func (f *File) Warnings() (out finding.Problems) {
	if f == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.Packages)) {
		if IsGlob(name) {
			out.Addf(UnknownPackage, f.Packages[name].Pos, "give each package a section of its own",
				"the section for the package %q applies to no operator, because only namespaces takes globs", name)
		}
	}
	return out
}

// nearMisses warns of a section that was likely meant for a package that has none. It is no error,
// because one file may serve bundles of many packages.
func (f *File) nearMisses(pkg string) (out []finding.Problem) {
	if _, has := f.Packages[pkg]; has {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.Packages)) {
		if !IsGlob(name) && finding.Nearest(name, []string{pkg}) != "" {
			out = append(out,
				UnknownPackage.At(f.Packages[name].Pos,
					finding.Suggest(name, []string{pkg})+" If not, give that package a section too",
					"the section for the package %q does not apply to this bundle", name))
		}
	}
	return out
}
