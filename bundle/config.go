package bundle

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// Config is an olmlabel.yaml file.
type Config struct {
	name string
	file *config.File
}

// ParseConfig reads a config file. The name is used in messages, and to find its fromManifests.
func ParseConfig(name string, data []byte) (*Config, error) {
	file, err := config.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return &Config{name, file}, nil
}

// Apply returns opts with the file's settings for b's package over them. What opts had from an earlier
// config file, by way of LastOptions, is taken out first, unless this one is only for checks.
func (c *Config) Apply(opts Options, b *Bundle) (Options, error) {
	if c.file.OnlyChecks() {
		return opts, nil
	}
	if old := opts.config; old != nil {
		if old.Chooses() {
			opts.Namespace, opts.AnyNamespace, opts.EditOnly = "", false, false
		}
		if old.FromManifests != "" {
			opts.recovered = nil
		}
		opts.ServiceAccounts = opts.ServiceAccounts && old.ServiceAccounts == nil
		opts.Pods = opts.Pods && old.Pods == nil
	}
	s := c.file.For(b.release.Package)
	opts.config, opts.warnings = &s, c.file.NearMisses(b.release.Package)
	if s.Chooses() {
		opts.Namespace, opts.AnyNamespace, opts.EditOnly = "", s.AnyNamespace, s.EditOnly
		if s.Namespace != nil {
			opts.Namespace = s.Namespace.Value
		}
	}
	if s.ServiceAccounts != nil {
		opts.ServiceAccounts = *s.ServiceAccounts
	}
	opts.ServiceAccounts = opts.ServiceAccounts && !opts.EditOnly
	if s.Pods != nil {
		opts.Pods = *s.Pods
	}
	opts.Labels = maps.Clone(opts.Labels)
	maps.DeleteFunc(opts.Labels, func(k, _ string) bool { _, declared := s.Labels[k]; return declared })
	opts.SkipKinds = slices.Clone(opts.SkipKinds)
	if s.FromManifests == "" || opts.FromManifests != nil {
		return opts, nil
	}
	name := s.FromManifests
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(c.name), name)
	}
	data, err := tree.ReadInputFile(name)
	if err == nil {
		opts.FromManifests, err = ParseManifests(name, data)
	}
	return opts, err
}
