package bundle

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/standin"
	"github.com/olmlabel/olmlabel/internal/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Expand computes the labelled bundle. The result does not depend on earlier expansions.
func (b *Bundle) Expand(opts Options) (*Result, error) {
	p, err := b.plan(opts, InstallMode{})
	if err != nil {
		return nil, err
	}
	if !p.declaresLabels() {
		return nil, diag.NoLabels(b.pos(b.csvFile, "spec", "install", "spec"))
	}
	if err := p.requireChoice(); err != nil {
		return nil, err
	}

	r := b.original(&p.Plan)
	r.record = new(p.opts.record())
	r.record.CSV = b.csv.Name
	var errs []error
	for _, m := range b.manifests {
		errs = append(errs, r.edit(m, p.edits[m]))
	}
	for _, s := range p.standIns {
		errs = append(errs, r.ship(s))
	}
	data, err := r.record.Marshal()
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, b.relocate(err)
	}
	r.generate(lock.Path, data)
	if tree.Oversize(r.files) && !tree.Oversize(b.tree.Files) {
		return nil, diag.Errorf(diag.Pos{File: b.tree.Name}, "shrink the bundle, such as by dropping CRD descriptions, or use --edit-only",
			"with the labels, the bundle would pass OLM's limit of 1 MiB after compression")
	}
	r.Retired = b.retired(r.record.Edits)
	if len(r.record.Edits)+len(r.record.StandIns) == 0 && len(p.install) == 0 {
		p.warn(diag.Named("nothing-added", b.pos(b.csvFile, "spec", "install", "spec"), "pass --label, or declare labels in olmlabel.yaml", "no label was added"))
	}
	return r, nil
}

// Revert computes the bundle without what Expand added. The Result's Plan lists no objects.
func (b *Bundle) Revert() (*Result, error) {
	for _, m := range b.manifests {
		if manifest.IsStandIn(m.File) {
			return nil, leftover(m, "nothing else tells what that run added")
		}
	}
	plan := &Plan{Path: b.tree.Name, CSV: b.csv.Name, Package: b.release.Package, Version: b.csv.Version}
	plan.warn(b.warnings...)
	r := b.original(plan)
	r.Retired = b.retired(nil)
	return r, nil
}

// original returns the author's files.
func (b *Bundle) original(plan *Plan) *Result {
	r := &Result{Plan: plan, b: b, files: maps.Clone(b.tree.Files)}
	if b.lock == nil {
		return r
	}
	maps.DeleteFunc(r.files, func(file string, _ *tree.File) bool { return b.oldStandIns[file] || file == lock.Path })
	for _, m := range b.manifests {
		r.files[m.File] = &tree.File{Data: m.Doc.Bytes(), Mode: b.tree.Files[m.File].Mode}
	}
	return r
}

func (r *Result) edit(m *manifest.Manifest, edits []edit) error {
	if len(edits) == 0 {
		return nil
	}
	var changes []yamledit.Edit
	for _, e := range edits {
		changes = append(changes, e.Edit)
	}
	data, undos, err := m.Doc.Apply(changes)
	if err != nil {
		return err
	}
	for i, e := range edits {
		r.record.Edits = append(r.record.Edits, lock.Edit{
			File: m.File, Kind: m.ID.Kind, Name: m.ID.Name, Deployment: e.deployment, Path: strings.Join(e.Path, "."), Undo: undos[i],
		})
	}
	r.files[m.File] = &tree.File{Data: data, Mode: r.files[m.File].Mode}
	return nil
}

func (r *Result) ship(s standIn) error {
	data, fingerprint, err := standin.Marshal(s.manifest)
	r.record.StandIns = append(r.record.StandIns, lock.StandIn{File: s.file, Fingerprint: fingerprint})
	r.generate(s.file, data)
	return err
}

// generate sets a file that olmlabel owns. One that a Windows checkout has turned to CRLF stays so.
func (r *Result) generate(file string, data []byte) {
	f := &tree.File{Data: data, Mode: 0o644}
	if old := r.b.tree.Files[file]; old != nil {
		f.Mode = old.Mode
		if crlf := []byte("\r\n"); bytes.Contains(old.Data, crlf) {
			f.Data = bytes.ReplaceAll(data, []byte("\n"), crlf)
		}
	}
	r.files[file] = f
}

func (b *Bundle) retired(edits []lock.Edit) []string {
	gone := maps.Clone(b.undone)
	for _, e := range edits {
		for k, v := range e.Added {
			delete(gone, k+"="+v)
		}
	}
	return slices.Sorted(maps.Keys(gone))
}
