package lock

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/sdk"
)

// These conversions stop compiling when a setting is added, until the format has a place for it.

// New returns a lock that records the settings of a run.
func New(csv string, s config.Settings) *Lock {
	l := &Lock{CSV: csv, Options: options(s.Options)}
	if !s.IsV1() { // they change nothing in the bundle
		l.Options.OLM, l.Options.CertProvider, l.Options.InstallMode = "", "", ""
	}
	l.Recovered = convert(s.Recovered, func(r sdk.Recovered) recovered { return recovered(r) })
	if c := s.Section; c != nil {
		toEntry := func(e config.Entry) entry { return entry(e) }
		l.Config = &section{
			choices: choices(c.Choices), SkipKinds: c.SkipKinds, FromManifests: c.FromManifests, Labels: c.Labels,
			Deployments: convert(c.Deployments, func(d config.Deployment) deployment { return deployment(d) }),
			Permissions: convert(c.Permissions, toEntry), ClusterPermissions: convert(c.ClusterPermissions, toEntry),
		}
	}
	return l
}

// Settings returns those of the run. A nil Lock has the defaults.
func (l *Lock) Settings() (s config.Settings) {
	if l == nil {
		return s
	}
	s.Options = config.Options(l.Options)
	s.Labels, s.SkipKinds = maps.Clone(s.Labels), slices.Clone(s.SkipKinds)
	s.Recovered = convert(l.Recovered, func(r recovered) sdk.Recovered { return sdk.Recovered(r) })
	if c := l.Config; c != nil {
		toEntry := func(e entry) config.Entry { return config.Entry(e) }
		s.Section = &config.Section{
			Choices: config.Choices(c.choices), SkipKinds: c.SkipKinds, FromManifests: c.FromManifests, Labels: c.Labels,
			Deployments: convert(c.Deployments, func(d deployment) config.Deployment { return config.Deployment(d) }),
			Permissions: convert(c.Permissions, toEntry), ClusterPermissions: convert(c.ClusterPermissions, toEntry),
		}
	}
	return s
}

func convert[From, To any](list []From, one func(From) To) (out []To) {
	for _, item := range list {
		out = append(out, one(item))
	}
	return out
}
