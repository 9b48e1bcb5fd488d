package config

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// DefaultName is the file that commands look for.
const DefaultName = "olmlabel.yaml"

const formatVersion = 1

// Read reads the file with a name. Without a name it reads DefaultName, and returns nil if there is none.
func Read(disk tree.Disk, name string) (*File, error) {
	if name == "" && !disk.Exists(DefaultName) {
		return nil, nil
	}
	name = cmp.Or(name, DefaultName)
	data, err := disk.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return parse(disk, []string{name}, data)
}

// Parse reads a config file and those that it extends, and checks what can be checked without a bundle.
func Parse(name string, data []byte) (*File, error) { return parse(tree.Disk{}, []string{name}, data) }

// parse reads the last of a chain of files, each of which extends the next.
func parse(disk tree.Disk, chain []string, data []byte) (*File, error) {
	f := File{disk: disk}
	if err := strict.Read(chain[len(chain)-1], data, formatVersion, &f); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil || f.Extends == nil {
		return &f, err
	}
	base, err := readBase(disk, chain, *f.Extends)
	if err != nil {
		return nil, err
	}
	return f.over(base), nil
}

func readBase(disk tree.Disk, chain []string, extends strict.Text) (*File, error) {
	name := beside(extends.Pos.File, extends.Value)
	isCycle := slices.ContainsFunc(chain, func(earlier string) bool { return disk.IsSameFile(earlier, name) })
	chain = append(chain, name)
	if isCycle {
		return nil, finding.Errorf(extends.Pos, "remove extends from the file that is the base",
			"the files extend each other in a circle: %s", strings.Join(chain, ", "))
	}
	data, err := disk.ReadFile(name)
	if problem, failed := errors.AsType[*finding.Problem](err); failed {
		return nil, finding.Errorf(extends.Pos, "give its path from this file's folder",
			"cannot read %s, which this file extends: %s", name, problem.What)
	}
	return parse(disk, chain, data)
}

// beside resolves a path that is written in a file. It keeps a ".." that leads out of a linked folder, since cutting
// that off the path's text would name another file.
func beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := filepath.Split(file)
	whole := dir + path
	clean := filepath.Clean(whole)
	if disk := (tree.Disk{}); disk.IsSameFile(clean, whole) || (!disk.Exists(clean) && !disk.Exists(whole)) {
		return clean
	}
	return whole
}

// over returns the file with its base filled in. Sections of one name are merged.
func (f File) over(base *File) *File {
	f.bases = slices.Concat(base.bases, []string{base.Pos.File})
	f.Section = base.Under(f.Section)
	f.Check = base.Check.under(f.Check)
	f.Packages = mergedBy(Section.Under, base.Packages, f.Packages)
	f.Namespaces = mergedBy(Tenant.under, base.Namespaces, f.Namespaces)
	f.Profiles = mergedBy(Profile.under, base.Profiles, f.Profiles)
	return &f
}

func mergedBy[S any](under func(lower, higher S) S, lower, higher map[string]S) map[string]S {
	out := merged(lower, higher)
	for name, section := range higher {
		out[name] = under(lower[name], section)
	}
	return out
}

// extends reports whether another file is among its bases.
func (f *File) extends(other *File) bool {
	return slices.ContainsFunc(f.bases, func(base string) bool { return f.disk.IsSameFile(base, other.Pos.File) })
}

// sources returns the names of the file, of its bases, and of the manifests that its sections name.
func (f *File) sources() []string {
	names := append(slices.Clone(f.bases), f.Pos.File)
	sections := slices.AppendSeq([]Section{f.Section}, maps.Values(f.Packages))
	for _, profile := range f.Profiles {
		sections = append(sections, profile.Section)
	}
	for _, s := range sections {
		if s.FromManifests.Value != "" {
			names = append(names, beside(s.FromManifests.Pos.File, s.FromManifests.Value))
		}
	}
	return names
}

var configLike = regexp.MustCompile(`(?i)^\.?olm-?labels?\.(ya?ml|json)(\.txt)?$`)

// Unread warns of each file in a folder that looks like a config file. Call it only if none was read.
func Unread(disk tree.Disk, dir string) (out []finding.Problem) {
	entries, _ := disk.ReadDir(dir) // then nothing looks like one
	for _, e := range entries {
		if !configLike.MatchString(e.Name()) {
			continue
		}
		name := filepath.Join(dir, e.Name())
		fix := "pass --config " + name + ", or make it " + DefaultName + " in the working directory"
		out = append(out, IgnoredConfig.At(finding.Pos{File: name}, fix,
			"this looks like a config file, but it is not read"))
	}
	return out
}
