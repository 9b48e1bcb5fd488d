package labels

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// RequiredLabel holds for published releases too: a team asks for it.
var RequiredLabel = rule.ForBundle(rule.Doc{
	Name:     "required-label",
	Family:   finding.OfLabels,
	Severity: finding.Error,
	Finds:    "An object that the bundle could label lacks a key that --require or check.require names.",
	Why:      "The object would be on the cluster without that key.",
	Fix:      `Declare the label, and run "olmlabel expand".`,
	Example:  example.Of(example.Expand(), example.Pass("--require cost-centre")),
}, checkRequiredLabel)

func checkRequiredLabel(b *history.Bundle, report rule.Report) {
	report.CannotRun(b.Tree.Name, required(b).err)
	for _, lack := range required(b).lacks {
		if lack.whyNot == "" {
			report.Add(report.At(lack.Pos(b.Snapshot), `declare the label, and run "olmlabel expand"`,
				"%s lacks the label %s", lack.ID(), lack.key).In(lack.ID().String() + " " + lack.key))
		}
	}
}

// lack is a required key that an object does not get.
type lack struct {
	*plan.Object
	key string
	// whyNot says why the bundle cannot label the object. It is empty if it can.
	whyNot string
}

type requirements struct {
	plan  *plan.Plan
	lacks []lack
	err   error
}

func requiredKeys(b *history.Bundle) (keys []string) {
	for _, key := range b.Checks.Require {
		keys = append(keys, key.Value)
	}
	return sets.List(sets.New(keys...))
}

var required = rule.Fact(func(b *history.Bundle) (r requirements) {
	if b.Plan == nil || len(b.Checks.Require) == 0 {
		return r
	}
	r.plan, r.err = trustedPlan(b)
	if r.err != nil {
		return r
	}
	for _, key := range requiredKeys(b) {
		for _, o := range r.plan.Objects {
			_, has := labelsOf(b, o)[key]
			_, isPlanned := o.Labels().Values[key]
			isDrift := isPlanned && outdated(b)[o.File]
			if !has && !isDrift && o.CopyOf == nil { // a copy shares the fate of its original
				r.lacks = append(r.lacks, lack{o, key, outOfReach(b, o, key)})
			}
		}
	}
	return r
})

// trustedPlan skips no kind on the word of a lock file, if there is a config file to say so.
func trustedPlan(b *history.Bundle) (*plan.Plan, error) {
	last := b.Lock.Settings()
	if len(last.SkipKinds) == 0 || b.Given.File == nil {
		return b.Plan, nil
	}
	last.SkipKinds = nil
	settings, err := b.Given.Resolve(b.Release.Package, last)
	if err != nil {
		return nil, err
	}
	return plan.New(b.Snapshot, settings, olm.InstallMode{})
}

// labelsOf returns the labels that the bundle, as it stands, gives an object.
func labelsOf(b *history.Bundle, o *plan.Object) map[string]string {
	if o.Purpose == olm.Workload {
		return b.Current.CSV.Strings(field.Labels.Path(field.Deployment, o.Deployment.Position))
	}
	if m := b.Current.Find(o.ID()); m != nil && o.Delivery != plan.Impossible {
		return m.Labels()
	}
	return nil
}

// outOfReach returns why the bundle cannot label an object with the options that its author chose, or "".
func outOfReach(b *history.Bundle, o *plan.Object, key string) string {
	_, missing := o.Labels().Missing[key]
	switch {
	case o.SkippedBy == plan.SkippedByKind:
		return "its kind is skipped"
	case o.SkippedBy != "":
		return o.SkippedBy + " skips it"
	case o.Blocked == olm.NeedsNamespace && !b.Settings.HasRoute():
		return "" // a namespace is all that it takes
	case missing:
		return o.Labels().Reason()
	}
	return string(o.Blocked)
}
