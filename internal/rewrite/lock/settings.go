package lock

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// These conversions stop compiling when a setting is added, until the format has a place for it.

// New returns a lock that records the settings of a run.
func New(csv string, s config.Settings) *Lock {
	l := &Lock{CSV: csv, Options: options(s.Options), Profile: s.Profile, Declared: placesOf(s.Places)}
	if s.Spread == config.SpreadWebhooks {
		l.Options.Spread = ""
	}
	l.Options.OLM = targets.Spelling(s.Target())
	if !s.Target().Traits().OneMode { // they change nothing in the bundle
		l.Options.CertProvider = ""
		l.Options.InstallMode = ""
	}
	l.Recovered = convert(s.Recovered, func(r sdk.Recovered) recovered { return recovered(r) })
	if c := s.Section; c != nil {
		l.Config = &section{
			choices:       choices(c.Choices),
			SkipKinds:     c.SkipKinds,
			FromManifests: c.FromManifests.Value,
			Labels:        c.Labels,
			Annotations:   c.Annotations,
			Overwrite:     c.Overwrite,
			SpreadKeys:    c.SpreadKeys,
			places:        placesOf(c.Places),
		}
	}
	return l
}

// Settings returns the settings of the recorded run. A nil Lock has the defaults.
func (l *Lock) Settings() (s config.Settings) {
	if l == nil {
		return s
	}
	s.Options = config.Options(l.Options)
	s.Places = l.Declared.declared()
	s.Labels = maps.Clone(s.Labels)
	s.Annotations = maps.Clone(s.Annotations)
	s.SkipKinds = slices.Clone(s.SkipKinds)
	s.Recovered = convert(l.Recovered, func(r recovered) sdk.Recovered { return sdk.Recovered(r) })
	if c := l.Config; c != nil {
		s.Section = &config.Section{
			Choices:       config.Choices(c.choices),
			SkipKinds:     c.SkipKinds,
			FromManifests: strict.Text{Value: c.FromManifests},
			Labels:        c.Labels,
			Annotations:   c.Annotations,
			Overwrite:     c.Overwrite,
			SpreadKeys:    c.SpreadKeys,
			Places:        c.declared(),
		}
	}
	s.Profile = l.Profile
	return s
}

func placesOf(p config.Places) places {
	toEntry := func(e config.Entry) entry { return entry(e) }
	return places{
		convert(p.Deployments, func(d config.Deployment) deployment { return deployment(d) }),
		convert(p.Permissions, toEntry),
		convert(p.ClusterPermissions, toEntry),
		convert(p.APIs, func(a config.API) api { return api(a) }),
		convert(p.Objects, func(o config.Object) object { return object(o) }),
	}
}

func (p places) declared() config.Places {
	toEntry := func(e entry) config.Entry { return config.Entry(e) }
	return config.Places{
		Deployments:        convert(p.Deployments, func(d deployment) config.Deployment { return config.Deployment(d) }),
		Permissions:        convert(p.Permissions, toEntry),
		ClusterPermissions: convert(p.ClusterPermissions, toEntry),
		APIs:               convert(p.APIs, func(a api) config.API { return config.API(a) }),
		Objects:            convert(p.Objects, func(o object) config.Object { return config.Object(o) }),
	}
}

func convert[From, To any](list []From, one func(From) To) (out []To) {
	for _, item := range list {
		out = append(out, one(item))
	}
	return out
}
