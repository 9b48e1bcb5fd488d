package rewrite

import (
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// pastEdit is an edit of the last run, found again in today's files.
type pastEdit struct {
	lock.Edit
	m    *manifest.Manifest
	path []string
	// kept holds the added values that are still there. lost counts the keys that are gone.
	kept []field.Value
	lost int
}

// remaining returns the edit's record without the values that are no longer olmlabel's. An unfinished run lists this
// record beside its own, so it must not claim a value that the unfinished run has written over the author's.
func (e pastEdit) remaining() lock.Edit {
	out := e.Edit
	out.Added = map[string]string{}
	for _, v := range e.kept {
		out.Added[v.Key] = v.Value
	}
	out.Replaced = maps.Clone(e.Replaced)
	maps.DeleteFunc(out.Replaced, func(key, _ string) bool { _, kept := out.Added[key]; return !kept })
	return out
}

// undoEdits returns the manifests without the last run's edits, and leaves in the lock only those that it found.
func (b *Bundle) undoEdits(authors *manifest.Set) (*manifest.Set, []finding.Problem) {
	found := b.findEdits(authors)
	b.repeated = refuseRepeated(found)
	edits := slices.DeleteFunc(slices.Clone(found), func(e pastEdit) bool { return e.m == nil })
	warnings := []finding.Problem(nil)
	if !b.Lock.Unfinished { // or labels are missing because the run was cut short
		edits, warnings = withoutRegenerated(edits)
	}
	b.Lock.Edits = nil
	past := map[*manifest.Manifest][]yamledit.Past{}
	for _, e := range edits {
		b.Lock.Edits = append(b.Lock.Edits, e.remaining())
		past[e.m] = append(past[e.m], yamledit.Past{Path: e.path, Undo: yamledit.Undo(e.Undo)})
		b.past[e.m.File] = append(b.past[e.m.File], e)
	}
	var originals []*manifest.Manifest
	undone := map[*manifest.Manifest]*yamledit.Doc{}
	for _, m := range authors.All {
		original := *m
		original.Doc = m.Doc.Without(past[m])
		originals = append(originals, &original)
		undone[m] = original.Doc
	}
	b.unrestored = b.findUnrestored(found, undone)
	return manifest.NewSet(originals), warnings
}

// findEdits returns each recorded edit. One whose map is gone has no manifest.
func (b *Bundle) findEdits(set *manifest.Set) (out []pastEdit) {
	l := b.Lock
	deployments := deploymentsOf(set, l)
	bumps := map[*manifest.Manifest]func(string) string{}
	for _, recorded := range l.Edits {
		e := pastEdit{Edit: recorded, m: editedManifest(set, l, recorded)}
		at, _ := recorded.Location() // lock.Parse has checked it
		if at.Place != field.Manifest && recorded.Deployment != "" {
			at.Deployment = deployments.find(recorded.Deployment, at.Deployment)
		}
		if e.m == nil || at.Deployment < 0 {
			out = append(out, pastEdit{Edit: recorded})
			continue
		}
		e.path = at.Field.Path(at.Place, at.Deployment)
		have := at.Field.Read(e.m.Doc.Root, at.Place, at.Deployment)
		e.Edit = e.WithLongValues(have)
		for _, k := range slices.Sorted(maps.Keys(e.Added)) {
			added := e.Added[k]
			v, isThere := have[k]
			bump := b.releases.bumpOf(added, v)
			if !isThere {
				e.lost++
			} else if v == added || bump != nil {
				e.Added[k] = v
				e.kept = append(e.kept, field.Value{Field: at.Field, Key: k, Value: v})
			}
			if isThere && bump != nil {
				bumps[e.m] = bump
			}
		}
		out = append(out, e)
	}
	for i, e := range out {
		// In a merge, what looks like a script's bump is the other side's run.
		if bump := bumps[e.m]; bump != nil && b.merge == nil {
			out[i].Replaced = bumped(e.Replaced, bump)
		}
	}
	return out
}

// bumped returns the values that overwrite took out of a file as the script would have left them there.
func bumped(replaced map[string]string, bump func(string) string) map[string]string {
	out := maps.Clone(replaced)
	for key, text := range out {
		out[key] = bump(text)
	}
	return out
}

// editedManifest finds the object of an edit, though its file or its name may have changed.
func editedManifest(set *manifest.Set, l *lock.Lock, e lock.Edit) *manifest.Manifest {
	if e.Kind == v1alpha1.ClusterServiceVersionKind {
		return set.CSV
	}
	for _, m := range set.Files(manifest.ID{Group: manifest.Kinds[e.Kind].Group, Kind: e.Kind, Name: e.Name}) {
		if m.File == e.File {
			return m
		}
	}
	var byName, byFile *manifest.Manifest
	for _, m := range set.All {
		if m.ID.Kind != e.Kind {
			continue
		}
		switch {
		case m.ID.Name == e.Name && m.File == e.File:
			return m
		case m.ID.Name == e.Name:
			byName = m
		case m.File == e.File:
			byFile = m
		}
	}
	// If the recorded file is gone and the lock knows this one too, it is a duplicate with an edit of its own.
	isItsOwn := func(o lock.Edit) bool { return o.File == byName.File && o.Name == e.Name }
	if byName != nil && !slices.ContainsFunc(l.Edits, isItsOwn) {
		return byName
	}
	return byFile
}

// deployments holds the names of the CSV's, and of those that the lock knows.
type deployments struct {
	names    []string
	index    map[string]int
	recorded map[string]bool
}

func deploymentsOf(set *manifest.Set, l *lock.Lock) deployments {
	d := deployments{index: map[string]int{}, recorded: map[string]bool{}}
	for i, n := range yamledit.Items(yamledit.Get(set.CSV.Doc.Root, field.Deployments...)) {
		d.names = append(d.names, yamledit.Text(yamledit.Get(n, "name")))
		d.index[d.names[i]] = i
	}
	for _, e := range l.Edits {
		d.recorded[e.Deployment] = true
	}
	return d
}

// find returns the index of a deployment, which may have moved, or -1. If it is gone, the one in
// its place counts as the same one renamed, unless the lock knows that one too.
func (d deployments) find(name string, was int) int {
	if i, ok := d.index[name]; ok {
		return i
	}
	if was >= len(d.names) || d.names[was] == "" || d.recorded[d.names[was]] {
		return -1
	}
	return was
}

// sameAsLastRun reports whether a file has these very edits already, and returns their records. Such a file stays as it
// is, with any comment that someone has put on an added line.
func (b *Bundle) sameAsLastRun(
	m *manifest.Manifest, records []lock.Edit, edits []yamledit.Edit,
) (out []lock.Edit, same bool) {
	past := b.past[m.File]
	if len(past) != len(edits) {
		return nil, false
	}
	for i, e := range edits {
		was := past[i]
		if b.Lock.Unfinished || len(was.kept) != len(was.Added) || !slices.Equal(was.path, e.Path) ||
			!maps.Equal(was.Added, e.Add) ||
			len(was.Quoted)+len(e.Quote) > 0 {
			return nil, false
		}
		out = append(out, records[i])
		out[i].Undo = was.Undo
	}
	return out, true
}
