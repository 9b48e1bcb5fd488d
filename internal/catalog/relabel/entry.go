package relabel

import (
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Entry is an olm.bundle entry, or an image that a template names. Different entries may be updated at the same time.
type Entry struct {
	*catalog.Image

	// doc is the entry's own document. It is nil in a template, which takes the renewal when all its entries are done.
	doc     *document
	renewal *renewal
	// hasCopies is set if the entry holds some of the bundle's content.
	hasCopies bool
}

func hasCopies(d catalog.Document, at []string) bool {
	return len(d.PropertiesAt(at, property.TypeBundleObject))+len(d.PropertiesAt(at, property.TypeCSVMetadata)) > 0
}

// update points the entry at a new image, and renews what it has copied from the bundle, whose CSV was the given one.
func (e *Entry) update(imageRef string, was *manifest.Manifest, r *rewrite.Result) error {
	renewal := &renewal{oldImage: e.Ref, image: imageRef}
	if e.hasCopies {
		if err := renewal.takeContent(was, r); err != nil {
			return err
		}
	}
	if e.doc == nil {
		e.renewal = renewal
		return nil
	}
	return e.doc.edit(func(doc *yamledit.Doc) (*yamledit.Doc, error) { return renewal.apply(doc, nil) })
}
