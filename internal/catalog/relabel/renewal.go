package relabel

import (
	"encoding/base64"
	"maps"
	"strconv"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// renewal is what changes in an entry when its bundle is relabelled. Only those values are written, so the entry
// keeps its comments, its order and the properties that its maintainer added.
type renewal struct {
	oldImage, image string
	objects         []property.BundleObject
	// was and now hold the CSV's metadata.
	was, now map[*field.Field]map[string]string
}

func (r *renewal) takeContent(was *manifest.Manifest, result *rewrite.Result) error {
	fresh, err := render(result, r.image)
	if err != nil {
		return err
	}
	properties, err := property.Parse(fresh.Properties)
	if err != nil {
		return err
	}
	now, err := yamledit.Parse(was.File, result.Files[result.Plan.Current.CSV.File].Data)
	if err != nil {
		return err
	}
	r.objects = properties.BundleObjects
	r.was = metadataOf(was.Doc)
	r.now = metadataOf(now)
	return nil
}

func metadataOf(csv *yamledit.Doc) map[*field.Field]map[string]string {
	out := map[*field.Field]map[string]string{}
	for _, f := range field.Metadata {
		out[f] = f.Read(csv.Root, field.Manifest, 0)
	}
	return out
}

// apply changes the whole entry at a path.
func (r *renewal) apply(doc *yamledit.Doc, at []string) (*yamledit.Doc, error) {
	doc, err := doc.Set(r.images(doc, at))
	if err != nil {
		return nil, err
	}
	doc, err = r.setObjects(doc, at)
	if err != nil {
		return nil, err
	}
	for _, metadata := range (catalog.Document{Doc: doc}).PropertiesAt(at, property.TypeCSVMetadata) {
		for _, f := range field.Metadata {
			doc, err = changeMap(doc, catalog.Below(metadata, "value", f.Name), r.was[f], r.now[f])
			if err != nil {
				return nil, err
			}
		}
	}
	return doc, nil
}

// images returns the places that name the bundle's image.
func (r *renewal) images(doc *yamledit.Doc, at []string) []yamledit.Value {
	values := []yamledit.Value{{Path: catalog.Below(at, "image"), Text: r.image}}
	for i, related := range yamledit.Items(yamledit.Get(doc.Root, catalog.Below(at, "relatedImages")...)) {
		if yamledit.Text(yamledit.Get(related, "image")) == r.oldImage {
			path := catalog.Below(at, "relatedImages", strconv.Itoa(i), "image")
			values = append(values, yamledit.Value{Path: path, Text: r.image})
		}
	}
	return values
}

func (r *renewal) setObjects(doc *yamledit.Doc, at []string) (_ *yamledit.Doc, err error) {
	slots := (catalog.Document{Doc: doc}).PropertiesAt(at, property.TypeBundleObject)
	if len(slots) == 0 {
		return doc, nil
	}
	if more := len(r.objects) - len(slots); more > 0 {
		doc, err = doc.Repeat(slots[len(slots)-1], 1+more)
	}
	for n := len(slots); n > len(r.objects) && err == nil; n-- {
		doc, err = doc.Repeat(slots[n-1], 0)
	}
	if err != nil {
		return nil, err
	}
	var values []yamledit.Value
	for i, slot := range (catalog.Document{Doc: doc}).PropertiesAt(at, property.TypeBundleObject) {
		data := base64.StdEncoding.EncodeToString(r.objects[i].Data)
		values = append(values, yamledit.Value{Path: catalog.Below(slot, "value", "data"), Text: data})
	}
	return doc.Set(values)
}

// changeMap makes the change from was to now in the map at a path. The maintainer's own values stay.
func changeMap(doc *yamledit.Doc, path []string, was, now map[string]string) (*yamledit.Doc, error) {
	doc, err := doc.Revert(path, yamledit.Undo{Added: notIn(now, was), Created: 1})
	if err != nil {
		return nil, err
	}
	add := notIn(was, now)
	maps.DeleteFunc(add, func(k, _ string) bool { return yamledit.Get(doc.Root, catalog.Below(path, k)...) != nil })
	if len(add) == 0 {
		return doc, nil
	}
	data, _, err := doc.Apply([]yamledit.Edit{{Path: path, Add: add}})
	if err != nil {
		return nil, err
	}
	return yamledit.Parse(doc.Pos(nil).File, data)
}

// notIn returns the pairs of values that others lacks.
func notIn(others, values map[string]string) map[string]string {
	out := maps.Clone(values)
	maps.DeleteFunc(out, func(k, v string) bool {
		other, has := others[k]
		return has && other == v
	})
	return out
}
