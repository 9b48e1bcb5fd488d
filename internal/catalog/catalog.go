// Package catalog turns file-based catalogs, catalog templates, and the ci.yaml and release-config.yaml files of a tree
// of bundles into graphs. It changes nothing.
package catalog

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

const readable = `give a catalog template, or the folder of a file-based catalog that "opm validate" accepts`

// Catalog is a folder or a file that opm reads, or a template.
type Catalog struct {
	// Dir is the folder that the names of its files start from.
	Dir string
	// Packages holds the chosen packages. Those of templates come last.
	Packages  []*Package
	Templates []*Template
	// FilesOf holds the files that have each package's bundles.
	FilesOf map[string][]string
	// Unrendered holds the files of the templates that were passed over.
	Unrendered []string
	// Staged lists what a killed run has left behind.
	Staged []string

	disk tree.Disk
	// only is set if the catalog is one file.
	only          string
	templateFiles []string
}

// Selection says how much of a catalog to read.
type Selection struct {
	// Packages is empty for all.
	Packages []string
	// IsLoose passes over the files that do not mention those packages, and lets the packages be absent.
	IsLoose bool
	// PrefersRendered passes over the templates of a folder that has rendered entries too.
	PrefersRendered bool
}

func (s Selection) has(pkg string) bool {
	return len(s.Packages) == 0 || slices.Contains(s.Packages, pkg)
}

func open(disk tree.Disk, name string) (*Catalog, error) {
	c := &Catalog{Dir: name, FilesOf: map[string][]string{}, disk: disk}
	info, err := disk.Stat(name)
	if err != nil {
		return nil, finding.FileError(name, readable, err)
	}
	if !info.IsDir() {
		c.Dir = filepath.Dir(name)
		c.only = filepath.Base(name)
	}
	return c, nil
}

// Read reads some packages of a catalog. identify says what the images of templates are.
func Read(ctx context.Context, disk tree.Disk, name string, s Selection, identify Identifier) (*Catalog, error) {
	c, err := open(disk, name)
	if err != nil {
		return nil, err
	}
	isWanted := func(file string) bool { return !s.IsLoose || mentions(disk, tree.Join(c.Dir, file), s.Packages) }
	if err := c.survey(ctx, s.Packages, isWanted); err != nil {
		return nil, err
	}
	if len(c.FilesOf)+len(c.templateFiles) == 0 && !s.IsLoose {
		return nil,
			finding.Errorf(finding.Pos{File: name}, readable, "found no olm.bundle entry and no catalog template here")
	}
	if s.PrefersRendered && len(c.FilesOf) > 0 {
		for _, file := range c.templateFiles {
			c.Unrendered = append(c.Unrendered, tree.Join(c.Dir, file))
		}
		c.templateFiles = nil
	}
	named, err := c.readTemplates(s)
	if err == nil {
		err = c.renderTemplates(ctx, s, identify)
	}
	if err != nil || s.IsLoose {
		return c, err
	}
	return c, c.require(s.Packages, named)
}

// require returns an error for each package of which the catalog has no bundle. others are further names to suggest.
func (c *Catalog) require(packages, others []string) error {
	known := sets.KeySet(c.FilesOf)
	for _, t := range c.Templates {
		for _, image := range t.Images {
			known.Insert(image.Package)
		}
	}
	var errs []error
	for _, pkg := range packages {
		if !known.Has(pkg) && c.Package(pkg) == nil {
			errs = append(errs, finding.Errorf(finding.Pos{File: c.Dir},
				finding.Suggest(pkg, slices.AppendSeq(others, maps.Keys(known))),
				"the catalog has no bundle of the package %q", pkg))
		}
	}
	return errors.Join(errs...)
}

// Package returns the package of a name, or nil. A template's wins, since the template is the newer.
func (c *Catalog) Package(name string) *Package {
	for _, p := range slices.Backward(c.Packages) {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// PackagesIn returns the packages that some files of a catalog have documents of. isAll is set if those files may bear
// on any package, as a template or an .indexignore does.
func PackagesIn(ctx context.Context, disk tree.Disk, name string, files []string) (_ []string, isAll bool, err error) {
	if slices.ContainsFunc(files, func(file string) bool { return filepath.Base(file) == indexIgnore }) {
		return nil, true, nil
	}
	c, err := open(disk, name)
	if err != nil {
		return nil, false, err
	}
	wanted := sets.New(files...)
	err = c.survey(ctx, nil, func(file string) bool { return wanted.Has(tree.Join(c.Dir, file)) })
	var packages []string
	for _, p := range c.Packages {
		packages = append(packages, p.Name)
	}
	return packages, len(c.templateFiles) > 0, err
}
