package rewrite

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Result is an expanded or reverted bundle that has not been written yet.
type Result struct {
	Plan *plan.Plan
	// Files holds those of manifests/ and metadata/.
	Files tree.Files
	// Retired lists what the last run added to the bundle's own manifests, and this one takes away.
	// Dropped lists the other values that go: those of stand-ins.
	Retired, Dropped []field.Value
	// Withdrawn lists those of both whose keys the result no longer adds anywhere.
	Withdrawn []field.Value

	b *Bundle
	// record is nil for a reverted bundle.
	record *lock.Lock
	// replaced is the lock of the earlier copy that WriteCopy has replaced, if any.
	replaced *lock.Lock
	// losesComments holds the files from which a comment goes.
	losesComments map[string]bool
}

// Diff returns the files that differ from the stored bundle, by their names in the usual layout.
func (r *Result) Diff() []fsedit.Change { return fsedit.Diff(r.b.stored.Files, r.Files) }

// Changes is Diff with the names that the bundle's folder has.
func (r *Result) Changes() []fsedit.Change {
	changes := r.Diff()
	for i := range changes {
		changes[i].Path = r.b.Tree.Real(changes[i].Path)
	}
	return changes
}

// IsRoutine reports whether the user has seen an expansion with these settings: in the bundle, or in the copy that
// this one has replaced. A bundle that stays plain keeps no record, and its config file stands for one.
func (r *Result) IsRoutine() bool {
	return r.record != nil &&
		(r.b.Lock.HasSettingsOf(r.record) || r.replaced.HasSettingsOf(r.record) || r.Plan.Settings.StaysPlain())
}

// Settled counts the files whose merge conflicts the result no longer has.
func (r *Result) Settled() int { return len(r.b.Conflicts()) }

// Deleted returns the author's files that go, because one side of a merge has deleted them and the other only
// relabelled.
func (r *Result) Deleted() (files []string) {
	for _, c := range r.Changes() {
		if c.After == nil && c.Path != lock.Path && !manifest.IsStandIn(c.Path) {
			files = append(files, c.Path)
		}
	}
	return files
}

// AllFiles returns the whole bundle, with its files outside manifests/ and metadata/.
func (r *Result) AllFiles() (tree.Files, error) {
	files, err := r.b.Tree.ReadRest(manifest.ScorecardIn(r.b.Annotations))
	maps.Copy(files, r.Files)
	return files, err
}

// Expand plans, and computes the labelled bundle. The result does not depend on earlier expansions.
func (b *Bundle) Expand(s config.Settings) (*Result, error) {
	p, err := plan.New(b.Snapshot, s, olm.InstallMode{})
	if err == nil {
		err = cmp.Or(p.RequireLabels(), p.RequireRoute())
	}
	if err != nil {
		return nil, err
	}
	reclaimed, err := b.reclaimed(p)
	if err != nil {
		return nil, err
	}
	if reclaimed != nil {
		return reclaimed.Expand(s)
	}
	b.warnOfUnrecovered(p)
	r, err := b.Apply(p)
	if err == nil && r.addsNothing() {
		p.Warnings.Addf(NothingAdded, b.InstallPos(),
			"pass --label, or declare labels in olmlabel.yaml", "no label was added")
	}
	return r, err
}

// addsNothing does not hold if the install level has values, even if every object has them already.
func (r *Result) addsNothing() bool {
	install := r.Plan.Declared.Install
	if len(install[field.Labels]) > 0 || len(install[field.Annotations]) > 0 {
		return false
	}
	return len(r.record.Edits) == 0 && len(r.record.StandIns) == 0
}

// Revert computes the bundle without what Expand added. The Result's Plan lists no objects.
func (b *Bundle) Revert() (*Result, error) {
	for _, m := range b.Original.All {
		if manifest.IsStandIn(m.File) {
			return nil, standin.Leftover(m, "only the lock file records what that run added")
		}
	}
	return b.rewrite(plan.Empty(b.Snapshot), nil)
}

// AsItIs returns the bundle without any change.
func (b *Bundle) AsItIs() *Result {
	return &Result{Plan: plan.Empty(b.Snapshot), Files: b.stored.Files, b: b}
}

// Apply computes the bundle that carries out a plan.
func (b *Bundle) Apply(p *plan.Plan) (*Result, error) {
	r, err := b.rewrite(p, lock.New(b.CSV.Name, p.Settings))
	if err != nil {
		return nil, err
	}
	if err := r.addLock(); err != nil {
		return nil, err
	}
	if len(r.Diff()) == 0 {
		return r, nil
	}
	if err := manifest.WithinLimits(b.Tree, r.Files); err != nil {
		return nil, tooMuchToAdd(err)
	}
	if p.Target.Traits().LimitsSize && tree.Oversize(r.Files) && !tree.Oversize(b.Tree.Files) {
		return nil, finding.Problemf(finding.Pos{File: b.Tree.Name},
			"shrink the bundle, such as by dropping CRD descriptions, or use --edit-only",
			"with the labels, the bundle would exceed OLM's limit of 1 MiB after compression").
			ForLibrary(finding.Words{Fix: "shrink the bundle, such as by dropping CRD descriptions, or set Options.EditOnly"})
	}
	return r, nil
}

// tooMuchToAdd rewords the error for a result that olmlabel could not read again.
func tooMuchToAdd(err error) error {
	finding.Each(err, func(p *finding.Problem) {
		p.What = "nothing was written, because with the new values " + p.What
		p.Fix = "declare shorter values, or give the long ones to fewer objects"
	})
	return err
}

// addLock adds the lock file. One in an older format stays so until a run changes something.
func (r *Result) addLock() error {
	r.record.RecordRelease(r.b.Release.Spellings())
	if r.b.Lock.IsOlderRecordOf(r.record) {
		r.generate(lock.Path, r.b.Tree.Files[lock.Path].Data)
		if len(r.Diff()) == 0 {
			return nil
		}
	}
	data, err := r.record.Marshal()
	r.generate(lock.Path, data)
	return err
}

// rewrite starts from the author's files, and makes the plan's edits and stand-ins.
func (b *Bundle) rewrite(p *plan.Plan, record *lock.Lock) (*Result, error) {
	r := &Result{Plan: p, Files: maps.Clone(b.Tree.Files), b: b, record: record, losesComments: map[string]bool{}}
	delete(r.Files, lock.Path)
	for _, m := range b.Generated() {
		delete(r.Files, m.File)
	}
	var errs []error
	edits := map[*manifest.Manifest][]plan.Edit{}
	for _, o := range p.Everything() {
		for _, e := range o.Edits {
			edits[e.Manifest] = append(edits[e.Manifest], e)
		}
		if o.Delivery == plan.ByStandIn {
			errs = append(errs, r.ship(o))
		}
	}
	for _, m := range b.Original.All {
		errs = append(errs, r.edit(m, edits[m]))
	}
	r.listWhatGoes()
	return r, errors.Join(errs...)
}

// editsFor returns the edits that a manifest needs, and for each the start of its record.
func (r *Result) editsFor(m *manifest.Manifest, planned []plan.Edit) (edits []yamledit.Edit, records []lock.Edit) {
	for _, e := range planned {
		edit := yamledit.Edit{Path: e.Field.Path(e.Place, e.Deployment), Add: e.Add, ItemKey: e.Field.ItemKey}
		edit.Replace = slices.Sorted(maps.Keys(e.Replaces))
		record := lock.Edit{File: m.File, Kind: m.ID.Kind, Name: m.ID.Name, Path: strings.Join(edit.Path, ".")}
		if e.Place != field.Manifest {
			record.Deployment = r.b.CSV.Deployments[e.Deployment].Name
		}
		if e.Place == field.Deployment { // OLM cannot decode a CSV with an unquoted true or 1.10 here
			isReplaced := func(key string) bool { return slices.Contains(edit.Replace, key) }
			edit.Quote = slices.DeleteFunc(m.Doc.Unquoted(edit.Path), isReplaced)
		}
		if len(edit.Add)+len(edit.Quote) > 0 {
			edits = append(edits, edit)
			records = append(records, record)
		}
	}
	return edits, records
}

// edit labels one of the author's manifests. If the last run did just the same, the file stays as it is.
func (r *Result) edit(m *manifest.Manifest, planned []plan.Edit) error {
	edits, records := r.editsFor(m, planned)
	isCSV := m == r.b.Original.CSV
	movesOtherLists := isCSV && !slices.Equal(r.Plan.Moved, olm.MovedLists(r.b.Current.CSV))
	past, isSame := r.b.sameAsLastRun(m, records, edits)
	if isSame && !movesOtherLists {
		if r.record != nil {
			r.record.Edits = append(r.record.Edits, past...)
		}
		return nil
	}
	doc := m.Doc
	if isCSV {
		var err error
		doc, err = withListsMoved(doc, r.Plan.Moved)
		if err != nil {
			return err
		}
	}
	data, undos, err := doc.Apply(edits)
	for i, undo := range undos {
		records[i].Undo = lock.Undo(undo)
		r.record.Edits = append(r.record.Edits, records[i])
	}
	if err == nil {
		r.replace(m, data)
	}
	return err
}

// ship adds a stand-in. One that is right already stays as it is, with any comments.
func (r *Result) ship(o *plan.Object) error {
	file, err := standin.New(o.StandIn.Manifest, func(f *field.Field) map[string]string { return o.Fields[f].Added })
	if err != nil {
		return err
	}
	old := r.b.Current.Find(o.ID())
	if old != nil && old.File == o.File && old.Doc.NextLine+old.Doc.EmptyFirst() == 0 && file.Is(old.Doc) {
		r.Files[o.File] = r.b.Tree.Files[o.File]
	} else {
		var data []byte
		data, err = file.Marshal()
		r.generate(o.File, data)
	}
	record := lock.StandIn{File: o.File, Digest: file.Digest()}
	record.Print = lock.Print(file.Print(r.b.Release.Spellings()))
	r.record.StandIns = append(r.record.StandIns, record)
	return err
}

// generate sets a file that olmlabel owns. One that a Windows checkout has turned to CRLF stays so.
func (r *Result) generate(file string, data []byte) {
	f := &tree.File{Data: data, Mode: 0o644}
	if old := r.b.Tree.Files[file]; old != nil {
		f.Mode = old.Mode
		f.Data = withLineEndsOf(old.Data, data)
	}
	r.Files[file] = f
}
