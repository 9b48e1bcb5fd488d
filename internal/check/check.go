// Package check validates a bundle for CI. It writes nothing.
package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Settings are the same for all bundles of a run.
type Settings struct {
	// Options puts the flags and the config file over those of the bundle's last run.
	Options func(last bundle.Options, b *bundle.Bundle) (bundle.Options, error)
	// Require lists the keys that every object must have.
	Require []string
	// Configured is set if there is a config file. A lock file then excuses no kind from Require.
	Configured bool
	// Previous is the release before, or nil.
	Previous *source.Files
}

type checker struct {
	*source.Files
	Settings
	// shipped holds the manifest that OLM uses for each object.
	shipped  map[manifest.ID]*manifest.Manifest
	standIns []*manifest.Manifest
	// lock is nil if there is none that can be read.
	lock *lock.Lock

	// original is the bundle as its author wrote it, and opts and plan are what it should be expanded with.
	// All are unset if that could not be worked out.
	original *bundle.Bundle
	opts     bundle.Options
	plan     *bundle.Plan

	found []findings.Finding
}

// Run returns all findings, by file and line.
func Run(f *source.Files, s Settings) []findings.Finding {
	c := &checker{Files: f, Settings: s, shipped: map[manifest.ID]*manifest.Manifest{}}
	for _, m := range f.Set.All {
		if first := c.shipped[m.ID]; first == nil {
			c.shipped[m.ID] = m
		} else if !m.Generated {
			c.add("duplicate-object", m.Pos("metadata", "name"), "delete one of the two files", "%s is also in %s, and the cluster will hold only one of the two", m.ID, first.File)
		}
		if manifest.IsStandIn(m.File) {
			c.standIns = append(c.standIns, m)
		}
	}
	for _, w := range f.Set.Warnings {
		c.add(w.Name, w.Pos, w.Fix, "%s", w.What)
	}
	c.readLock()
	c.cannotRun(c.workOutPlan())
	pinned := cmp.Or(c.opts.Namespace, c.pinnedTo())
	c.checkStandIns(pinned)
	if c.plan != nil {
		c.checkDrift()
		c.checkRequired()
	}
	c.checkDeployments()
	c.checkManifests(pinned)
	c.validate()

	slices.SortStableFunc(c.found, func(a, b findings.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(c.found)
}

func (c *checker) add(check string, pos diag.Pos, fix, format string, args ...any) *findings.Finding {
	c.found = append(c.found, findings.New(check, pos, fix, format, args...))
	return &c.found[len(c.found)-1]
}

func (c *checker) cannotRun(err error) {
	c.found = append(c.found, findings.FromError(findings.CannotRun, c.Tree.Name, err)...)
}

func (c *checker) readLock() {
	file := c.Tree.Files[lock.Path]
	if file == nil {
		if len(c.standIns) > 0 {
			c.add("lock-missing", c.standIns[0].Pos(), "restore "+lock.Path+", and commit it with the bundle",
				"the bundle has stand-ins but no lock file, so the next run cannot undo the last")
		}
		return
	}
	var err error
	c.lock, err = lock.Parse(c.Tree.Path(lock.Path), file.Data)
	c.found = append(c.found, findings.FromError("lock-damaged", c.Tree.Name, err)...)
}

func (c *checker) isExpanded() bool { return c.lock != nil || len(c.standIns) > 0 }

// workOutPlan hides the stand-ins, so that whatever was done to them cannot shape what they are compared with.
func (c *checker) workOutPlan() error {
	files := maps.Clone(c.Tree.Files)
	for _, m := range c.standIns {
		delete(files, m.File)
	}
	if c.lock == nil {
		delete(files, lock.Path)
	}
	b, err := bundle.LoadFS(c.Tree.Name, files)
	if err != nil {
		return err
	}
	last, recorded := b.LastOptions()
	if !recorded {
		last = c.inferOptions()
	}
	opts, err := c.Options(last, b)
	if err != nil {
		return err
	}
	if c.plan, err = b.Plan(opts, bundle.InstallMode{}); err == nil {
		c.original, c.opts = b, opts
	}
	return err
}

func (c *checker) chosen() bool {
	return c.opts.Namespace != "" || c.opts.AnyNamespace || c.opts.EditOnly
}
