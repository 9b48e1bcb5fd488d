package check

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/dockerfile"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// checkDockerfile compares the image's labels with the annotations. Some tools read the one, and some the other.
func (c *checker) checkDockerfile() {
	if c.Dir == "" {
		return
	}
	f, err := dockerfile.Find(tree.Disk{}, c.Dir)
	finding.Each(err, func(p *finding.Problem) { c.found.Addf(finding.DockerfileDiffers, p.Pos, p.Fix, "%s", p.What) })
	if f == nil {
		return
	}
	keys := slices.DeleteFunc(f.Differing(c.Annotations), dockerfile.IsReadOnlyFromAnnotations)
	if len(keys) == 0 {
		return
	}
	var differences []string
	for _, key := range keys {
		differences = append(differences, f.SpellDifference(key, c.Annotations))
	}
	c.found.Addf(finding.DockerfileDiffers, finding.Pos{File: f.Name, Line: f.Labels[keys[0]].Line}, "make the two agree",
		"%s", strings.Join(differences, "; "))
}
