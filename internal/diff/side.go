package diff

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Side is a release with its plan.
type Side struct {
	*history.Contents
	Plan *plan.Plan
	// Name is that of the CSV. Path names the bundle for people.
	Name, Path string

	bundle *history.Bundle
	parts  *parts
	// version matches the release's version in a name. It may be nil.
	version *regexp.Regexp
}

// Between reads two releases, and returns what the second changes.
func Between(from, to *history.Release) (*Diff, error) {
	if to.Err != nil {
		return nil, to.Err
	}
	was, oldErr := from.OpenAsEarlier()
	now, err := to.OpenAsEarlier()
	if err := errors.Join(history.AsEarlier(oldErr), err); err != nil {
		return nil, err
	}
	if err := now.MakePlan(); err != nil {
		return nil, err
	}
	if err := planEarlier(was, now); err != nil {
		return nil, history.AsEarlier(err)
	}
	return compare(sideOf(from, was), sideOf(to, now)), nil
}

func sideOf(r *history.Release, b *history.Bundle) Side {
	s := Side{Contents: b.Contents(), Plan: b.Plan, Name: b.CSV.Name, Path: cmp.Or(r.Path(), b.Tree.Name)}
	s.bundle = b
	s.version = versionPattern(b.CSV.Version)
	s.parts = partsOf(s)
	return s
}

// planEarlier takes an expanded release as it was shipped. A plain one gets the next release's inputs, as far as they
// fit it.
func planEarlier(was, next *history.Bundle) (err error) {
	settings := was.LastSettings()
	if !was.IsExpanded() {
		open := config.Settings{Options: config.Options{OLM: next.Settings.OLM}, Profile: next.Settings.Profile}
		settings, err = was.Resolve(next.Given, open)
		if err != nil {
			return err
		}
	}
	if was.Shape().MadeFor == nil { // the cluster that upgrades has one OLM
		settings.OLM = next.Settings.OLM
		settings.InstallMode = cmp.Or(settings.InstallMode, next.Settings.InstallMode)
	}
	settings.Lenient = true
	was.Settings = settings
	was.Plan, err = plan.New(was.Snapshot, settings, olm.InstallMode{})
	return err
}

// Named is a deployment or a webhook.
type Named struct {
	// Key is the same in every release, and Name is that in this one.
	Key, Name string
	Content   values.Value
}

// Deployments returns those of the CSV.
func (s Side) Deployments() []Named {
	return slices.DeleteFunc(named(s.parts.objects), func(n Named) bool {
		return !strings.HasPrefix(n.Name, "Deployment ")
	})
}

// Webhooks returns those of the CSV.
func (s Side) Webhooks() []Named { return named(s.parts.webhooks) }

func named(things map[string]thing) (out []Named) {
	for _, key := range slices.Sorted(maps.Keys(things)) {
		out = append(out, Named{key, things[key].name, things[key].content})
	}
	return out
}
