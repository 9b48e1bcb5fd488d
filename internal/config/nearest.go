package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Nearest finds each bundle's own config file. It reads a file once, however many bundles share it.
type Nearest struct {
	disk tree.Disk
	// files maps a name to a func() (*File, error).
	files sync.Map
}

// NearestTo returns the config file in a folder or above it, short of the working directory, or "".
func NearestTo(disk tree.Disk, dir string) string {
	if !filepath.IsLocal(dir) {
		dir, _ = filepath.Rel(tree.RealPath("."), tree.RealPath(dir)) // one on another drive is not local either
	}
	for dir = filepath.Clean(dir); filepath.IsLocal(dir) && dir != "."; dir = filepath.Dir(dir) {
		if name := filepath.Join(dir, DefaultName); disk.Exists(name) {
			return name
		}
	}
	return ""
}

// UsedFor returns the config file that commands read for the bundle in a folder, unless --config names another.
func UsedFor(dir string) string {
	in := Inputs{Nearest: &Nearest{}}
	in.File, _ = Read(tree.Disk{}, "") // a file that cannot be read is not used
	in, _ = in.For(dir)
	if in.File == nil {
		return ""
	}
	return in.File.Pos.File
}

// Files returns the names of the config files that the inputs come from.
func (in Inputs) Files() []string {
	if in.File == nil {
		return nil
	}
	return in.File.sources()
}

// On returns the inputs with each bundle's own config file taken from a disk.
func (in Inputs) On(disk tree.Disk) Inputs {
	if in.Nearest != nil {
		in.Nearest = &Nearest{disk: disk}
	}
	return in
}

// Reread returns the inputs with all config files as a disk has them. A file that cannot be read there is left out.
func (in Inputs) Reread(disk tree.Disk) Inputs {
	name := ""
	if in.FileIsNamed {
		name = in.File.Pos.File
	}
	in.File, _ = Read(disk, name)
	return in.On(disk)
}

func (n *Nearest) read(name string) (*File, error) {
	once, _ := n.files.LoadOrStore(name, sync.OnceValues(func() (*File, error) { return Read(n.disk, name) }))
	return once.(func() (*File, error))()
}

// For returns the inputs with the config file that is nearest to a bundle's folder. dir is empty for an image.
func (in Inputs) For(dir string) (Inputs, error) {
	nearest := in.Nearest
	in.Nearest = nil
	if nearest == nil || dir == "" {
		return in, nil
	}
	name := NearestTo(nearest.disk, dir)
	if name == "" {
		return in, nil
	}
	file, err := nearest.read(name)
	if err != nil {
		return in, err
	}
	if in.File == nil || file.extends(in.File) {
		in.File = file
		return in, nil
	}
	if !nearest.disk.IsSameFile(name, in.File.Pos.File) && !in.File.extends(file) {
		in.shadowed = []finding.Problem{shadowed(name)}
	}
	return in, nil
}

func shadowed(name string) finding.Problem {
	way := strings.Repeat("../", strings.Count(filepath.ToSlash(name), "/")) + DefaultName
	fix := fmt.Sprintf("to use both, add the line %q; to use this one alone, pass --config %s", "extends: "+way, name)
	return IgnoredConfig.At(finding.Pos{File: name}, fix,
		"this file is not used, because the working directory has its own %s", DefaultName).AsNote()
}
