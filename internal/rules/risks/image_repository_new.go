package risks

import (
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var imageRepositoryNew = rule.ForDiff(rule.Doc{
	Name:     "image-repository-new",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds: "A release takes an image from a repository that the earlier release did not use. \"diff\" shows it, " +
		"and \"check\" only if check.severity names it.",
	Why: "A cluster that pulls through a mirror or an allowlist cannot start it.",
	Fix: "Have someone look at it, and accept it for that release.",
	Example: example.Of(
		example.Config("check: {severity: {image-repository-new: error}}"),
		example.CSV("image: example.com/lamp", "image: example.org/lamp")),
}, checkImageRepositoryNew)

func checkImageRepositoryNew(d *diff.Diff, report rule.Report) {
	if further := sets.List(repositoriesOf(d.New).Difference(repositoriesOf(d.Old))); len(further) > 0 {
		report.Add(finding.Listing(further, func(repositories []string) finding.Problem {
			return risk(d, report, "images come from a new repository: %s", strings.Join(repositories, ", "))
		}))
	}
}

// repositoriesOf returns those of the containers' images and of the related images.
func repositoriesOf(s diff.Side) sets.Set[string] {
	csv := yamledit.Tree(s.Plan.Original.CSV.Doc.Root)
	holders := values.Items(csv, "spec", "relatedImages")
	for _, d := range values.Items(csv, field.Deployments...) {
		pod := values.Get(d, "spec", "template", "spec")
		holders = slices.Concat(holders, values.Items(pod, "containers"), values.Items(pod, "initContainers"))
	}
	out := sets.New[string]()
	for _, holder := range holders {
		repository := values.Text(holder, "image")
		if ref, err := name.ParseReference(repository); err == nil {
			repository = ref.Context().Name()
		}
		out.Insert(repository)
	}
	return out.Delete("")
}
