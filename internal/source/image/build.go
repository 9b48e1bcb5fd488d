package image

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Built is an image, or an index of them, that is ready to be written.
type Built interface {
	remote.Taggable
	mutate.Appendable
}

// FromFolder returns the image that the bundle.Dockerfile of operator-sdk would make of a folder.
func FromFolder(t *tree.Tree, labels map[string]string) (_ *Bundle, err error) {
	if labels == nil {
		return nil, finding.Errorf(finding.Pos{File: t.Path(tree.Metadata)}, manifest.SetPackage,
			"no annotation names the package, which a bundle image needs")
	}
	if dir := manifest.ScorecardIn(labels); dir != "" {
		t, err = t.WithFolder(dir)
		if err != nil {
			return nil, err
		}
	}
	v := variant{
		entries:  entries{},
		config:   &v1.ConfigFile{OS: "linux", Architecture: "amd64", Config: v1.Config{Labels: labels}},
		manifest: &v1.Manifest{MediaType: types.OCIManifestSchema1},
	}
	for name, f := range t.Files {
		v.entries.put(name, f.Data)
	}
	return &Bundle{Files: t.Files, variants: []variant{v}}, nil
}

// put sets a file. A new one can be read by all, as OLM's unpack Job does not run as root.
func (all entries) put(name string, data []byte) {
	e := all[name]
	if e.header.Typeflag != tar.TypeReg {
		e.header = tar.Header{Typeflag: tar.TypeReg, Mode: 0o644}
	}
	all[name] = entry{e.header, data}
}

// Build returns the image with some files changed; nil deletes one. It has one layer and no new
// timestamp, so its digest depends only on its content, and not on how it came to have that.
func (b *Bundle) Build(changes map[string][]byte) (Built, error) {
	var index v1.ImageIndex = empty.Index
	for _, v := range b.variants {
		v.entries = maps.Clone(v.entries)
		for name, data := range changes {
			if v.entries.put(name, data); data == nil {
				delete(v.entries, name)
			}
		}
		img, err := v.build()
		if err != nil || b.index == nil {
			return img, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: v.platform}})
	}
	index = mutate.IndexMediaType(index, cmp.Or(b.index.MediaType, types.OCIImageIndex))
	return mutate.Annotations(index, b.index.Annotations).(v1.ImageIndex), nil
}

func (v variant) build() (v1.Image, error) {
	manifestType := types.OCIManifestSchema1
	configType := types.OCIConfigJSON
	layerType := types.OCILayer
	if v.manifest.MediaType == types.DockerManifestSchema2 {
		manifestType = types.DockerManifestSchema2
		configType = types.DockerConfigJSON
		layerType = types.DockerLayer
	}
	archive, err := v.entries.archive()
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(layerType), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	config := v.config.DeepCopy()
	config.RootFS = v1.RootFS{Type: "layers"}
	config.History = nil
	img, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, manifestType), configType), config)
	if err == nil {
		img, err = mutate.Append(img, mutate.Addendum{Layer: layer, History: v1.History{CreatedBy: "olmlabel"}})
	}
	if err != nil || len(v.manifest.Annotations) == 0 {
		return img, err
	}
	return mutate.Annotations(img, v.manifest.Annotations).(v1.Image), nil
}

func (all entries) archive() ([]byte, error) {
	for _, name := range slices.Collect(maps.Keys(all)) {
		for dir := path.Dir(name); dir != "." && all[dir].header.Typeflag == 0; dir = path.Dir(dir) {
			all[dir] = entry{header: tar.Header{Typeflag: tar.TypeDir, Mode: 0o755}}
		}
	}
	var out bytes.Buffer
	var errs []error
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		e := all[name]
		h := e.header
		h.Name = name
		h.Size = int64(len(e.data))
		h.Format = tar.FormatUnknown
		h.ModTime = time.Unix(0, 0)
		h.AccessTime = time.Time{}
		h.ChangeTime = time.Time{}
		h.PAXRecords = maps.Clone(h.PAXRecords)
		maps.DeleteFunc(h.PAXRecords, func(k, _ string) bool { return !strings.HasPrefix(k, "SCHILY.xattr.") })
		if h.Typeflag == tar.TypeDir {
			h.Name += "/"
		}
		errs = append(errs, w.WriteHeader(&h))
		_, err := w.Write(e.data)
		errs = append(errs, err)
	}
	err := errors.Join(append(errs, w.Close())...)
	return out.Bytes(), err
}
