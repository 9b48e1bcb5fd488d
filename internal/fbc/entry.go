package fbc

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Entry is an olm.bundle document, or an image that a template names. Different entries may be updated at the same time.
type Entry struct {
	Name, Package, Version, Image string
	// Pos is where the image is named.
	Pos diag.Pos

	// text is nil in a template, which takes newImage when all its entries are done.
	text        *[]byte
	linesBefore int
	newImage    string
	// hasCopies is set if the document holds some of the bundle's content.
	hasCopies bool
	// pulled is the bundle, if that was needed to identify the entry.
	pulled *source.Source
}

func (e *Entry) load(ctx context.Context, client *image.Client) (*source.Source, error) {
	if src := e.pulled; src != nil {
		e.pulled = nil
		return src, nil
	}
	if e.Image == "" {
		return nil, diag.Errorf(e.Pos, `build one with "olmlabel expand --push", and name it here`,
			"%s has no image, and from inlined objects OLM installs the RBAC without labels", cmp.Or(e.Name, "this entry"))
	}
	src, err := source.Ref{Name: image.Docker + e.Image, IsImage: true}.Load(ctx, client)
	if err == nil && e.Name != "" && src.CSV.Name != e.Name {
		return nil, diag.Errorf(e.Pos, "correct the entry's image", "the image of %s holds another bundle, %s", e.Name, src.CSV.Name)
	}
	return src, err
}

// update points the entry at a new image, and renews what it has copied from the bundle, whose CSV was the given one.
// Only those values change, so the entry keeps its comments, its order and the properties that its maintainer added.
func (e *Entry) update(imageRef string, was *manifest.Manifest, r *rewrite.Result) error {
	if e.newImage = imageRef; e.text == nil {
		return nil
	}
	doc, err := yamledit.Parse(e.Pos.File, *e.text)
	if err != nil {
		return shift(err, e.linesBefore)
	}
	values := []yamledit.Value{{Path: []string{"image"}, Text: imageRef}}
	for i, related := range yamledit.Items(yamledit.Get(doc.Root, "relatedImages")) {
		if yamledit.Text(yamledit.Get(related, "image")) == e.Image {
			values = append(values, yamledit.Value{Path: []string{"relatedImages", strconv.Itoa(i), "image"}, Text: imageRef})
		}
	}
	if doc, err = doc.Set(values); err != nil {
		return shift(err, e.linesBefore)
	}
	if e.hasCopies {
		fresh, err := render(r, imageRef)
		if err != nil {
			return err
		}
		if doc, err = setObjects(doc, fresh.Properties); err == nil {
			doc, err = setCSVMetadata(doc, was, r.Files[r.Plan.Current.CSV.File].Data)
		}
		if err != nil {
			return shift(err, e.linesBefore)
		}
	}
	*e.text = doc.Bytes()
	return nil
}

// propertiesOf returns the path of each property of a type.
func propertiesOf(doc *yamledit.Doc, typ string) (paths [][]string) {
	for i, p := range yamledit.Items(yamledit.Get(doc.Root, "properties")) {
		if yamledit.Text(yamledit.Get(p, "type")) == typ {
			paths = append(paths, []string{"properties", strconv.Itoa(i)})
		}
	}
	return paths
}

func setObjects(doc *yamledit.Doc, fresh []property.Property) (*yamledit.Doc, error) {
	slots := propertiesOf(doc, property.TypeBundleObject)
	if len(slots) == 0 {
		return doc, nil
	}
	parsed, err := property.Parse(fresh)
	objects := parsed.BundleObjects
	if more := len(objects) - len(slots); more > 0 && err == nil {
		doc, err = doc.Repeat(slots[len(slots)-1], 1+more)
	}
	for n := len(slots); n > len(objects) && err == nil; n-- {
		doc, err = doc.Repeat(slots[n-1], 0)
	}
	if err != nil {
		return nil, err
	}
	var values []yamledit.Value
	for i, slot := range propertiesOf(doc, property.TypeBundleObject) {
		values = append(values, yamledit.Value{Path: append(slot, "value", "data"), Text: base64.StdEncoding.EncodeToString(objects[i].Data)})
	}
	return doc.Set(values)
}

// setCSVMetadata makes the changes to the CSV's metadata in olm.csv.metadata too. The maintainer's own values stay.
func setCSVMetadata(doc *yamledit.Doc, before *manifest.Manifest, expanded []byte) (*yamledit.Doc, error) {
	after, err := yamledit.Parse(before.File, expanded)
	for _, f := range field.Metadata {
		if err == nil {
			doc, err = setCSVField(doc, f, f.Read(before.Doc.Root, field.Manifest, 0), f.Read(after.Root, field.Manifest, 0))
		}
	}
	return doc, err
}

func setCSVField(doc *yamledit.Doc, f *field.Field, was, now map[string]string) (*yamledit.Doc, error) {
	stale := maps.Clone(was)
	maps.DeleteFunc(stale, func(k, v string) bool { value, ok := now[k]; return ok && value == v })
	for _, at := range propertiesOf(doc, property.TypeCSVMetadata) {
		path := slices.Concat(at, []string{"value", f.Name})
		var err error
		if doc, err = doc.Revert(path, yamledit.Undo{Added: stale, Created: 1}); err != nil {
			return nil, err
		}
		add := maps.Clone(now)
		maps.DeleteFunc(add, func(k, v string) bool {
			old, had := was[k]
			return had && old == v || yamledit.Get(doc.Root, append(path, k)...) != nil
		})
		if len(add) == 0 {
			continue
		}
		data, _, err := doc.Apply([]yamledit.Edit{{Path: path, Add: add}})
		if err == nil {
			doc, err = yamledit.Parse(doc.Pos(nil).File, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return doc, nil
}
