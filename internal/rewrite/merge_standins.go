package rewrite

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/rewrite/conflict"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// versionsOf returns those sides of a stand-in with conflicts that can be parsed.
func (m *merge) versionsOf(file string) (docs []*yamledit.Doc) {
	for _, side := range conflict.Sides {
		doc, err := yamledit.Parse(file, m.conflicts[file].Take(side))
		if err == nil && yamledit.Text(yamledit.Get(doc.Root, "metadata", "name")) != "" {
			docs = append(docs, doc)
		}
	}
	return docs
}

// anyVersionOf returns a side that can be parsed, or nil. The run makes the stand-in again.
func (m *merge) anyVersionOf(file string) []byte {
	if docs := m.versionsOf(file); len(docs) > 0 {
		return docs[0].Bytes()
	}
	return nil
}

// mergedStandIns returns the files of the stand-ins that hold nothing but what the runs of both sides wrote. A merge
// mixes their lines, so no print fits. What all versions of the file have must follow from the merged CSV instead.
func (b *Bundle) mergedStandIns() map[string]bool {
	expected := sets.New[standin.Leaf]()
	for _, side := range b.merge.sides {
		settings := side.Settings()
		settings.Lenient = true
		for _, f := range b.freshStandIns(settings).Files {
			if doc, err := yamledit.Parse("", f.Data); err == nil {
				expected = expected.Union(standin.Leaves(doc))
			}
		}
	}
	out := map[string]bool{}
	for _, m := range b.Generated() {
		shared := standin.Leaves(m.Doc)
		if b.merge.conflicts[m.File] != nil {
			for _, doc := range b.merge.versionsOf(m.File) {
				shared = shared.Intersection(standin.Leaves(doc))
			}
		}
		out[m.File] = expected.IsSuperset(shared) && !standin.HasAdditions(m)
	}
	return out
}

// commentsIn returns those that someone has put into a stand-in, on either side of its conflicts.
func (b *Bundle) commentsIn(file string) []string {
	comments := standin.AddedComments(b.Tree.Files[file].Data)
	if b.merge != nil && b.merge.conflicts[file] != nil {
		comments = append(comments, standin.AddedComments(b.merge.conflicts[file].Take(conflict.Theirs))...)
	}
	return comments
}
