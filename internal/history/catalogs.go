package history

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Catalog is one of a state's, with the packages to judge.
type Catalog struct {
	Name     string
	Packages []*Package
	// Err is why it cannot be read, and BaseErr why its earlier state cannot.
	Err, BaseErr error
}

// ChangedCatalogs returns the catalogs with their packages, each with its earlier states. It leaves out the packages
// that before, which may be nil, has too with the same documents.
func (s *State) ChangedCatalogs(before *State) (out []Catalog) {
	if before == nil {
		for _, name := range s.Catalogs {
			out = append(out, s.wholeCatalog(name))
		}
		return out
	}
	// A catalog that is new may be one that has moved.
	var homeless []*Package
	for _, name := range before.Catalogs {
		if !slices.Contains(s.Catalogs, name) {
			packages, _ := before.catalogPackages(name, catalog.Selection{}) // what cannot be read has lost nobody
			homeless = append(homeless, packages...)
		}
	}
	for _, name := range s.Catalogs {
		if c := s.changedCatalog(name, before, &homeless); len(c.Packages) > 0 || c.Err != nil {
			out = append(out, c)
		}
	}
	for _, old := range homeless {
		out = append(out, Catalog{Name: old.Source, Packages: []*Package{s.gone(old, old.Source)}})
	}
	return out
}

func (s *State) wholeCatalog(name string) Catalog {
	c := Catalog{Name: name}
	c.Packages, c.Err = s.catalogPackages(name, catalog.Selection{Packages: s.reader.Packages})
	for _, p := range c.Packages {
		p.linkPrevious()
		if len(p.Given) > 0 && len(s.headsToCheck()) == 0 {
			return Catalog{Name: name, Err: finding.Errorf(finding.Pos{File: "--previous"},
				"give the earlier catalog, or name a package with --package",
				"--previous names a bundle, but a whole catalog can only be compared with a catalog or a tree")}
		}
	}
	if c.Err == nil && len(s.reader.Packages) == 0 {
		c.Packages = append(c.Packages, s.goneFromPrevious(c.Packages, name)...)
	}
	return c
}

// changedCatalog takes from homeless the packages that a new catalog has.
func (s *State) changedCatalog(name string, before *State, homeless *[]*Package) Catalog {
	c := Catalog{Name: name}
	var selection catalog.Selection
	earlier := homeless
	if slices.Contains(before.Catalogs, name) {
		selection, c.Err = s.touchedIn(name, before)
		if c.Err != nil || (selection.IsLoose && len(selection.Packages) == 0) {
			return c
		}
		earlier = new([]*Package)
		*earlier, c.BaseErr = before.catalogPackages(name, selection)
	}
	var packages []*Package
	packages, c.Err = s.catalogPackages(name, selection)
	for _, p := range packages {
		if i := slices.IndexFunc(*earlier, func(old *Package) bool { return old.Name == p.Name }); i >= 0 {
			p.linkBase((*earlier)[i])
			p.Base.linkPrevious()
			*earlier = slices.Delete(*earlier, i, i+1)
		}
		p.linkPrevious()
		if p.Base == nil || p.Base.digest != p.digest {
			c.Packages = append(c.Packages, p)
		}
	}
	if earlier != homeless && c.Err == nil {
		for _, old := range *earlier {
			c.Packages = append(c.Packages, s.gone(old, name))
		}
	}
	return c
}

// touchedIn selects the packages of a catalog that have a document, or a bundle in Reader.Bundles, in a changed file.
func (s *State) touchedIn(name string, before *State) (catalog.Selection, error) {
	if s.configDigest() != before.configDigest() {
		return catalog.Selection{}, nil
	}
	edited := append(changed(s.contents(nil), before), changed(before.contents(nil), s)...)
	s.read(edited)
	touched := sets.New[string]()
	for _, r := range edited {
		touched.Insert(r.Package)
	}
	if files := s.changedFiles(before, name); len(files) > 0 {
		now, isAll, err := catalog.PackagesIn(s.ctx, s.disk, name, files)
		was, wasAll, _ := catalog.PackagesIn(s.ctx, before.disk, name, files) // the change may be the repair
		if err != nil || isAll || wasAll {
			return catalog.Selection{}, err
		}
		touched.Insert(now...).Insert(was...)
	}
	return catalog.Selection{Packages: sets.List(touched), IsLoose: true}, nil
}

func (s *State) configDigest() tree.Digest { return s.configDigestFor("") }

func (s *State) readCatalog(name string, selection catalog.Selection) (c *catalog.Catalog, err error) {
	if s.catalogs[name] != nil && !selection.IsLoose {
		return s.catalogs[name], nil
	}
	selection.PrefersRendered = true
	c, err = catalog.Read(s.ctx, s.disk, name, selection, s.identifier())
	for _, file := range cmp.Or(c, &catalog.Catalog{}).Unrendered {
		s.PassedOver = append(s.PassedOver, source.PassedOver.At(finding.Pos{File: file},
			"name it as an argument, if you mean it", "passed over: opm does not render a template among a catalog's files"))
	}
	if err == nil && !selection.IsLoose {
		s.catalogs[name] = c
	}
	return c, err
}

// identifier pulls a template's images, unless Reader.Bundles has their bundles.
func (s *State) identifier() catalog.Identifier {
	pulling := catalog.Pulling(s.reader.Registry)
	if s.reader.Bundles == "" {
		return pulling
	}
	return func(ctx context.Context, t *catalog.Template) error {
		releases := s.contents(t.Packages)
		s.read(releases)
		var known []catalog.Image
		for _, r := range releases {
			if r.Claim != nil {
				known = append(known, catalog.Image{Package: r.Package, Name: r.Name(), Version: r.Claim.VersionText()})
			}
		}
		err := t.IdentifyAmong(known)
		if err != nil && s.reader.Pull {
			return pulling(ctx, t)
		}
		return err
	}
}

func (s *State) catalogPackages(name string, selection catalog.Selection) (out []*Package, _ error) {
	c, err := s.readCatalog(name, selection)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range c.Packages {
		names = append(names, p.Name)
	}
	contents := s.contents(names)
	s.read(contents)
	for _, p := range c.Packages {
		out = append(out, s.catalogPackage(name, p, contents))
	}
	return out, nil
}

func (s *State) catalogPackage(name string, declared *catalog.Package, contents []*Release) *Package {
	p := s.newPackage(declared.Package, name)
	p.Catalog = declared
	p.Invalid = declared.Invalid
	settings, _ := s.Inputs.Resolve(p.Name, config.Settings{}) // only the OLM matters here
	p.Target = settings.Target()
	p.digest = tree.DigestOf(declared.Digest, s.configDigest())

	p.inTree = map[string]*Release{}
	for _, r := range slices.Backward(contents) {
		if r.Err == nil && r.Package == p.Name {
			p.inTree[r.Name()] = r
		} else if r.Err != nil && r.mayBeOf([]string{p.Name}) {
			p.unreadable = append(p.unreadable, r)
		}
	}
	for _, release := range p.Sorted() {
		if b := declared.Bundles[release.Name]; b != nil {
			r := p.entry(b, p.inTree[b.Name])
			p.Members = append(p.Members, r)
			p.byName[b.Name] = r
			p.digest = tree.DigestOf(p.digest, r.Files)
		}
	}
	if !slices.ContainsFunc(p.Members, func(r *Release) bool { return p.inTree[r.Name()] == nil }) {
		p.unreadable = nil // none of them is needed
	}
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if r := p.byName[e.Name]; r != nil {
				r.Claim.Entry = *e
				r.Claim.Channels = append(r.Claim.Channels, c.Name)
			}
		}
	}
	return p
}

// known returns a release of which nothing is known but its place in the graph.
func (p *Package) known(release *graph.Release) *Release {
	s := p.state
	r := &Release{Origin: s.Name, Package: p.Name, Checks: p.Checks, Target: p.Target, state: s, Config: s.configDigest()}
	r.Claim = &catalog.Claim{Entry: graph.Entry{Release: release, Edges: release.Place}}
	r.contents = func() (*Contents, error) { return nil, nil }
	r.readable.Err = finding.Errorf(finding.Pos{File: p.Source}, "pass --pull, or give its folder with --bundles",
		"the catalog does not hold the files of %s", release.Name)
	r.once.Do(func() {})
	return r
}

// entry takes a bundle's files from the cheapest source that has them all, or else what the catalog says of it.
func (p *Package) entry(b *catalog.Bundle, inTree *Release) *Release {
	r := p.known(b.Release)
	r.Files = b.Digest
	switch {
	case inTree != nil:
		r.Files = tree.DigestOf(b.Digest, inTree.Files)
		r.readable = inTree.Ref
		r.contents = inTree.Contents
	case b.HasObjects():
		r.inlined = func() source.Ref { return b.Inlined(p.Source) }
		r.contents = sync.OnceValues(func() (*Contents, error) {
			contents, err := r.readContents()
			// OLM installs from the image, so an entry that has one may hold only some of its objects.
			if b.Image == "" || (err == nil && contents.shipsAllOwned()) {
				return contents, err
			}
			r.inlined = nil
			if err == nil && !p.state.reader.Pull {
				contents.Installs = nil // the CSV tells what a sketch does
				return contents, nil
			}
			return p.withoutFiles(r, b)()
		})
	default:
		r.contents = p.withoutFiles(r, b)
	}
	return r
}

// withoutFiles returns what reads an entry from its image if that is allowed, or else from its olm.csv.metadata.
func (p *Package) withoutFiles(r *Release, b *catalog.Bundle) func() (*Contents, error) {
	reader := p.state.reader
	if !reader.Pull || b.Image == "" {
		return sync.OnceValues(func() (*Contents, error) { return sketchOf(p.Name, b), nil })
	}
	r.readable = b.FromImage()
	pull, _ := reader.pulled.LoadOrStore(b.Image, sync.OnceValues(r.readContents))
	return pull.(func() (*Contents, error))
}

// Unreadable returns the bundles that cannot be read, and may be releases that the package lacks.
func (p *Package) Unreadable() []*Release { return p.unreadable }

// findContents finds the bundles of the tree that Reader.Bundles names.
func (s *State) findContents() error {
	var found []*Release
	dir := pathOf(s.reader.Bundles)
	isAnArgument := s.repository != nil && s.reader.Bundles != "" && s.repository.Holds(dir)
	s.contents = func(packages []string) []*Release {
		if isAnArgument {
			s.unchanged.addPackages(packages)
			found = slices.DeleteFunc(slices.Clone(s.Bundles), func(r *Release) bool {
				return !tree.Within(tree.RealPath(dir), tree.RealPath(r.Ref.Name))
			})
		}
		return slices.DeleteFunc(slices.Clone(found), func(r *Release) bool {
			return packages != nil && !r.mayBeOf(packages)
		})
	}
	if s.reader.Bundles == "" || isAnArgument {
		return nil
	}
	refs := source.Search{Disk: s.disk}.In(s.reader.Bundles)
	if len(refs) == 1 && refs[0].Err != nil {
		return refs[0].Err
	}
	for _, ref := range refs {
		found = append(found, s.add(ref))
	}
	return nil
}

// headsToCheck names the packages whose bundle for a new install is checked as a bundle, even if it must be pulled.
func (s *State) headsToCheck() []string {
	if len(s.reader.Packages) > 0 || s.repository != nil {
		return s.reader.Packages
	}
	return s.Inputs.Packages()
}

// AddHeads adds those bundles to the state's.
func (s *State) AddHeads() {
	if len(s.headsToCheck()) == 0 {
		return
	}
	for _, name := range s.Catalogs {
		c, err := s.readCatalog(name, catalog.Selection{Packages: s.reader.Packages})
		if err != nil { // ChangedCatalogs has the error
			continue
		}
		for _, ref := range c.Heads(s.headsToCheck(), s.Inputs) {
			s.Bundles = append(s.Bundles, s.newRelease(ref))
		}
	}
}
