package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// surveyed is what a first pass finds in one file.
type surveyed struct {
	lines *lines
	// pending is what has been read since the last document. documents counts those before that.
	pending   extent
	documents int
	declared  []*declared
	// packages names those that have a bundle in the file.
	packages    sets.Set[string]
	hasTemplate bool
	err         error
}

// survey reads every document that opm would in the wanted files, several files at a time. It keeps the graphs of some
// packages, or of all.
func (c *Catalog) survey(ctx context.Context, packages []string, isWanted func(file string) bool) (err error) {
	fsys := &boundedFS{disk: c.disk, FS: c.disk.Dir(c.Dir), dir: c.Dir, isWanted: isWanted}
	only := c.only
	var parts atomic.Int64
	// An error stays with its file, so that the first file's is reported whichever is read first.
	visit := func(name string, meta *declcfg.Meta, err error) {
		file := fsys.file(name)
		file.pending = extent{}
		switch {
		case file.err != nil || tree.IsStaged(path.Base(name)):
			return
		case err != nil:
			file.err = file.unreadable(err)
		default:
			file.err = c.take(file, meta, packages, &parts)
		}
	}
	if only == "" {
		err = declcfg.WalkMetasFS(ctx, fsys, func(name string, meta *declcfg.Meta, err error) error {
			visit(name, meta, err)
			return nil
		}, declcfg.WithConcurrency(min(runtime.GOMAXPROCS(0), filesAtOnce)))
	} else if f, openErr := fsys.Open(only); openErr != nil {
		err = openErr
	} else {
		err = errors.Join(declcfg.WalkMetasReader(f, func(meta *declcfg.Meta, err error) error {
			visit(only, meta, err)
			return nil
		}), f.Close())
	}

	if parts.Load() > maxParts {
		return finding.Errorf(finding.Pos{File: tree.Join(c.Dir, only)}, "split it, or name its packages with --package",
			"the catalog is too large: it is over the limit of %d packages, channels, entries and bundles", maxParts)
	}
	var documents []*declared
	for _, name := range slices.Sorted(maps.Keys(fsys.files)) {
		file := fsys.files[name]
		if file.err == nil && file.documents > 0 {
			file.err = file.cutShort()
		}
		if file.err != nil {
			return file.err
		}
		documents = append(documents, file.declared...)
		for pkg := range file.packages {
			c.FilesOf[pkg] = append(c.FilesOf[pkg], name)
		}
		if file.hasTemplate {
			c.templateFiles = append(c.templateFiles, name)
		}
		if tree.IsStaged(path.Base(name)) {
			c.Staged = append(c.Staged, name)
		}
	}
	c.Packages = packagesOf(documents)
	if finding.Unexplained(err) {
		err = finding.Errorf(finding.Pos{File: c.Dir}, readable, "%v", err)
	}
	return err
}

// take keeps a document, unless parts, which counts those of all files, has passed its limit.
func (c *Catalog) take(file *surveyed, meta *declcfg.Meta, packages []string, parts *atomic.Int64) error {
	find := file.lines.finder(file.documents)
	file.documents++
	switch {
	case len(meta.Blob) == 0 || strings.TrimSpace(string(meta.Blob[:min(len(meta.Blob), len("null\n"))])) == "null":
		return finding.Errorf(file.emptyDocument(), `remove this "---", or the comment above it`,
			`there is nothing but a comment or blank lines above this "---", and opm rejects such an empty document`)
	case meta.Schema == "":
		return finding.Errorf(find(""), "move the file out of the catalog, or list it in .indexignore",
			"a document has no schema, so opm would reject the catalog")
	case templates.HasSchema(meta.Schema):
		file.hasTemplate = true
		return nil
	case meta.Schema == declcfg.SchemaBundle:
		file.packages.Insert(meta.Package)
	}
	if len(packages) > 0 && !slices.Contains(packages, cmp.Or(meta.Package, meta.Name)) {
		return nil
	}
	d, err := decode(meta)
	if err != nil {
		return finding.Errorf(find(""), readable, "cannot read the %s %s: %v", meta.Schema, meta.Name, err)
	}
	if d != nil && parts.Add(1+int64(len(d.ignored))) <= maxParts { // ignored has one for each entry
		d.find = find
		if c.disk.View != nil { // only views are compared
			d.digest = sha256.Sum256(meta.Blob)
		}
		file.declared = append(file.declared, d)
	}
	return nil
}
