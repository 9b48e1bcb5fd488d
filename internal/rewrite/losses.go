package rewrite

import (
	"bytes"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// Whatever a run takes away, it says.

// listWhatGoes sets Retired and Dropped, and warns of the comments in stand-ins that go.
func (r *Result) listWhatGoes() {
	edited := map[field.Value]bool{}
	shipped := map[field.Value]bool{}
	for _, o := range r.Plan.Everything() {
		for _, e := range o.Edits {
			addAll(edited, e.Field, e.Add)
		}
		if o.Delivery == plan.ByStandIn {
			for f, out := range o.Fields {
				addAll(shipped, f, out.Added)
			}
		}
	}
	retired := map[field.Value]bool{}
	dropped := map[field.Value]bool{}
	for _, edits := range r.b.past {
		for _, e := range edits {
			for _, v := range e.kept {
				retired[v] = !edited[v]
			}
		}
	}
	for _, m := range r.b.Generated() {
		if r.Files[m.File] == r.b.Tree.Files[m.File] {
			continue
		}
		for _, f := range field.All {
			addAll(dropped, f, f.Read(m.Doc.Root, field.Manifest, 0))
		}
		r.warnOfComments(m.File, r.b.commentsIn(m.File))
	}
	maps.DeleteFunc(retired, func(_ field.Value, goes bool) bool { return !goes })
	maps.DeleteFunc(dropped, func(v field.Value, _ bool) bool {
		return shipped[v] || retired[v] || edited[v] || v.Field.Reserved(v.Key)
	})
	// A label is named with its value, but anything else by its key, and that has not gone if it has a new value.
	maps.Copy(shipped, edited)
	stays := map[string]bool{}
	for v := range shipped {
		stays[v.String()] = v.Field != field.Labels
	}
	for _, gone := range []map[field.Value]bool{retired, dropped} {
		maps.DeleteFunc(gone, func(v field.Value, _ bool) bool { return stays[v.String()] })
	}
	r.Retired = slices.SortedFunc(maps.Keys(retired), field.Compare)
	r.Dropped = slices.SortedFunc(maps.Keys(dropped), field.Compare)
	r.Withdrawn = withoutKeysOf(shipped, slices.Concat(r.Retired, r.Dropped))
}

func withoutKeysOf(added map[field.Value]bool, values []field.Value) []field.Value {
	keys := map[field.Value]bool{}
	for v := range added {
		keys[field.Value{Field: v.Field, Key: v.Key}] = true
	}
	return slices.DeleteFunc(values, func(v field.Value) bool { return keys[field.Value{Field: v.Field, Key: v.Key}] })
}

func addAll(set map[field.Value]bool, f *field.Field, values map[string]string) {
	for k, v := range values {
		set[field.Value{Field: f, Key: k, Value: v}] = true
	}
}

// replace sets the content of one of the author's files.
func (r *Result) replace(original *manifest.Manifest, data []byte) {
	file := original.File
	r.Files[file] = &tree.File{Data: data, Mode: r.Files[file].Mode}
	for _, m := range r.b.Current.Files(original.ID) {
		if m.File == file && len(r.b.past[file]) > 0 {
			r.warnOfComments(file, slices.Compact(slices.Sorted(slices.Values(m.Doc.Comments()))))
		}
	}
}

// warnOfComments tells of those of a file's comments that the result has fewer times.
func (r *Result) warnOfComments(file string, comments []string) {
	for _, comment := range comments {
		if bytes.Count(tree.Data(r.Files[file]), []byte(comment)) < bytes.Count(r.b.stored.Files[file].Data,
			[]byte(comment)) {
			r.losesComments[file] = true
			r.Plan.Warnings.Addf(CommentRemoved, finding.Pos{File: r.b.Tree.Path(file)},
				"to keep it, put it on a line of your own",
				"this comment is removed together with what olmlabel had written: %s", comment)
		}
	}
}

// warnOfUnrecovered tells of the values that the last run had from operator-sdk's input, if this one is not given that.
func (b *Bundle) warnOfUnrecovered(p *plan.Plan) {
	if p.Settings.Manifests != nil || len(p.Settings.Recovered) > 0 {
		return
	}
	values := map[field.Value]bool{}
	for _, r := range b.Lock.Settings().Recovered {
		for f, recovered := range r.Values() {
			addAll(values, f, recovered)
		}
	}
	if len(values) > 0 {
		p.Warnings.Addf(sdk.NotRecovered, finding.Pos{File: b.Tree.Path(lock.Path)},
			"to keep them, run again with --from-manifests",
			"the last run recovered values that this one leaves out: %s", field.Spell(slices.Collect(maps.Keys(values))))
	}
}
