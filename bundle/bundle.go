// Package bundle loads an OLM bundle, plans the labels of everything that OLM will create for it, and
// rewrites it so that they arrive.
//
// Load reads the files and undoes the last expansion in memory. Plan and Expand compute; only
// Write and WriteTo touch the disk.
package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
)

const (
	manifestsDir = "manifests"
	metadataDir  = "metadata"
)

// Bundle is a bundle directory as its author wrote it. Its methods never change it.
type Bundle struct {
	dir string
	// files is what manifests/ and metadata/ hold on disk, by slash-separated path.
	files map[string]*fsedit.File
	lock  *lock.Lock

	// manifests are the author's, without what the last run added. csvFile is one of them.
	manifests []*manifest
	csvFile   *manifest
	csv       *csv.CSV
	// undone holds the labels that the last run had added to those manifests, as key=value.
	undone   map[string]bool
	warnings []string
}

// Load reads the bundle in dir, the folder that holds manifests/ and metadata/.
func Load(dir string) (*Bundle, error) {
	b := &Bundle{dir: dir, files: map[string]*fsedit.File{}, undone: map[string]bool{}}
	for _, step := range []func() error{b.readFiles, b.readLock, b.readManifests, b.findCSV, b.undo, b.readCSV} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// LastOptions returns the options that the bundle was expanded with, if it was.
func (b *Bundle) LastOptions() (Options, bool) {
	if b.lock == nil {
		return Options{}, false
	}
	o := b.lock.Options
	return Options{
		Labels: maps.Clone(o.Labels), Namespace: o.Namespace, AnyNamespace: o.AnyNamespace,
		EditOnly: o.EditOnly, ServiceAccounts: o.ServiceAccounts, Pods: o.Pods,
	}, true
}

func (b *Bundle) osPath(rel string) string { return filepath.Join(b.dir, filepath.FromSlash(rel)) }

func (b *Bundle) csvPos(line int) diag.Pos { return diag.Pos{File: b.csv.File, Line: line} }

func (b *Bundle) readFiles() error {
	if info, err := os.Stat(b.osPath(manifestsDir)); err != nil || !info.IsDir() {
		what := "not a bundle: it has no manifests folder"
		if _, err := os.Stat(b.dir); err != nil {
			what = errors.Unwrap(err).Error()
		}
		return diag.Errorf(diag.Pos{File: b.dir}, "give the folder that holds manifests/ and metadata/", "%s", what)
	}
	for _, dir := range []string{manifestsDir, metadataDir} {
		entries, err := os.ReadDir(b.osPath(dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, e := range entries {
			rel := path.Join(dir, e.Name())
			if e.IsDir() || strings.HasPrefix(e.Name(), ".") {
				if dir == manifestsDir {
					b.warnings = append(b.warnings, b.osPath(rel)+": skipped; bundle validation rejects folders and hidden files here")
				}
				continue
			}
			if b.files[rel], err = fsedit.Read(b.osPath(rel)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Bundle) readLock() (err error) {
	if f := b.files[lock.Path]; f != nil {
		b.lock, err = lock.Parse(b.osPath(lock.Path), f.Data)
	}
	return err
}

func (b *Bundle) readManifests() error {
	var errs []error
	for _, rel := range slices.Sorted(maps.Keys(b.files)) {
		if path.Dir(rel) != manifestsDir {
			continue
		}
		m, warnings, err := readManifest(b.osPath(rel), rel, b.files[rel].Data)
		errs = append(errs, err)
		b.warnings = append(b.warnings, warnings...)
		if m != nil {
			b.manifests = append(b.manifests, m)
		}
	}
	return errors.Join(errs...)
}

func (b *Bundle) findCSV() error {
	for _, m := range b.manifests {
		if m.id.kind != v1alpha1.ClusterServiceVersionKind {
			continue
		}
		if b.csvFile != nil {
			return diag.Errorf(m.pos("kind"), "a bundle holds exactly one: remove the other",
				"a second ClusterServiceVersion; the first is at %s", b.csvFile.pos("kind"))
		}
		b.csvFile = m
	}
	if b.csvFile == nil {
		fix := "add the operator's CSV to this folder, as the first document of its file"
		if len(b.warnings) > 0 {
			fix += fmt.Sprintf("\n  note: %s", strings.Join(b.warnings, "\n  note: "))
		}
		return diag.Errorf(diag.Pos{File: b.osPath(manifestsDir)}, fix, "no ClusterServiceVersion found")
	}
	return nil
}

func (b *Bundle) readCSV() (err error) {
	if b.csv, err = csv.Parse(b.osPath(b.csvFile.file), b.csvFile.doc.Bytes()); err != nil {
		return b.relocate(err)
	}
	for _, w := range b.csv.Warnings {
		b.warnings = append(b.warnings, diag.Warnf(b.csvPos(b.lineOnDisk(w.Line)), "%s", w.Text))
	}
	return nil
}
