package fbc

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/source"
)

// Relabeler pulls, expands and pushes the images of entries.
type Relabeler struct {
	Client *image.Client
	// Repository may be a template.
	Repository string
	Inputs     config.Inputs
	// DryRun pushes nothing.
	DryRun bool
}

// Validate checks the repository's name.
func (r Relabeler) Validate() error {
	if r.Repository == "" {
		return diag.Errorf(diag.Pos{File: "--push-to"}, "name a repository that you may push to", "the flag is missing")
	}
	_, err := r.target(label.AnyRelease, "tag")
	return err
}

func (r Relabeler) target(release label.Release, tag string) (image.Location, error) {
	pos := diag.Pos{File: "--push-to"}
	repository, err := release.Expand(pos, "it", strings.TrimPrefix(r.Repository, image.Docker))
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(repository, "oci:") || strings.ContainsAny(repository[strings.LastIndex(repository, "/")+1:], ":@") {
		return "", diag.Errorf(pos, "give HOST/REPOSITORY, without a tag: each bundle gets its own", "%q is not a repository", r.Repository)
	}
	l := image.Location(image.Docker + repository + ":" + tag)
	return l, r.Client.CheckTarget(l)
}

var unsafeInTag = regexp.MustCompile(`[^\w.-]`)

// Relabel updates an entry in memory, once its new image is pushed. It returns the expansion, and that image.
func (r Relabeler) Relabel(ctx context.Context, e *Entry) (result *rewrite.Result, pushed string, err error) {
	if e.Image == "" {
		return nil, "", diag.Errorf(e.Pos, `build one with "olmlabel expand --push", and name it here`,
			"%s has no image, and from inlined objects OLM installs the RBAC without labels", e.Name)
	}
	src, err := source.Ref{Name: image.Docker + e.Image, IsImage: true}.Load(ctx, r.Client)
	if err != nil {
		return nil, "", err
	}
	if result, err = src.Expand(r.Inputs, source.Afresh); err != nil {
		return nil, "", err
	}
	if src.CSV.Name != e.Name {
		return nil, "", diag.Errorf(e.Pos, "correct the entry's image", "the image of %s holds another bundle, %s", e.Name, src.CSV.Name)
	}
	built, err := src.Build(result)
	if err != nil {
		return nil, "", err
	}
	digest, err := built.Digest()
	if err != nil {
		return nil, "", err
	}
	// Registries collect images without a tag. With the digest in it, a later run never takes this one's away.
	tag := fmt.Sprintf("%.100s-%.12s", unsafeInTag.ReplaceAllString(e.Name, "_"), digest.Hex)
	target, err := r.target(label.Release{Package: e.Package, Name: e.Name, Version: src.CSV.Version}, tag)
	if err == nil {
		pushed, err = r.Client.Pin(target, built)
	}
	if err == nil {
		err = e.Update(pushed, result)
	}
	if err == nil && !r.DryRun && pushed != e.Image {
		_, err = r.Client.Push(ctx, target, built)
	}
	return result, pushed, err
}
