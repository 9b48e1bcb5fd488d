package history

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// A repository with one folder for its bundle has its published releases only in git: at their tags, or else at the
// last commit that had their version.

// Published is what git tells of the releases before the one that is being worked on.
type Published struct {
	Releases []*Release
	// Unreadable holds those that are there, but cannot be read.
	Unreadable []*Release
	// Missing names a release that the CSV replaces, and that git does not have.
	Missing string
	// Untagged is the last of several commits that have one release's name, none of which a tag marks.
	Untagged *Release
	// IsShallow is set if the clone may lack the answer.
	IsShallow bool
}

// tag is one whose name has a version.
type tag struct {
	name string
	*graph.Release
}

var versionInName = regexp.MustCompile(`\d+\.\d+(\.\d+)?([-+][\w.+-]+)?$`)

// versionOf returns a release that has only the version at the end of a name, if there is one.
func versionOf(name string) *graph.Release {
	return graph.NewRelease(name, versionInName.FindString(name), "", nil)
}

// tagsOf returns those that match a glob, the highest first.
func tagsOf(repository *git.Repository, glob string) (tags []tag) {
	for _, name := range repository.Tags(glob) {
		if version := versionOf(name); version.Version != nil {
			tags = append(tags, tag{name, version})
		}
	}
	slices.SortFunc(tags, func(a, b tag) int { return b.Compare(a.Release) })
	return tags
}

// stateInGit returns the state's own paths at a commit, or at the tag that a glob picks for a package. It returns nil
// if no tag matches.
func (s *State) stateInGit(ref string, p *Package) (*State, error) {
	repository, err := s.repositoryOf(s.args, "--previous")
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(ref, "*?[") {
		ref, err = s.pickTag(repository, ref, p)
	}
	if ref == "" || err != nil {
		return nil, err
	}
	return s.at(repository, ref, s.args...)
}

// pickTag returns the highest tag that is not above the package's version, or else the highest. In the job that a tag
// starts, that tag is the release to be judged, so the one before it counts.
func (s *State) pickTag(repository *git.Repository, glob string, p *Package) (string, error) {
	all := tagsOf(repository, glob)
	if s.ownTags == nil {
		s.ownTags = sets.New(s.tagsOfOwnFiles(repository)...)
	}
	tags := slices.DeleteFunc(slices.Clone(all), func(t tag) bool { return s.ownTags.Has(t.name) })
	isNotAbove := func(t tag) bool { return p == nil || p.Tree == nil || !p.Latest().Claim.IsBelow(t.Release) }
	switch i := slices.IndexFunc(tags, isNotAbove); {
	case i >= 0:
		return tags[i].name, nil
	case len(tags) > 0 && len(tags) == len(all):
		return tags[0].name, nil
	case repository.IsShallow():
		return "", finding.Errorf(finding.Pos{File: "--previous"}, git.Unshallow,
			"no earlier tag matches %q in this shallow clone", glob)
	}
	s.UnmatchedGlob = glob
	return "", nil
}

// tagsOfOwnFiles returns the tags of HEAD, unless the state's files have changed since.
func (s *State) tagsOfOwnFiles(repository *git.Repository) []string {
	tags := repository.TagsAtHead()
	if len(tags) == 0 {
		return nil
	}
	head, headErr := repository.Resolve("HEAD")
	work, err := repository.Work()
	hasChanged := func(arg string) bool { return len(work.Changed(repository.At(head), pathOf(arg))) > 0 }
	if headErr != nil || err != nil || slices.ContainsFunc(s.args, hasChanged) {
		return nil
	}
	return tags
}

// at returns the state of some paths at a commit, or nil if they hold nothing there.
func (s *State) at(repository *git.Repository, ref string, args ...string) (*State, error) {
	key := fmt.Sprint(ref, "\x00", args)
	earlier := s.reader.previous[key]
	if earlier == nil {
		commit, err := repository.Resolve(ref)
		if err != nil {
			return nil, err
		}
		earlier = s.reader.newState(s.ctx, s.Inputs, tree.Disk{View: repository.At(commit)}, args)
		earlier.inputsThen = sync.OnceValue(func() config.Inputs { return s.Inputs.Reread(earlier.disk) })
		earlier.Name = ref
		if ref == commit {
			earlier.Name = fmt.Sprintf("%.7s", commit)
		}
		earlier.isPrevious = true
		earlier.find()
		earlier.contents = s.contents
		s.reader.previous[key] = earlier
	}
	if earlier.isOneBundle() {
		earlier.Bundles[0].Read()
	}
	if len(earlier.Bundles)+len(earlier.Catalogs) == 0 {
		return nil, nil
	}
	return earlier, nil
}

// Published returns what git has before a member. It is empty without --since, with --previous, and for a bundle with a
// folder of its own.
func (p *Package) Published(r *Release) *Published {
	if p.published[r] == nil {
		p.published[r] = &Published{}
		isWorkedOn := p.Tree != nil && p.state.repository != nil && !r.HasOwnFolder()
		if isWorkedOn && len(p.state.previousArgs(p.Checks)) == 0 {
			search := search{Package: p, found: p.published[r], next: r, path: cmp.Or(p.Former(r), r).Ref.Name}
			search.run()
		}
	}
	return p.published[r]
}

// Former returns what a member's folder held in Base, or nil. A package's only bundle is that, even if it has moved.
func (p *Package) Former(r *Release) *Release {
	if p.Base == nil {
		return nil
	}
	for _, old := range p.Base.Members {
		if old.Ref.Name == r.Ref.Name || (len(p.Members) == 1 && len(p.Base.Members) == 1) {
			return old
		}
	}
	return nil
}

// search looks for the published releases that one follows.
type search struct {
	*Package
	found *Published
	next  *Release
	// path is where the bundle was at the base.
	path string
}

// The search gives up after this many tags for one release, and after this many commits.
const (
	mostTags    = 5
	mostCommits = 200
)

func (s search) run() {
	claim := s.next.Claim
	repository := s.state.repository
	tags := tagsOf(repository, "*")

	// A tag of the bundle's own version marks a release only if the work comes after it.
	s.addTagged(tags, func(r *graph.Release) bool { return r.VersionText() == claim.VersionText() }, func(t tag) bool {
		return repository.IsAncestor(t.name, s.state.commit)
	})
	s.addTagged(tags, func(r *graph.Release) bool { return r.IsBelow(claim.Release) }, nil)
	for _, name := range claim.Named() {
		version := versionOf(name).VersionText()
		s.addTagged(tags, func(r *graph.Release) bool { return r.VersionText() == version }, nil)
	}
	slices.Reverse(tags)
	s.addTagged(tags, func(r *graph.Release) bool { return r.IsBelow(claim.Release) && claim.Follows(r) }, nil)

	lacksReplaced := claim.Replaces != "" && !s.has(claim.Replaces)
	if lacksReplaced || len(s.found.Releases) == 0 {
		s.addFromCommits()
	}
	if claim.Replaces != "" && !s.has(claim.Replaces) {
		s.found.Missing = claim.Replaces
		s.found.IsShallow = repository.IsShallow()
	}
}

func (s search) has(name string) bool {
	return s.Named(name) != nil || slices.ContainsFunc(s.found.Releases, func(r *Release) bool { return r.Name() == name })
}

func (s search) add(r *Release) {
	isKnown := slices.ContainsFunc(s.found.Releases, func(known *Release) bool { return known.Name() == r.Name() })
	if !isKnown {
		s.found.Releases = append(s.found.Releases, r)
	}
}

// releaseAt returns the bundle at a commit, or nil if it is absent or of another package.
func (s search) releaseAt(ref string) *Release {
	earlier, _ := s.state.at(s.state.repository, ref, s.path) // a tag may name something else than a commit
	if earlier == nil || !earlier.isOneBundle() {
		return nil
	}
	r := earlier.Bundles[0]
	if r.Claim != nil && r.Package != s.Name {
		return nil
	}
	return r
}

// addTagged adds the release at the first tag that fits, and whose bundle has the tag's version. Some projects tag a
// commit before they generate its bundle. isReached may be nil.
func (s search) addTagged(tags []tag, fits func(*graph.Release) bool, isReached func(tag) bool) {
	tried := 0
	for _, t := range tags {
		if !fits(t.Release) || (isReached != nil && !isReached(t)) {
			continue
		}
		switch r := s.releaseAt(t.name); {
		case r != nil && r.Claim == nil:
			s.found.Unreadable = append(s.found.Unreadable, r)
			return
		case r != nil && r.Claim.VersionText() == t.VersionText():
			s.add(r)
			return
		}
		tried++
		if tried == mostTags {
			return
		}
	}
}

// addFromCommits goes back from the base to the release that the CSV replaces. If there is none, the first lower
// version counts.
func (s search) addFromCommits() {
	claim := s.next.Claim
	replaced := versionOf(claim.Replaces)
	var lower *Release
	commits := s.state.repository.Log(s.state.commit, s.path, mostCommits)
	for i, commit := range commits {
		r := s.releaseAt(commit)
		if r == nil {
			break
		}
		if r.Claim == nil || !r.Claim.IsBelow(claim.Release) {
			continue
		}
		if r.Name() == claim.Replaces || claim.Replaces == "" {
			s.add(r)
			s.noteUntagged(r, commits[i+1:])
			return
		}
		lower = cmp.Or(lower, r)
		if !replaced.IsBelow(r.Claim.Release) {
			break
		}
	}
	if lower != nil && len(s.found.Releases) == 0 {
		s.add(lower)
	}
}

func (s search) noteUntagged(r *Release, older []string) {
	if len(older) > 0 {
		if before := s.releaseAt(older[0]); before != nil && before.Claim != nil && before.Name() == r.Name() {
			s.found.Untagged = r
		}
	}
}
