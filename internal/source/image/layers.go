package image

import (
	"archive/tar"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

const (
	whiteout = ".wh."
	opaque   = ".wh..wh..opq"
	rebuild  = "build the image from plain files, with FROM scratch and COPY"
)

// entry is a file, folder or link of an image. Nothing is ever unpacked to disk.
type entry struct {
	header tar.Header
	data   []byte
}

// entries holds them by clean path.
type entries map[string]entry

// maxLayers is far above the few that a bundle has, and the 127 that Docker allows.
const maxLayers = 1024

// stack is the layers so far. Its index lets a folder be dropped without a look at all other files.
type stack struct {
	entries
	children map[string]map[string]bool
}

func (s stack) add(name string, e entry) {
	s.entries[name] = e
	for ; name != "." && !s.children[path.Dir(name)][name]; name = path.Dir(name) {
		if s.children[path.Dir(name)] == nil {
			s.children[path.Dir(name)] = map[string]bool{}
		}
		s.children[path.Dir(name)][name] = true
	}
}

func (s stack) dropBelow(dir string) {
	dir = path.Clean(dir)
	for child := range s.children[dir] {
		delete(s.entries, child)
		s.dropBelow(child)
	}
	delete(s.children, dir)
}

// flatten applies the layers in turn. The library's Extract has no limits, and lets ".." through.
func flatten(l Location, layers []v1.Descriptor, open func(v1.Descriptor) (v1.Layer, error)) (entries, error) {
	if len(layers) > maxLayers {
		return nil, finding.Errorf(l.pos(), rebuild, "the image has %d layers, and the limit is %d", len(layers), maxLayers)
	}
	all := stack{entries{}, map[string]map[string]bool{}}
	var budget tree.Budget
	for _, d := range layers {
		if d.Size > tree.MaxTotalSize {
			return nil, finding.Errorf(l.pos(), rebuild, "a layer is over the limit of %d MiB", tree.MaxTotalSize>>20)
		}
		layer, err := open(d)
		if err != nil {
			return nil, err
		}
		r, err := layer.Uncompressed()
		if err != nil {
			return nil, err
		}
		err = all.apply(l, r, &budget)
		_ = r.Close() // only read
		if err != nil {
			return nil, err
		}
	}
	return all.entries, nil
}

func (all stack) apply(l Location, layer io.Reader, budget *tree.Budget) error {
	added := entries{}
	// The rest is for the headers of a layer that is within the limits.
	limited := &io.LimitedReader{R: layer, N: tree.MaxTotalSize + 32<<20}
	for archive := tar.NewReader(limited); ; {
		h, err := archive.Next()
		if err == io.EOF { //nolint:errorlint // one that is wrapped means a broken connection
			break
		} else if err != nil {
			return err
		}
		if slices.Contains(strings.Split(strings.ReplaceAll(h.Name, `\`, "/"), "/"), "..") {
			return finding.Errorf(l.pos(), rebuild, "the entry %q points outside the image", h.Name)
		}
		name := clean(h.Name)
		if err := budget.Spend(tree.Join(string(l), name), h.Size); err != nil {
			return err
		}
		e := entry{header: *h, data: make([]byte, h.Size)}
		if _, err := io.ReadFull(archive, e.data); err != nil {
			return err
		}
		dir, base := path.Split(name)
		if name == "" || base == whiteout || h.Typeflag == tar.TypeXGlobalHeader {
			continue // it names no file
		}
		switch {
		case base == opaque:
			all.dropBelow(dir)
		case strings.HasPrefix(base, whiteout):
			delete(all.entries, dir+base[len(whiteout):])
			all.dropBelow(dir + base[len(whiteout):])
		case h.Typeflag == tar.TypeLink:
			// A hard link is a copy of its target as that is now.
			target, ok := added[clean(h.Linkname)]
			if !ok {
				target, ok = all.entries[clean(h.Linkname)]
			}
			if !ok || target.header.Typeflag == tar.TypeDir {
				return finding.Errorf(l.pos(), rebuild,
					"the entry %q is a link to %q, which is no file of the image", h.Name, h.Linkname)
			}
			if err := budget.Spend(tree.Join(string(l), name), int64(len(target.data))); err != nil {
				return err
			}
			added[name] = target
		default:
			added[name] = e
		}
	}
	for name, e := range added {
		if e.header.Typeflag != tar.TypeDir {
			all.dropBelow(name)
		}
	}
	for name, e := range added {
		all.add(name, e)
	}
	// The digest is checked only at the very end of the blob.
	if _, err := io.Copy(io.Discard, limited); err != nil || limited.N > 0 {
		return err
	}
	return finding.Errorf(l.pos(), rebuild, "a layer is over the limit of %d MiB", tree.MaxTotalSize>>20)
}

func clean(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

// maxHops is how many links are followed from one name.
const maxHops = 16

// files follows links within the image. One that leads nowhere is an error only where OLM would read it.
func (all entries) files(l Location) (tree.Files, error) {
	files := tree.Files{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		e := all[name]
		at := name
		for hop := 0; e.header.Typeflag == tar.TypeSymlink && hop < maxHops; hop++ {
			if target := e.header.Linkname; path.IsAbs(target) {
				at = clean(target)
			} else {
				at = path.Join(path.Dir(at), target)
			}
			e = all[at]
		}
		switch {
		case e.header.Typeflag == tar.TypeReg:
			files[name] = &tree.File{Data: e.data, Mode: fs.FileMode(e.header.Mode).Perm()}
		case all[name].header.Typeflag != tar.TypeDir && readByOLM(name):
			return nil, finding.Errorf(finding.Pos{File: tree.Join(string(l), name)}, rebuild,
				"this is neither a file nor a link to a file of the image")
		}
	}
	return files, nil
}
