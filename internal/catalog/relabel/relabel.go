package relabel

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Relabeler pulls, expands and pushes the images of entries.
type Relabeler struct {
	Client *image.Client
	// Repository may be a template.
	Repository string
	Inputs     config.Inputs
	// DryRun pushes nothing.
	DryRun bool
	// Revert takes the labels out again.
	Revert bool
}

// Validate checks the repository's name.
func (r Relabeler) Validate() error {
	if r.Repository == "" && r.Revert {
		return nil
	}
	if r.Repository == "" {
		return finding.Errorf(finding.Pos{File: "--push-to"}, "name a repository that you may push to", "the flag is missing")
	}
	_, err := r.target(label.AnyRelease, "tag")
	return err
}

func (r Relabeler) target(release label.Release, tag string) (image.Location, error) {
	pos := finding.Pos{File: "--push-to"}
	repository, err := release.Expand(pos, "it", strings.TrimPrefix(r.Repository, image.Docker))
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(repository, "oci:") ||
		strings.ContainsAny(repository[strings.LastIndex(repository, "/")+1:], ":@") {
		return "", finding.Errorf(pos, "give HOST/REPOSITORY, without a tag: each bundle gets its own",
			"%q is not a repository", r.Repository)
	}
	l := image.Location(image.Docker + repository + ":" + tag)
	return l, r.Client.CheckTarget(l)
}

var unsafeInTag = regexp.MustCompile(`[^\w.-]`)

// Fate is what became of an entry's image. It completes "N images ...".
type Fate string

// The fates.
const (
	Pushed        Fate = "pushed"
	ToPush        Fate = "to push"
	AlreadyPushed Fate = "already pushed"
	Restored      Fate = "back at the original"
	Untouched     Fate = "not relabelled, and left alone"
)

// Done is the result for one entry. Result is nil unless the bundle was expanded.
type Done struct {
	Fate     Fate
	Result   *rewrite.Result
	Warnings []finding.Problem
}

// Run updates an entry in memory, once its new image is pushed.
func (r Relabeler) Run(ctx context.Context, e *Entry) (Done, error) {
	src, err := e.Load(ctx, r.Client)
	if err != nil {
		return Done{}, err
	}
	if r.Revert {
		return r.revert(ctx, e, src)
	}
	result, err := src.Expand(r.Inputs, source.Afresh)
	if err != nil {
		return Done{}, err
	}
	if src.Image().Origin() == "" && !r.isOurs(e, src) {
		src.Image().SetOrigin(e.Ref)
	}
	fate, err := r.push(ctx, e, src, result)
	return Done{fate, result, result.Plan.EnabledWarnings()}, err
}

func releaseOf(e *Entry, src *source.Source) label.Release {
	return label.Release{Package: e.Package, Name: e.Name, Version: src.CSV.Version}
}

// isOurs reports whether an entry's image is expanded, and in the repository that new ones go to.
func (r Relabeler) isOurs(e *Entry, src *source.Source) bool {
	target, err := r.target(releaseOf(e, src), "tag")
	return err == nil && src.Lock != nil && strings.HasPrefix(e.Ref, strings.TrimSuffix(target.Reference(), ":tag")+"@")
}

func (r Relabeler) revert(ctx context.Context, e *Entry, src *source.Source) (Done, error) {
	origin := src.Image().Origin()
	switch {
	case origin != "" && !e.hasCopies:
		return Done{Fate: Restored}, e.update(origin, nil, nil)
	case origin != "":
		original, err := (&catalog.Image{Name: e.Name, Ref: origin, Pos: e.Pos}).Load(ctx, r.Client)
		if err != nil {
			return Done{}, err
		}
		return Done{Fate: Restored, Warnings: original.Warnings}, e.update(origin, src.Current.CSV, original.AsItIs())
	case src.Lock == nil:
		return Done{Fate: Untouched}, nil
	case !r.isOurs(e, src):
		return Done{Fate: Untouched, Warnings: []finding.Problem{OriginUnknown.At(e.Pos,
			"if the labels are yours, give its repository with --push-to, and a copy without them is pushed there",
			"%s is expanded, but its image does not say which it was made of", e.Name)}}, nil
	}
	result, err := src.Revert()
	if err != nil {
		return Done{}, err
	}
	fate, err := r.push(ctx, e, src, result)
	return Done{Fate: fate, Warnings: result.Plan.EnabledWarnings()}, err
}

func (r Relabeler) push(ctx context.Context, e *Entry, src *source.Source, result *rewrite.Result) (Fate, error) {
	built, err := src.Build(result)
	if err != nil {
		return "", err
	}
	digest, err := built.Digest()
	if err != nil {
		return "", err
	}
	// Registries collect images without a tag. With the digest in it, a later run never takes this one's away.
	target, err := r.target(releaseOf(e, src),
		fmt.Sprintf("%.100s-%.12s", unsafeInTag.ReplaceAllString(e.Name, "_"), digest.Hex))
	if err != nil {
		return "", err
	}
	pinned, err := r.Client.Pin(target, built)
	if err == nil {
		err = e.update(pinned, src.Current.CSV, result)
	}
	switch {
	case err != nil || pinned == e.Ref:
		return AlreadyPushed, err
	case r.DryRun:
		return ToPush, nil
	}
	if has, err := r.Client.Has(ctx, target, built); has || err != nil {
		return AlreadyPushed, err
	}
	_, err = r.Client.Push(ctx, target, built)
	return Pushed, err
}
