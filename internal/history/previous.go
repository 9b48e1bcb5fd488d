package history

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// previousArgs returns what --previous names, or else the config file.
func (s *State) previousArgs(checks config.Check) []string {
	if named := checks.PreviousRelease(); len(s.reader.Previous) == 0 && named != "" {
		return []string{named}
	}
	return s.reader.Previous
}

func (s *State) hasPrevious() bool {
	return slices.ContainsFunc(s.Bundles, func(r *Release) bool {
		given, _ := s.Inputs.For(r.Ref.Name) // reading the bundle reports that
		profiles := cmp.Or(given.File, &config.File{}).Profiles
		return len(s.previousArgs(given.Check(config.Settings{}))) > 0 || len(profiles) > 0 // the lock may pick one
	})
}

// openPrevious fails early if the flag names something that cannot be read.
func (s *State) openPrevious() (err error) {
	for _, arg := range s.reader.Previous {
		if !strings.HasPrefix(arg, config.GitPrefix) {
			_, argErr := s.previousState(arg, nil)
			err = errors.Join(err, argErr)
		}
	}
	return err
}

// NeedsContents reports whether the run has a catalog, for which Reader.Bundles and Reader.Pull are.
func (s *State) NeedsContents() bool {
	for _, earlier := range s.reader.previous {
		if len(earlier.Catalogs) > 0 {
			return true
		}
	}
	return len(s.Catalogs) > 0 || s.Checks().Previous != nil
}

// previousState returns nil if git has no release yet.
func (s *State) previousState(arg string, p *Package) (*State, error) {
	if ref, isGit := strings.CutPrefix(arg, config.GitPrefix); isGit {
		return s.stateInGit(ref, p)
	}
	earlier := s.reader.previous[arg]
	if earlier == nil {
		earlier = s.reader.newState(s.ctx, s.Inputs.On(tree.Disk{}), tree.Disk{}, []string{arg})
		earlier.isPrevious = true
		earlier.find()
		earlier.contents = s.contents
		s.reader.previous[arg] = earlier
	}
	var errs []error
	if earlier.isOneBundle() {
		r := earlier.Bundles[0]
		r.Read()
		if r.Claim == nil {
			errs = append(errs, r.Err)
		}
	}
	for _, name := range earlier.Catalogs {
		_, err := earlier.readCatalog(name, catalog.Selection{})
		errs = append(errs, err)
	}
	return earlier, AsEarlier(errors.Join(errs...))
}

func (s *State) isOneBundle() bool { return len(s.Bundles) == 1 && len(s.Catalogs) == 0 }

// allPackages returns those of a previous state, once. Of a commit's catalogs only one counts, which has the same path.
func (s *State) allPackages(source string) []*Package {
	if s.packages == nil {
		s.packages = s.treePackages(nil)
		for _, name := range s.Catalogs {
			packages, _ := s.catalogPackages(name, catalog.Selection{}) // previousState has the error
			s.packages = append(s.packages, packages...)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.packages), func(p *Package) bool {
		return s.Name != "" && p.Catalog != nil && p.Source != source
	})
}

// unreadableOf returns those of the bundles that have been read which tell nothing, and may be of a package.
func (s *State) unreadableOf(pkg string) []*Release {
	return slices.DeleteFunc(slices.Clone(s.Bundles), func(r *Release) bool {
		return r.Claim != nil || !r.mayBeOf([]string{pkg})
	})
}

// linkPrevious gives the package what --previous has of it.
func (p *Package) linkPrevious() {
	var others []*Release
	hasPackages := false
	for _, arg := range p.state.previousArgs(p.Checks) {
		earlier, err := p.state.previousState(arg, p)
		switch {
		case err != nil:
			p.Err = errors.Join(p.Err, err)
		case earlier == nil:
			continue
		case earlier.isOneBundle() && earlier.Bundles[0].Package == p.Name:
			p.Given = append(p.Given, earlier.Bundles[0])
		case earlier.isOneBundle() && earlier.Name == "":
			others = append(others, earlier.Bundles[0])
		default:
			hasPackages = true
			p.previous = append(p.previous, slices.DeleteFunc(earlier.allPackages(p.Source), func(old *Package) bool {
				return old.Name != p.Name
			})...)
			p.unreadableInPrevious = append(p.unreadableInPrevious, earlier.unreadableOf(p.Name)...)
		}
	}
	p.Earlier = append(p.Earlier, p.previous...)
	hasOwn := len(p.Given)+len(p.previous) > 0
	p.IsNotInPrevious = hasPackages && !hasOwn
	if len(others) > 0 && !hasOwn && p.Tree != nil {
		p.Err = errors.Join(p.Err, finding.Errorf(finding.Pos{File: "--previous"},
			"give an earlier release of the same operator", "%s is of the package %q, and %s of %q",
			others[0].Ref.Name, others[0].Package, p.Latest().Ref.Name, p.Name))
	}
}

// goneFromPrevious returns what stands for each package of a previous tree or catalog that is not among some.
func (s *State) goneFromPrevious(now []*Package, source string) (out []*Package) {
	known := sets.New[string]()
	for _, p := range now {
		known.Insert(p.Name)
	}
	for _, arg := range s.previousArgs(s.Checks()) {
		earlier, err := s.previousState(arg, nil)
		if err != nil || earlier == nil || earlier.isOneBundle() { // linkPrevious has the error
			continue
		}
		for _, old := range earlier.allPackages(source) {
			isOfOtherSort := earlier.Name != "" && (old.Catalog != nil) != slices.Contains(s.Catalogs, source)
			if !known.Has(old.Name) && !isOfOtherSort {
				known.Insert(old.Name)
				out = append(out, s.gone(old, source))
			}
		}
	}
	return out
}
