package bundle

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/standin"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// pastEdit is an edit of the last run, found again in today's files.
type pastEdit struct {
	lock.Edit
	m    *manifest.Manifest
	path []string
	// kept holds the added labels that are still there, as key=value. lost counts the keys that are gone.
	kept []string
	lost int
}

// undo takes the last run out of the manifests, in memory.
func (b *Bundle) undo() error {
	if b.lock == nil {
		return nil
	}
	errs := []error{b.dropStandIns()}
	edits := b.disown(b.findEdits())
	b.lock.Edits = nil
	for _, e := range edits {
		b.lock.Edits = append(b.lock.Edits, e.Edit)
		for _, l := range e.kept {
			b.undone[l] = true
		}
		doc, err := e.m.Doc.Revert(e.path, e.Undo)
		if errs = append(errs, err); err == nil {
			e.m.Doc = doc
		}
	}
	return errors.Join(errs...)
}

func (b *Bundle) dropStandIns() error {
	prints := b.lock.Fingerprints()
	var errs []error
	b.manifests = slices.DeleteFunc(b.manifests, func(m *manifest.Manifest) bool {
		switch {
		case prints[m.File] == nil || !manifest.IsStandIn(m.File):
			return false
		case !slices.Contains(prints[m.File], standin.Fingerprint(m.Doc)):
			errs = append(errs, diag.Errorf(m.Pos(),
				"declare the labels or rules, and delete this file; or, to keep a Service or account as your own, rename it without the "+manifest.StandInPrefix+" prefix",
				"olmlabel wrote this file and it was edited since; replacing it would lose the edit"))
		}
		b.oldStandIns[m.File] = true
		return true
	})
	return errors.Join(errs...)
}

func (b *Bundle) findEdits() []pastEdit {
	var out []pastEdit
	for _, recorded := range b.lock.Edits {
		e := pastEdit{Edit: recorded, m: b.editedManifest(recorded), path: strings.Split(recorded.Path, ".")}
		if e.m == nil || e.Deployment != "" && !b.pointAtDeployment(e.path, e.Deployment) {
			continue
		}
		have := e.m.LabelsAt(e.path)
		for k, added := range e.Added {
			if v, ok := have[k]; !ok {
				e.lost++
			} else if v == added {
				e.kept = append(e.kept, k+"="+v)
			}
		}
		out = append(out, e)
	}
	return out
}

// editedManifest finds the object of an edit, though its file or its name may have changed.
func (b *Bundle) editedManifest(e lock.Edit) *manifest.Manifest {
	if e.Kind == v1alpha1.ClusterServiceVersionKind {
		return b.csvFile
	}
	var byName, byFile *manifest.Manifest
	for _, m := range b.manifests {
		switch {
		case m.ID.Kind != e.Kind:
		case m.ID.Name == e.Name && m.File == e.File:
			return m
		case m.ID.Name == e.Name:
			byName = m
		case m.File == e.File:
			byFile = m
		}
	}
	// If the recorded file is gone and the lock knows this one too, it is a duplicate with an edit of its own.
	if byName != nil && !slices.ContainsFunc(b.lock.Edits, func(o lock.Edit) bool { return o.File == byName.File && o.Name == e.Name }) {
		return byName
	}
	return byFile
}

// pointAtDeployment corrects the list index in path if the deployment has moved. If it is gone, the one
// in its place counts as the same one renamed, unless the lock knows that one too.
func (b *Bundle) pointAtDeployment(path []string, name string) bool {
	at := len(manifest.Deployments)
	if len(path) <= at {
		return false
	}
	root := b.csvFile.Doc.Root
	nameOf := func(n *yaml.Node) string { return yamledit.Text(yamledit.Get(n, "name")) }
	for i, n := range yamledit.Items(yamledit.Get(root, manifest.Deployments...)) {
		if nameOf(n) == name {
			path[at] = strconv.Itoa(i)
			return true
		}
	}
	successor := nameOf(yamledit.Get(root, path[:at+1]...))
	return successor != "" && !slices.ContainsFunc(b.lock.Edits, func(e lock.Edit) bool { return e.Deployment == successor })
}
