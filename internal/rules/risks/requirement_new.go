package risks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var requirementNew = rule.ForDiff(rule.Doc{
	Name:     "requirement-new",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds: "A release asks more of the cluster: a later version, an API, or another operator. \"diff\" shows it, " +
		"and \"check\" only if check.severity names it.",
	Why: "The upgrade waits or fails on clusters that lack it.",
	Fix: "Have someone look at it, and accept it for that release.",
	Example: example.Of(
		example.Config("check: {severity: {requirement-new: error}}"),
		example.CSV("minKubeVersion: 1.30.0", "minKubeVersion: 1.33.0")),
}, checkRequirementNew)

// demands are the starts of the paths that say what a cluster must have.
var demands = []string{
	"spec.nativeAPIs", "spec.customresourcedefinitions.required", "spec.apiservicedefinitions.required",
	"dependencies",
}

// demandingProperty matches the properties that say the same.
var demandingProperty = regexp.MustCompile(`olm\.(maxOpenShiftVersion|constraint|\w+\.required)`)

func checkRequirementNew(d *diff.Diff, report rule.Report) {
	for _, c := range d.Bundle {
		isDemand := slices.ContainsFunc(demands, func(start string) bool { return strings.HasPrefix(c.Path, start) }) ||
			demandingProperty.MatchString(c.Path+values.Spell(c.New))
		if c.Path == "spec.minKubeVersion" {
			was, _ := semver.ParseTolerant(fmt.Sprint(cmp.Or(c.Old, "0.0.0")))
			now, err := semver.ParseTolerant(fmt.Sprint(c.New))
			isDemand = err != nil || now.GT(was)
		}
		if c.Path == values.Child("annotations", openshift.Key) {
			was, _ := openshift.ParseRange(fmt.Sprint(c.Old))
			now, _ := openshift.ParseRange(fmt.Sprint(c.New))
			isDemand = !now.Covers(was)
		}
		if isDemand && c.New != nil && c.Words == "" {
			report.Add(risk(d, report, "a new demand on the cluster: %s", c.Detail).In(c.Path))
		}
	}
	kindsOf := func(s diff.Side) sets.Set[string] {
		out := sets.New[string]()
		for _, o := range s.Plan.Objects {
			if manifest.Kinds[o.Kind].NeedsCRD() {
				out.Insert(o.Kind)
			}
		}
		return out
	}
	for _, kind := range sets.List(kindsOf(d.New).Difference(kindsOf(d.Old))) {
		report.Add(risk(d, report, "a new demand on the cluster: it must serve the kind %s", kind).In(kind))
	}
}
