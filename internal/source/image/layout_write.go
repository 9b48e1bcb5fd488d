package image

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// layoutLock keeps two programs from writing one index at once. It stays in the folder.
const layoutLock = ".olmlabel.lock"

// writeLayout adds an image to a layout, in place of one with the same tag. The library's writer trusts any file
// that has a blob's name, and replaces none in one step.
func writeLayout(dir, tag string, built Built) error {
	const fix = "check the folder's permissions and free space"
	entries, _ := os.ReadDir(dir) // it may not be there yet
	if len(entries) > 0 &&
		!isLayout(dir) &&
		!slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == layoutLock }) {
		return finding.Errorf(finding.Pos{File: dir}, "choose a new or empty folder",
			"the folder is neither empty nor an OCI layout")
	}
	files := tree.Files{"oci-layout": {Data: []byte(`{"imageLayoutVersion": "1.0.0"}`), Mode: 0o644}}
	if err := addBlobs(files, built); err != nil {
		return err
	}
	return fsedit.In(dir, func(disk fsedit.Disk) error {
		lock := flock.New(filepath.Join(dir, layoutLock), flock.SetPermissions(0o666))
		if err := lock.Lock(); err != nil {
			return finding.FileError(dir, fix, err)
		}
		defer func() { _ = lock.Unlock() }() // the system does that too, when the program ends
		index, err := indexWith(dir, cmp.Or(tag, "latest"), built)
		if err != nil {
			return finding.FileError(filepath.Join(dir, "index.json"), "restore it, or push to a new folder", err)
		}
		changes := slices.DeleteFunc(fsedit.Diff(nil, files), func(c fsedit.Change) bool {
			have, _ := os.ReadFile(filepath.Join(dir, c.Path)) // what cannot be read is written
			return bytes.Equal(have, c.After.Data)
		})
		return fsedit.Apply(disk,
			append(changes, fsedit.Change{Path: "index.json", After: &tree.File{Data: index, Mode: 0o644}}))
	})
}

// addBlobs adds the files of an image, or of an index and its images.
func addBlobs(files tree.Files, built Built) error {
	add := func(data []byte, err error) error {
		digest, _, _ := v1.SHA256(bytes.NewReader(data)) // reading memory never fails
		files[blobPath(digest)] = &tree.File{Data: data, Mode: 0o644}
		return err
	}
	errs := []error{add(built.RawManifest())}
	switch built := built.(type) {
	case v1.ImageIndex:
		images, err := partial.FindImages(built, func(v1.Descriptor) bool { return true })
		for _, img := range images {
			errs = append(errs, addBlobs(files, img))
		}
		errs = append(errs, err)
	case v1.Image:
		layers, err := built.Layers()
		for _, layer := range layers {
			errs = append(errs, add(compressed(layer)))
		}
		errs = append(errs, err, add(built.RawConfigFile()))
	}
	return errors.Join(errs...)
}

func compressed(layer v1.Layer) ([]byte, error) {
	r, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // only read
	return io.ReadAll(r)
}

// indexWith returns the layout's index, with a tag for the image.
func indexWith(dir, tag string, built Built) ([]byte, error) {
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	data, err := os.ReadFile(filepath.Join(dir, "index.json"))
	if len(data) > 0 {
		err = json.Unmarshal(data, &index)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d, err := partial.Descriptor(built)
	if err != nil {
		return nil, err
	}
	d.Annotations = map[string]string{tagAnnotation: tag}
	index.Manifests = append(slices.DeleteFunc(index.Manifests, func(old v1.Descriptor) bool {
		return old.Annotations[tagAnnotation] == tag
	}), *d)
	return json.MarshalIndent(index, "", "   ")
}
