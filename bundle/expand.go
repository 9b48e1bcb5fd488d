package bundle

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Expansion is an expanded bundle that has not been written yet.
type Expansion struct {
	// Plan covers every install mode that the CSV supports.
	Plan *Plan
	// Retired lists, as key=value, the labels that the last run added to the bundle's own manifests and
	// that this one takes away.
	Retired []string

	b     *Bundle
	files map[string]*fsedit.File
}

// Change is what happens to one file. Before is nil for a new file, and After for a deleted one.
type Change struct {
	// Path is relative to the bundle, with slashes.
	Path          string
	Before, After []byte
}

// Expand computes the labelled bundle. The result does not depend on earlier expansions.
func (b *Bundle) Expand(opts Options) (*Expansion, error) {
	x, err := b.expand(opts)
	return x, b.relocate(err)
}

func (b *Bundle) expand(opts Options) (*Expansion, error) {
	p, err := b.plan(opts, InstallMode{})
	if err != nil {
		return nil, err
	}
	if len(opts.Labels) == 0 && !b.csv.DeclaresLabels() {
		return nil, diag.Errorf(b.csvFile.pos("spec", "install", "spec"),
			"pass --label key=value, or add spec.install.spec.labels to the CSV", "no labels are declared")
	}
	if err := p.requireChoice(); err != nil {
		return nil, err
	}

	x := &Expansion{Plan: &p.Plan, b: b, files: maps.Clone(b.files)}
	maps.DeleteFunc(x.files, func(file string, _ *fsedit.File) bool { return b.isOldStandIn(file) })
	record := lock.Lock{CSV: b.csv.Name, Options: lock.Options{
		Labels: opts.Labels, Namespace: opts.Namespace, AnyNamespace: opts.AnyNamespace,
		EditOnly: opts.EditOnly, ServiceAccounts: opts.ServiceAccounts, Pods: opts.Pods,
	}}
	var errs []error
	for _, m := range b.manifests {
		errs = append(errs, x.edit(m, p.edits[m], &record))
	}
	for _, s := range p.standIns {
		errs = append(errs, x.ship(s, &record))
	}
	data, err := record.Marshal()
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	x.generate(lock.Path, data)
	if err := b.refuseOversize(x.files); err != nil {
		return nil, err
	}
	x.Retired = b.retired(record)
	if len(record.Edits)+len(record.StandIns) == 0 && len(p.install) == 0 {
		p.Warnings = append(p.Warnings, diag.Warnf(b.csvPos(0), "no label was added: pass --label, or declare labels in the CSV"))
	}
	return x, nil
}

func (b *Bundle) isOldStandIn(file string) bool {
	return b.lock != nil && isStandInName(file) &&
		slices.ContainsFunc(b.lock.StandIns, func(s lock.StandIn) bool { return s.File == file })
}

func (x *Expansion) edit(m *manifest, edits []edit, record *lock.Lock) error {
	doc := m.doc
	if len(edits) > 0 {
		var changes []yamledit.Edit
		for _, e := range edits {
			changes = append(changes, e.Edit)
		}
		edited, undos, err := doc.Apply(changes)
		if err != nil {
			return err
		}
		for i, e := range edits {
			record.Edits = append(record.Edits, lock.Edit{
				File: m.file, Kind: m.id.kind, Name: m.id.name, Deployment: e.deployment, Path: strings.Join(e.Path, "."), Undo: undos[i],
			})
		}
		doc = edited
	}
	x.files[m.file] = &fsedit.File{Data: doc.Bytes(), Mode: x.b.files[m.file].Mode}
	return nil
}

func (x *Expansion) ship(s standIn, record *lock.Lock) error {
	data, err := s.marshal()
	if err != nil {
		return err
	}
	doc, err := yamledit.Parse(s.file, data)
	if err != nil {
		return err
	}
	record.StandIns = append(record.StandIns, lock.StandIn{File: s.file, Fingerprint: fingerprint(doc)})
	x.generate(s.file, data)
	return nil
}

// generate sets a file that olmlabel owns. One that a Windows checkout has turned to CRLF stays so.
func (x *Expansion) generate(file string, data []byte) {
	f := &fsedit.File{Data: data, Mode: 0o644}
	if old := x.b.files[file]; old != nil {
		f.Mode = old.Mode
		if crlf := []byte("\r\n"); bytes.Contains(old.Data, crlf) {
			f.Data = bytes.ReplaceAll(data, []byte("\n"), crlf)
		}
	}
	x.files[file] = f
}

func (b *Bundle) retired(record lock.Lock) []string {
	gone := maps.Clone(b.undone)
	for _, e := range record.Edits {
		for k, v := range e.Added {
			delete(gone, k+"="+v)
		}
	}
	return slices.Sorted(maps.Keys(gone))
}

// Changes returns the files that differ from the loaded bundle: the lock file, then the rest by name.
func (x *Expansion) Changes() []Change {
	var out []Change
	for _, c := range diff(x.b.files, x.files) {
		change := Change{Path: c.Path}
		if c.Before != nil {
			change.Before = c.Before.Data
		}
		if c.After != nil {
			change.After = c.After.Data
		}
		out = append(out, change)
	}
	return out
}

// diff puts the lock file first: a first run that is killed halfway can then still be undone.
func diff(before, after map[string]*fsedit.File) []fsedit.Change {
	paths := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(paths)
	var out []fsedit.Change
	for _, path := range slices.Compact(paths) {
		c := fsedit.Change{Path: path, Before: before[path], After: after[path]}
		switch {
		case c.Before != nil && c.After != nil && c.Before.Mode == c.After.Mode && bytes.Equal(c.Before.Data, c.After.Data):
		case path == lock.Path:
			out = slices.Insert(out, 0, c)
		default:
			out = append(out, c)
		}
	}
	return out
}
