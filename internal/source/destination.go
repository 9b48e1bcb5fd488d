package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

const ownTags = "use {{.Name}}, or {{.Package}} and {{.Version}}"

// Destination is where changed bundles go. Without a folder or an image, each is rewritten in place.
type Destination struct {
	Client          *image.Client
	OutputDir, Push string

	// taken maps each tag to the bundle that was pushed to it.
	taken sync.Map
}

// Delivered says where a bundle went. What does not apply is empty.
type Delivered struct {
	// Tag and Digest are the two names of the image.
	Tag, Digest string
	Dir         string
}

// InPlace reports whether the originals are rewritten.
func (d *Destination) InPlace() bool { return d.OutputDir == "" && d.Push == "" }

// Validate checks that a number of bundles can go there.
func (d *Destination) Validate(bundles int) error {
	if d.Push == "" {
		return nil
	}
	_, err := d.tag(label.AnyRelease)
	if bundles > 1 && !strings.Contains(d.Push, "{{") {
		err = errors.Join(err,
			finding.Errorf(finding.Pos{File: "--push"}, ownTags, "%d bundles would get the same tag", bundles))
	}
	return err
}

func (d *Destination) tag(release label.Release) (image.Location, error) {
	ref, err := release.Expand(finding.Pos{File: "--push"}, "it", d.Push)
	if err != nil {
		return "", err
	}
	return image.Location(ref), d.Client.CheckTarget(image.Location(ref))
}

// Deliver writes a result. below is its place in the output folder.
func (d *Destination) Deliver(
	ctx context.Context, src *Source, r *rewrite.Result, below string,
) (out Delivered, err error) {
	if d.InPlace() {
		return out, r.Write()
	}
	if d.Push != "" {
		out, err = d.push(ctx, src, r)
	}
	if d.OutputDir != "" && err == nil {
		out.Dir = filepath.Join(d.OutputDir, below)
		err = r.WriteCopy(d.OutputDir, below)
	}
	return out, err
}

func (d *Destination) push(ctx context.Context, src *Source, r *rewrite.Result) (out Delivered, err error) {
	tag, err := d.tag(src.Release)
	if err != nil {
		return out, err
	}
	if other, taken := d.taken.LoadOrStore(tag, src.Tree.Name); taken {
		return out, finding.Errorf(finding.Pos{File: src.Tree.Name}, ownTags,
			"not pushed: %s would get the same tag, %s", other, tag)
	}
	built, err := src.Build(r)
	if err != nil {
		return out, err
	}
	digest, err := d.Client.Push(ctx, tag, built)
	if err != nil {
		return out, err
	}
	return Delivered{Tag: string(tag), Digest: digest}, nil
}

// WriteFile replaces a file whole, or leaves it as it was. It keeps the file's mode. It writes into a pipe or a device,
// and refuses a folder and the files among inputs.
func WriteFile(name, text string, inputs []string) error {
	pos := finding.Pos{File: name}
	file := &tree.File{Data: []byte(text), Mode: 0o644}
	info, err := os.Stat(name)
	exists := err == nil
	_, base := filepath.Split(name)
	switch {
	case base == "" || base == "." || base == ".." || (exists && info.IsDir()):
		return finding.Errorf(pos, "add a file's name", "this names a folder")
	case exists && !info.Mode().IsRegular():
		if err := os.WriteFile(name, file.Data, file.Mode); err != nil {
			return finding.FileError(name, "name a file that you can write to", err)
		}
		return nil
	case slices.ContainsFunc(inputs, func(input string) bool { return tree.IsSameFile(input, name) }):
		return finding.Errorf(pos, "name another file", "this run reads that file, so it is not replaced")
	case exists:
		file.Mode = info.Mode().Perm()
	}
	return fsedit.In(filepath.Dir(name), func(disk fsedit.Disk) error {
		return fsedit.Apply(disk, []fsedit.Change{{Path: base, After: file}})
	})
}

// CreateFile writes a file that does not exist yet.
func CreateFile(name, text string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		return finding.Errorf(finding.Pos{File: name}, "edit it, or delete it and run this again", "the file exists already")
	}
	if err != nil {
		return finding.FileError(name, "name a file in a folder that you can write to", err)
	}
	_, err = f.WriteString(text)
	if err := errors.Join(err, f.Close()); err != nil {
		return finding.FileError(name, "make room on the disk", errors.Join(err, os.Remove(name)))
	}
	return nil
}
