package history

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Bundle is a bundle as it is shipped, with the settings and the plan that it is judged by.
type Bundle struct {
	*source.Source
	// Given holds the flags and the config file that govern the bundle.
	Given  config.Inputs
	Checks config.Check

	// StandIns are the files with a stand-in's name.
	StandIns []*manifest.Manifest
	// Moved are the lists that the CSV hides from OLM.
	Moved []olm.List
	// Settings are what the bundle should be expanded with. Plan is nil until MakePlan has worked that out.
	Settings config.Settings
	Plan     *plan.Plan
	// PublishErr is why a folder that stays plain cannot be expanded. Source then has it as it is.
	PublishErr error
	// PlanErr is what MakePlan has returned.
	PlanErr error

	CRDs *crd.Cache
	// Cluster is nil unless the API server is to be asked about the bundle.
	Cluster *Cluster
	// Facts holds what several rules have in common. See rule.Fact.
	Facts map[any]any

	// pinnedTo counts only once: rules ask for each stand-in.
	pinnedTo func() string
}

// Cluster is an API server, with the namespace that the user has named for the install, if any.
type Cluster struct {
	*cluster.Client
	InstallNamespace string
}

func (s *State) open(ref source.Ref) (*Bundle, error) {
	src, err := ref.Inspect(s.ctx, s.reader.Registry)
	if err != nil {
		return nil, err
	}
	given, err := s.Inputs.For(src.Dir)
	if err != nil {
		return nil, err
	}
	src, publishErr := s.asPublished(src)
	b := &Bundle{
		Source:     src,
		PublishErr: publishErr,
		Given:      given,
		Checks:     given.Check(src.Lock.Settings()),
		StandIns:   src.Generated(),
		Moved:      olm.MovedLists(src.Current.CSV),
		CRDs:       &s.reader.crds,
		Facts:      map[any]any{},
	}
	b.pinnedTo = sync.OnceValue(b.voteOnNamespace)
	return b, nil
}

// asPublished expands a folder that stays plain, with the config file of its own time.
func (s *State) asPublished(src *source.Source) (*source.Source, error) {
	settings, err := src.Resolve(s.inputsThen(), config.Settings{})
	isOwn := s.Name == "" && !s.isPrevious
	if err != nil && isOwn { // MakePlan reports that
		return src, nil
	}
	// An earlier release was published, though an input may be gone, or today's declarations may not fit it.
	settings.Lenient = !isOwn
	published, lineMaps, err := src.AsPublished(settings)
	for file, lineMap := range lineMaps {
		if s.Name == "" {
			s.reader.lineMaps.Store(file, lineMap)
		}
	}
	return published, err
}

// InFolder returns a position in a bundle as it will be published, as a position in the folder that stays plain.
func (s *State) InFolder(pos finding.Pos) finding.Pos {
	if lineMap, isExpanded := s.reader.lineMaps.Load(pos.File); isExpanded {
		return lineMap.(rewrite.LineMap)(pos.Line)
	}
	return pos
}

// AsEarlier says in an error that the bundle was needed as the start of an upgrade.
func AsEarlier(err error) error {
	finding.Each(err, func(p *finding.Problem) { p.What = "cannot read the earlier release: " + p.What })
	return err
}

// Shape returns the OLM and the namespace that the bundle's files were expanded for.
func (b *Bundle) Shape() Shape {
	shape := Shape{PinnedTo: b.PinnedTo()}
	if len(b.Moved) > 0 || slices.ContainsFunc(b.Current.All, b.CountsAsStandIn) {
		shape.MadeFor = b.madeFor()
	}
	return shape
}

// Targets returns the chosen OLM, and after it the others if the bundle is for a public catalog.
func (b *Bundle) Targets() []olm.Target { return targetsOf(b.Settings.Target(), b.Checks.IsPortable()) }

func targetsOf(chosen olm.Target, portable bool) []olm.Target {
	out := []olm.Target{chosen}
	for _, other := range targets.All {
		if portable && other != chosen {
			out = append(out, other)
		}
	}
	return out
}

// Pinned returns the namespace that the bundle is pinned to, or should be, or "".
func (b *Bundle) Pinned() string { return cmp.Or(b.Settings.Namespace, b.PinnedTo()) }

// Raised returns the findings that reading and planning have raised in the course of their work. It leaves out those
// that matter only once labels are spread, if none are.
func (b *Bundle) Raised() []finding.Problem {
	without := func(check *finding.Check, found ...[]finding.Problem) []finding.Problem {
		return slices.DeleteFunc(slices.Concat(found...), func(p finding.Problem) bool {
			return p.Check == check || (p.Check == olm.OldOLM && b.Checks.IsPortable()) // not-portable says that
		})
	}
	switch {
	case b.UsesOlmlabel():
		return without(rewrite.CommentRemoved, b.Plan.AllWarnings())
	case b.Plan != nil:
		return without(label.LabelNotSpread, b.Warnings, b.Settings.Warnings, b.Plan.Refusals)
	}
	return without(label.LabelNotSpread, b.Warnings, b.Settings.Target().Refusals(olm.Install{Snapshot: b.Snapshot}))
}

// IsExpanded reports whether the bundle has a lock file, a stand-in or a moved list.
func (b *Bundle) IsExpanded() bool { return b.Lock != nil || len(b.StandIns)+len(b.Moved) > 0 }

// UsesOlmlabel reports whether the bundle is expanded, or should be.
func (b *Bundle) UsesOlmlabel() bool {
	return b.Plan != nil && (b.IsExpanded() || b.Plan.Declared.HasDeclarations)
}

// LastSettings returns the settings that the bundle was expanded with.
func (b *Bundle) LastSettings() config.Settings {
	last := b.Lock.Settings()
	if b.Lock == nil {
		last.Options = b.inferOptions()
	}
	return last
}

// MakePlan resolves the settings, and makes the plan.
func (b *Bundle) MakePlan() error {
	var settings config.Settings
	settings, b.PlanErr = b.Resolve(b.Given, b.LastSettings())
	if b.PlanErr != nil {
		return b.PlanErr
	}
	// The files are judged even without a plan.
	b.Settings.OLM = settings.OLM
	b.Settings.InstallMode = settings.InstallMode
	b.Plan, b.PlanErr = plan.New(b.Snapshot, settings, olm.InstallMode{})
	if b.PlanErr == nil {
		b.Settings = settings
	}
	return b.PlanErr
}

// Locate completes the key of a finding: it is about the object of its file, and the field at its line.
func (b *Bundle) Locate(f finding.Problem) finding.Problem {
	var doc *yamledit.Doc
	for _, m := range b.Current.All {
		if b.Tree.Path(m.File) == f.Pos.File {
			f = f.About(finding.Subject{Object: m.Ref()})
			doc = m.Doc
		}
	}
	if doc == nil {
		doc = b.otherDoc(f.Pos.File)
		f.Field = filepath.Base(f.Pos.File) + " " + f.Field
	}
	if doc != nil {
		f.Field = doc.PathAt(f.Pos.Line) + " " + f.Field
	}
	return f.About(b.Subject())
}

// otherDoc returns a file in metadata/, or the config file, or nil.
func (b *Bundle) otherDoc(file string) *yamledit.Doc {
	for _, doc := range b.Metadata {
		if doc.Pos(nil).File == file {
			return doc
		}
	}
	if !slices.Contains(b.Given.Files(), file) {
		return nil
	}
	data, _ := b.Disk.ReadFile(file) // it has been read before, and parsed
	doc, _ := yamledit.Parse(file, data)
	return doc
}
