package bundle

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var deploymentsPath = []string{"spec", "install", "spec", "deployments"}

// undo takes the last run out of the manifests, in memory.
func (b *Bundle) undo() error {
	if b.lock == nil {
		return nil
	}
	var errs []error
	for _, s := range b.lock.StandIns {
		i := slices.IndexFunc(b.manifests, func(m *manifest) bool { return m.file == s.File })
		if i < 0 {
			continue
		}
		m := b.manifests[i]
		if !isStandInName(m.file) || fingerprint(m.doc) != s.Fingerprint {
			errs = append(errs, diag.Errorf(m.doc.Pos(m.doc.Root),
				"declare the labels in the CSV and delete this file; or, to keep it as your own manifest, rename it without the "+standInPrefix+" prefix",
				"olmlabel wrote this file and it was edited since; writing it again would lose the edit"))
		}
		b.manifests = slices.Delete(b.manifests, i, i+1)
	}
	for _, e := range b.lock.Edits {
		errs = append(errs, b.undoEdit(e))
	}
	return errors.Join(errs...)
}

func (b *Bundle) undoEdit(e lock.Edit) error {
	m := b.editedManifest(e)
	path := strings.Split(e.Path, ".")
	if m == nil || e.Deployment != "" && !b.pointAtDeployment(path, e.Deployment) {
		return nil
	}
	for k, v := range m.labelsAt(path) {
		if added, ok := e.Added[k]; ok && added == v {
			b.undone[k+"="+v] = true
		}
	}
	doc, err := m.doc.Revert(path, e.Undo)
	if err == nil {
		m.doc = doc
	}
	return err
}

// editedManifest finds the object of an edit, though its file or its name may have changed.
func (b *Bundle) editedManifest(e lock.Edit) *manifest {
	if e.Kind == v1alpha1.ClusterServiceVersionKind {
		return b.csvFile
	}
	var byName, byFile *manifest
	for _, m := range b.manifests {
		switch {
		case m.id.kind != e.Kind:
		case m.id.name == e.Name && m.file == e.File:
			return m
		case m.id.name == e.Name:
			byName = m
		case m.file == e.File:
			byFile = m
		}
	}
	if byName != nil {
		return byName
	}
	return byFile
}

// pointAtDeployment corrects the list index in path if the deployment has moved. If it is gone, the one
// in its place counts as the same one renamed, unless the lock knows that one too.
func (b *Bundle) pointAtDeployment(path []string, name string) bool {
	at := len(deploymentsPath)
	if len(path) <= at {
		return false
	}
	root := b.csvFile.doc.Root
	nameOf := func(n *yaml.Node) string { return yamledit.Text(yamledit.Get(n, "name")) }
	for i, n := range yamledit.Items(yamledit.Get(root, deploymentsPath...)) {
		if nameOf(n) == name {
			path[at] = strconv.Itoa(i)
			return true
		}
	}
	successor := nameOf(yamledit.Get(root, path[:at+1]...))
	return !slices.ContainsFunc(b.lock.Edits, func(e lock.Edit) bool { return e.Deployment == successor })
}

// relocate moves the lines in err from the undone CSV to the file on disk, which is what the user sees.
func (b *Bundle) relocate(err error) error {
	diag.Each(err, func(p *diag.Problem) {
		if p.Pos.File == b.osPath(b.csvFile.file) && p.Pos.Line > 0 {
			p.Pos.Line = b.lineOnDisk(p.Pos.Line)
		}
	})
	return err
}

// lineOnDisk relies on undo having only removed lines, or changed what follows a key.
func (b *Bundle) lineOnDisk(line int) int {
	key := func(l []byte) []byte {
		k, _, _ := bytes.Cut(l, []byte(":"))
		return bytes.TrimSpace(k)
	}
	want := bytes.Split(b.csvFile.doc.Bytes(), []byte("\n"))
	have := bytes.Split(b.files[b.csvFile.file].Data, []byte("\n"))
	at := 0
	for i, l := range have {
		if at < len(want) && bytes.Equal(key(l), key(want[at])) {
			if at++; at == line {
				return i + 1
			}
		}
	}
	return line
}
