package fbc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const readable = `give the folder of a file-based catalog that "opm validate" accepts`

// Catalog holds those files of a catalog that have bundles of the chosen packages.
type Catalog struct {
	// Entries are those bundles, by file and line.
	Entries []*Entry

	dir string
	// files holds each file as it was read, and parts the same bytes cut into documents.
	files  tree.Files
	parts  map[string][][]byte
	staged []string
	// packages holds what the whole catalog says of each chosen package.
	packages map[string]*channels
}

// Open reads the catalog in a folder.
func Open(ctx context.Context, dir string, packages []string) (*Catalog, error) {
	c := &Catalog{dir: dir, files: tree.Files{}, parts: map[string][][]byte{}, packages: map[string]*channels{}}
	for _, pkg := range packages {
		c.packages[pkg] = &channels{}
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, diag.Errorf(diag.Pos{File: dir}, readable, "not a folder")
	}
	filesOf, err := c.survey(ctx)
	if err != nil {
		return nil, err
	}
	var errs []error
	chosen := map[string]bool{}
	for _, pkg := range packages {
		if filesOf[pkg] == nil {
			errs = append(errs, diag.Errorf(diag.Pos{File: dir}, diag.Suggest(pkg, slices.Collect(maps.Keys(filesOf))), "the catalog has no bundle of the package %q", pkg))
		}
		maps.Copy(chosen, filesOf[pkg])
	}
	for _, file := range slices.Sorted(maps.Keys(chosen)) {
		errs = append(errs, c.read(file, packages))
	}
	return c, errors.Join(errs...)
}

// survey returns the files that hold each package's bundles. opm's walk knows which files count.
func (c *Catalog) survey(ctx context.Context) (map[string]map[string]bool, error) {
	filesOf := map[string]map[string]bool{}
	err := declcfg.WalkMetasFS(ctx, os.DirFS(c.dir), func(file string, meta *declcfg.Meta, err error) error {
		switch {
		case tree.IsStaged(path.Base(file)):
			c.staged = append(c.staged, file)
		case err != nil:
			return c.locate(file, err)
		case meta.Schema == "":
			return diag.Errorf(diag.Pos{File: tree.Join(c.dir, file)}, "move the file out of the catalog, or list it in .indexignore",
				"a document has no schema, so opm would reject the catalog")
		case meta.Schema == declcfg.SchemaPackage && c.packages[meta.Name] != nil:
			return c.decode(file, meta, &c.packages[meta.Name].Package)
		case meta.Schema == declcfg.SchemaChannel && c.packages[meta.Package] != nil:
			all := c.packages[meta.Package]
			all.list = append(all.list, declcfg.Channel{})
			return c.decode(file, meta, &all.list[len(all.list)-1])
		case meta.Schema == declcfg.SchemaBundle:
			if filesOf[meta.Package] == nil {
				filesOf[meta.Package] = map[string]bool{}
			}
			filesOf[meta.Package][file] = true
		}
		return nil
	}, declcfg.WithConcurrency(1))
	if diag.Unexplained(err) {
		err = diag.Errorf(diag.Pos{File: c.dir}, readable, "%v", err)
	}
	if err == nil && len(filesOf) == 0 {
		err = diag.Errorf(diag.Pos{File: c.dir}, readable, "the folder holds no olm.bundle entry")
	}
	return filesOf, err
}

func (c *Catalog) decode(file string, meta *declcfg.Meta, into any) error {
	if err := json.Unmarshal(meta.Blob, into); err != nil {
		return diag.Errorf(diag.Pos{File: tree.Join(c.dir, file)}, readable, "cannot read the %s %s: %v", meta.Schema, meta.Name, err)
	}
	return nil
}

// locate finds the line of a document that opm cannot read, since its own message counts from that document.
func (c *Catalog) locate(file string, cause error) error {
	pos := diag.Pos{File: tree.Join(c.dir, file), Line: 1}
	data, _ := os.ReadFile(pos.File) // without it, the line stays unknown
	for _, part := range yamledit.Split(data) {
		if declcfg.WalkMetasReader(bytes.NewReader(part), func(_ *declcfg.Meta, err error) error { return err }) != nil {
			break
		}
		pos.Line += bytes.Count(part, []byte("\n"))
	}
	return diag.Errorf(pos, "correct it, or list the file in .indexignore", "opm cannot read the document that starts here: %v", cause)
}

func (c *Catalog) read(file string, packages []string) error {
	name := tree.Join(c.dir, file)
	info, statErr := os.Lstat(name)
	data, err := os.ReadFile(name)
	if err := errors.Join(err, statErr); err != nil {
		return diag.FileError(name, readable, err)
	}
	if !info.Mode().IsRegular() {
		return diag.Errorf(diag.Pos{File: name}, "replace the link with a copy", "this is a symbolic link, so writing through it would change a file that others may use")
	}
	c.files[file], c.parts[file] = &tree.File{Data: data, Mode: info.Mode().Perm()}, yamledit.Split(data)
	var errs []error
	line := 0
	for i, part := range c.parts[file] {
		before := line
		line += bytes.Count(part, []byte("\n"))
		if !slices.ContainsFunc(packages, func(pkg string) bool { return bytes.Contains(part, []byte(pkg)) }) {
			continue
		}
		doc, err := yamledit.Parse(name, part)
		if errs = append(errs, shift(err, before)); err != nil {
			continue
		}
		text := func(field string) string { return yamledit.Text(yamledit.Get(doc.Root, field)) }
		if text("schema") == declcfg.SchemaBundle && slices.Contains(packages, text("package")) {
			c.Entries = append(c.Entries, &Entry{
				Name: text("name"), Package: text("package"), Image: text("image"),
				Pos: diag.Pos{File: name, Line: before + doc.PosOf("image").Line}, text: &c.parts[file][i], linesBefore: before,
			})
		}
	}
	return errors.Join(errs...)
}

// shift makes the lines in err count from the start of the file.
func shift(err error, lines int) error {
	diag.Each(err, func(p *diag.Problem) { p.Pos.Line += lines })
	return err
}

// Changes returns the files whose entries were updated.
func (c *Catalog) Changes() []fsedit.Change {
	after := tree.Files{}
	for file, f := range c.files {
		after[file] = &tree.File{Data: bytes.Join(c.parts[file], nil), Mode: f.Mode}
	}
	return fsedit.Diff(c.files, after)
}

// Write replaces those files, unless one has changed since Open.
func (c *Catalog) Write() error {
	changes := c.Changes()
	for _, change := range changes {
		name := tree.Join(c.dir, change.Path)
		if now, err := os.ReadFile(name); err != nil || !bytes.Equal(now, change.Before.Data) {
			return diag.Errorf(diag.Pos{File: name}, "run the command again", "the file changed while the images were being pushed")
		}
	}
	for _, staged := range slices.Compact(c.staged) {
		changes = append(changes, fsedit.Change{Path: staged})
	}
	return fsedit.In(c.dir, func(disk fsedit.Disk) error { return fsedit.Apply(disk, changes) })
}
