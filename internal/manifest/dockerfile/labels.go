package dockerfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

const olmPrefix = "operators.operatorframework.io."

// Differing returns the keys of the labels that have another value among a bundle's annotations.
func (f *File) Differing(annotations map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Labels)), func(key string) bool {
		annotated, has := annotations[key]
		return !has || f.Labels[key].IsUnknown || annotated == f.Labels[key].Text
	})
}

// SpellDifference says how one of those labels differs.
func (f *File) SpellDifference(key string, annotations map[string]string) string {
	return fmt.Sprintf("%s is %q here, and %q in the bundle's annotations", key, f.Labels[key].Text, annotations[key])
}

// IsReadOnlyFromAnnotations holds for the labels that neither opm nor OLM takes from an image.
func IsReadOnlyFromAnnotations(key string) bool {
	rest, isOLMs := strings.CutPrefix(key, olmPrefix)
	return isOLMs && slices.ContainsFunc([]string{"bundle.channel", "metrics.", "test."}, func(start string) bool {
		return strings.HasPrefix(rest, start)
	})
}

// ImageLabels returns the labels for the image of the bundle in a folder: its annotations, and its Dockerfile's other
// labels. The warnings name all else that the Dockerfile would have put into the image.
func ImageLabels(dir string, annotations map[string]string) (labels map[string]string, warnings finding.Problems) {
	labels = maps.Clone(annotations)
	f, err := Find(tree.Disk{}, dir)
	finding.Each(err, func(p *finding.Problem) {
		warnings.Addf(NotCarried, p.Pos, p.Fix, "the image lacks this file's labels: %s", p.What)
	})
	if f == nil || annotations == nil {
		return labels, warnings
	}
	at := func(line int) finding.Pos { return finding.Pos{File: f.Name, Line: line} }
	const buildIt = "build the image with a container engine, and give olmlabel that image"
	for _, key := range slices.Sorted(maps.Keys(f.Labels)) {
		_, isAnnotated := annotations[key]
		if value := f.Labels[key]; value.IsUnknown && !isAnnotated {
			warnings.Addf(NotCarried, at(value.Line), "give the ARG a default, or "+buildIt,
				"the image lacks the label %s, which needs a build argument", key)
		} else if !isAnnotated {
			labels[key] = value.Text
		}
	}
	for _, key := range f.Differing(annotations) {
		p := NotCarried.At(at(f.Labels[key].Line), "make the two agree",
			"%s; the image has the annotation's value", f.SpellDifference(key, annotations))
		if strings.HasPrefix(key, olmPrefix) { // OLM and opm go by the annotations, so those are right
			p = p.AsNote()
		}
		warnings.Add(p)
	}
	if f.Base.Text != "scratch" {
		warnings.Addf(NotCarried, at(f.Base.Line), buildIt, "the image lacks the files and labels of %s", f.Base.Text)
	}
	carried := []string{tree.Manifests, tree.Metadata, manifest.ScorecardIn(annotations)}
	for _, c := range f.Copies {
		isCarried := func(dir string) bool { return dir != "" && strings.HasPrefix(c.To+"/", "/"+dir+"/") }
		if !slices.ContainsFunc(carried, isCarried) {
			warnings.Addf(NotCarried, at(c.Line), buildIt, "the image lacks the copy of %s in %s", c.From, c.To)
		}
	}
	return labels, warnings
}
