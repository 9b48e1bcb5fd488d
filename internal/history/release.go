package history

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Release is one bundle: a folder, an image, or an entry of a catalog. It is read when it is first needed.
type Release struct {
	Ref source.Ref
	// Origin names the tag or the commit that it is taken from. It is empty for the run's own files.
	Origin string
	// Files is the digest of the bundle's own files, and Config that of the config files that govern it.
	Files, Config tree.Digest

	// Read sets the rest. If Err is set and Claim is too, the release is known by those files that can be read.
	Err     error
	Package string
	Claim   *catalog.Claim
	Checks  config.Check
	Target  olm.Target
	// Manifests is the folder within the bundle that has them.
	Manifests string
	// VersionLike holds the values in its selectors that look like versions.
	VersionLike []VersionInSelector

	state *State
	once  sync.Once
	// readable is where its contents come from. It is Ref, unless that has broken files or is a catalog's entry.
	readable source.Ref
	// inlined takes the place of readable for an entry that holds its objects, which are costly to decode.
	inlined func() source.Ref
	// contents returns nil if nothing is known of the bundle but its edges.
	contents    func() (*Contents, error)
	footprint   *Footprint
	annotations func() []byte
	variant     variant
}

// variant tells the copies of a release apart: they are made with another profile, or for another OLM.
type variant struct{ profile, olm string }

func (s *State) newRelease(ref source.Ref) *Release {
	r := &Release{Ref: ref, Origin: s.Name, state: s, readable: ref, Checks: s.Checks()}
	r.Files = ref.Digest(catalog.ReleaseConfig)
	r.contents = sync.OnceValues(r.readContents)
	r.annotations = sync.OnceValue(func() []byte {
		data, _ := ref.Disk.ReadFile(filepath.Join(ref.Name, manifest.AnnotationsFile)) // then it may be of any package
		return data
	})
	return r
}

// Name returns the name of the bundle's CSV.
func (r *Release) Name() string { return r.Claim.Name }

// Path names the bundle for people, as git would if it is from a commit.
func (r *Release) Path() string {
	if r.Origin == "" || r.Ref.Name == "" {
		return r.Ref.Name
	}
	return r.Origin + ":" + filepath.ToSlash(r.Ref.Name)
}

// Digest is that of all that is read for the release.
func (r *Release) Digest() tree.Digest { return tree.DigestOf(r.Files, r.Config) }

// Open reads all of the bundle. With keep, the steps that need its contents do not read it again.
func (r *Release) Open(keep bool) (*Bundle, error) {
	b, err := r.state.open(r.Ref)
	r.once.Do(func() { r.describe(b, err) })
	if err == nil {
		b.Cluster = r.state.reader.Cluster
	}
	if err == nil && keep && !r.state.reader.isAlone {
		contents := b.Contents()
		r.contents = func() (*Contents, error) { return contents, nil }
	}
	return b, err
}

// OpenAsEarlier reads as much of the bundle as can be read, from wherever its files are.
func (r *Release) OpenAsEarlier() (*Bundle, error) {
	ref := r.readable
	if r.inlined != nil {
		ref = r.inlined()
	}
	b, err := r.state.open(ref)
	if err == nil && r.inlined != nil {
		b, err = r.state.open(withStandInsNamed(b))
	}
	if err == nil && b.CSV.Name != r.Name() {
		return nil, finding.Errorf(finding.Pos{File: ref.Name}, "correct the entry in the catalog",
			"the bundle of %s holds another CSV, %s", r.Name(), b.CSV.Name)
	}
	return b, err
}

// Read learns which release the bundle is. It keeps little, so a long history that few steps need takes little memory.
func (r *Release) Read() {
	r.once.Do(func() { r.describe(r.state.open(r.Ref)) })
}

func (r *Release) describe(b *Bundle, err error) {
	r.Err = err
	if err != nil {
		b = r.salvage()
	}
	if b == nil {
		return
	}
	r.Package = b.Release.Package
	r.Claim = catalog.ClaimOf(b.Snapshot, b.Disk, b.Dir)
	r.Checks = b.Checks
	settings, _ := b.Resolve(b.Given, b.LastSettings()) // the bundle's own check reports that
	r.Target = settings.Target()
	r.Manifests = b.Tree.Real(tree.Manifests)
	r.VersionLike = b.VersionsInSelectors()
	r.footprint = footprintOf(b.Snapshot)
	last := b.Lock.Settings()
	r.variant = variant{last.Profile, last.OLM}
}

// salvage reads a folder without the manifests that its error names, or returns nil.
func (r *Release) salvage() *Bundle {
	if r.Ref.Err != nil || r.Ref.IsImage || r.Ref.Files != nil {
		return nil
	}
	t, err := tree.Read(r.Ref.Name, r.Ref.Disk.Dir(r.Ref.Name))
	if err != nil {
		return nil
	}
	finding.Each(r.Err, func(p *finding.Problem) {
		maps.DeleteFunc(t.Files, func(rel string, _ *tree.File) bool { return t.Path(rel) == p.Pos.File })
	})
	rest := source.Ref{Name: r.Ref.Name, Files: t.Files}
	b, err := r.state.open(rest)
	if err != nil {
		return nil
	}
	r.readable = rest
	return b
}

// Contents returns nil if nothing is known of the bundle but its edges.
func (r *Release) Contents() (*Contents, error) { return r.contents() }

func (r *Release) readContents() (*Contents, error) {
	b, err := r.OpenAsEarlier()
	if err != nil {
		return nil, err
	}
	return b.Contents(), nil
}

// mayBeOf is false for a bundle that is surely of none of some packages. It reads one small file.
func (r *Release) mayBeOf(packages []string) bool {
	annotations := r.annotations()
	return annotations == nil || catalog.MentionsAny(annotations, packages)
}

// folder returns the one that holds the bundle's folder, or "" for a bundle that is in none.
func (r *Release) folder() string {
	if r.Ref.Name == "" || r.Ref.IsImage || r.Ref.Files != nil {
		return ""
	}
	return filepath.Join(r.Ref.Name, "..")
}

var namedAfterVersion = regexp.MustCompile(`^v?\d`)

// HasOwnFolder reports whether the bundle's folder is named after its version. Any other folder, such as bundle/, holds
// whichever release is being worked on.
func (r *Release) HasOwnFolder() bool {
	version := ""
	if r.Claim != nil {
		version = r.Claim.VersionText()
	}
	lastSteps := filepath.Join(filepath.Base(r.folder()), filepath.Base(r.Ref.Name))
	return namedAfterVersion.MatchString(filepath.Base(r.Ref.Name)) ||
		(version != "" && strings.Contains(lastSteps, version))
}

func byVersion(a, b *Release) int { return a.Claim.Compare(b.Claim.Release) }

// errorsOf joins those of some releases.
func errorsOf(releases []*Release) (err error) {
	for _, r := range releases {
		err = errors.Join(err, r.Err)
	}
	return err
}
