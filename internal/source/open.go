package source

import (
	"context"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/dockerfile"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Source is a bundle, and the folder or image that it came from.
type Source struct {
	*rewrite.Bundle
	Disk tree.Disk
	// image is nil for a folder.
	image *image.Bundle
}

// Load reads the bundle to change it, and pulls it if it is an image.
func (r Ref) Load(ctx context.Context, client *image.Client) (*Source, error) {
	return r.open(ctx, client, rewrite.Origin.Load)
}

// Inspect reads the bundle to judge it.
func (r Ref) Inspect(ctx context.Context, client *image.Client) (*Source, error) {
	return r.open(ctx, client, rewrite.Origin.Inspect)
}

func (r Ref) open(
	ctx context.Context, client *image.Client, read func(rewrite.Origin) (*rewrite.Bundle, error),
) (s *Source, err error) {
	s = &Source{Disk: r.Disk}
	switch {
	case r.Err != nil:
		return nil, r.Err
	case r.Files != nil:
		s.Bundle, err = read(rewrite.Origin{Name: r.Name, Files: r.Files})
	case r.IsImage:
		s.image, err = client.Pull(ctx, image.Location(r.Name))
		if err == nil {
			s.Bundle, err = read(rewrite.Origin{Name: r.Name, Files: s.image.Files})
		}
		if err == nil {
			s.Warnings.Add(s.image.Warnings...)
		}
	case r.sharedRoot != "":
		files := tree.WithOneRelease(r.Disk.Dir(r.sharedRoot), releaseFolder(r.Name))
		s.Bundle, err = read(rewrite.Origin{Name: r.sharedRoot, Files: files, Dir: r.sharedRoot})
	default:
		s.Bundle, err = read(rewrite.Origin{Name: r.Name, Files: r.Disk.Dir(r.Name), Dir: r.Name})
	}
	return s, err
}

// History says whether the settings of a bundle's last run are used.
type History int

// The choices.
const (
	// Afresh takes only the profile from the last run, so that the flags and the config file decide all values.
	Afresh History = iota
	// UnlessFlags shows the bundle as it was expanded, unless flags ask what else it could be.
	UnlessFlags
	// Always takes from the last run whatever the flags and the config file leave open.
	Always
)

// Settings resolves the inputs for this bundle.
func (s *Source) Settings(in config.Inputs, history History) (config.Settings, error) {
	if history == Afresh || (history == UnlessFlags && in.HasFlags()) {
		return s.afresh(in)
	}
	return s.Resolve(in, s.Lock.Settings())
}

// afresh keeps the last run's profile, unless a flag chooses otherwise or the config file has no such profile.
func (s *Source) afresh(in config.Inputs) (config.Settings, error) {
	name := s.Lock.Settings().Profile
	own, _ := in.For(s.Dir) // Resolve reports that error
	if _, err := own.File.Profile(name); err == nil || in.Profile != "" || in.NoProfile {
		return s.Resolve(in, config.Settings{Profile: name})
	}
	settings, err := s.Resolve(in, config.Settings{})
	settings.Warnings = append(settings.Warnings, ProfileGone.At(finding.Pos{File: s.Tree.Path(tree.Lock)},
		"pass --config with the file that has the profile, or --no-profile to go without it",
		"the bundle was expanded with the profile %q, which this run cannot find, so its values are left out", name))
	return settings, err
}

// Resolve puts the inputs over the settings of the last run, and warns of a config file that is not among them.
func (s *Source) Resolve(in config.Inputs, last config.Settings) (config.Settings, error) {
	in, err := in.For(s.Dir)
	if err != nil {
		return last, err
	}
	settings, err := in.Resolve(s.Release.Package, last)
	if in.File == nil {
		settings.Warnings = append(settings.Warnings, in.Unread...)
		if s.Dir != "" && s.Lock.Settings().Section == nil && tree.RealPath(s.Dir) != tree.RealPath(".") {
			settings.Warnings = append(settings.Warnings, config.Unread(s.Disk, s.Dir)...)
		}
	}
	return settings, err
}

// Expand computes the labelled bundle.
func (s *Source) Expand(in config.Inputs, history History) (*rewrite.Result, error) {
	settings, err := s.Settings(in, history)
	if err != nil {
		return nil, err
	}
	return s.Bundle.Expand(settings)
}

// Inputs returns the names of the files that the bundle and its settings are read from.
func (s *Source) Inputs(in config.Inputs) []string {
	in, _ = in.For(s.Dir) // resolving the settings reports that error
	names := in.Files()
	for rel := range s.Tree.Files {
		names = append(names, s.Tree.Path(rel))
	}
	return names
}

// Reference returns the name by which a cluster could pull the bundle, or "".
func (s *Source) Reference() string {
	if s.image == nil {
		return ""
	}
	return image.Location(s.Tree.Name).Reference()
}

// Image returns the image that the bundle came from, or nil for a folder.
func (s *Source) Image() *image.Bundle { return s.image }

// Build returns the bundle's image, with the changes of a result. It adds to the result's warnings what the image lacks
// of a folder's Dockerfile.
func (s *Source) Build(r *rewrite.Result) (_ image.Built, err error) {
	img := s.image
	if img == nil {
		labels, warnings := dockerfile.ImageLabels(s.Dir, s.Annotations)
		r.Plan.Warnings.Add(warnings...)
		img, err = image.FromFolder(s.Tree, labels)
		if err != nil {
			return nil, err
		}
	}
	changes := map[string][]byte{}
	for _, c := range r.Diff() {
		changes[c.Path] = tree.Data(c.After)
	}
	return img.Build(changes)
}
