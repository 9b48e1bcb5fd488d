package check

import (
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

func (c *checker) checkRequired() {
	keys := slices.Clone(c.Require)
	for _, key := range c.Checks.Require {
		keys = append(keys, key.Value)
	}
	if len(keys) == 0 {
		return
	}
	p, err := c.trustedPlan()
	if err != nil {
		c.cannotRun(err)
		return
	}
	for _, key := range keys {
		c.requireOnObjects(p, key)
		c.requireOnPods(key)
	}
}

func (c *checker) requireOnObjects(p *plan.Plan, key string) {
	var beyond, fixes []string
	for _, o := range p.Objects {
		if _, has := c.labelsOf(o)[key]; has || o.CopyOf != nil { // a copy shares the fate of its original
			continue
		}
		if _, planned := o.Labels().Values[key]; planned && c.outdated[o.File] {
			continue
		}
		if why := c.outOfReach(o, key); why != "" {
			beyond = append(beyond, o.ID().String()+": "+why)
			if fix := howToReach(p, o, key); !slices.Contains(fixes, fix) {
				fixes = append(fixes, fix)
			}
			continue
		}
		c.found.Addf(finding.RequiredLabel, o.Pos(c.Snapshot), `declare the label, and run "olmlabel expand"`,
			"%s lacks the label %s", o.ID(), key)
	}
	if len(beyond) > 0 {
		c.found.Add(finding.BeyondReach.At(c.NamePos(), strings.Join(fixes, "; "),
			"%s cannot get %s from this bundle", finding.Count(len(beyond), "object"), key).WithDetail(beyond...))
	}
}

// howToReach names a policy only where one would add the key.
func howToReach(p *plan.Plan, o *plan.Object, key string) string {
	value, wanted := o.Labels().Wanted()[key]
	switch {
	case o.SkippedBy != "":
		return "to label the skipped objects, remove the skip"
	case slices.Contains(o.Labels().Conflicts, key):
		return "where a selector is in the way, use another key"
	case !wanted:
		return `to label them too, declare the label for all objects, and apply the output of "olmlabel policy"`
	case p.GoesStale(o, field.Labels, key, value):
		return "even a policy leaves a version off the objects that do not say which version they are of"
	}
	return `to label them too, apply the output of "olmlabel policy"`
}

// requireOnPods only notes: pods are no object of the bundle's, but a cluster's own rules often look at them.
func (c *checker) requireOnPods(key string) {
	var lacking []string
	for i, d := range c.CSV.Deployments {
		if _, has := c.Current.CSV.Strings(field.Labels.Path(field.Pods, i))[key]; !has {
			lacking = append(lacking, d.Name)
		}
	}
	if len(lacking) > 0 {
		c.found.Addf(finding.PodsLackLabel, c.InstallPos("deployments"),
			"if pods need it too, declare it and expand with --pods",
			"the pods of %s lack %s, which is no error: --require does not apply to pods", finding.Some(lacking), key)
	}
}

// trustedPlan skips no kind on the word of a lock file, if there is a config file to say so.
func (c *checker) trustedPlan() (*plan.Plan, error) {
	last := c.Lock.Settings()
	if len(last.SkipKinds) == 0 || c.Given.File == nil {
		return c.Plan, nil
	}
	last.SkipKinds = nil
	settings, err := c.Given.Resolve(c.Release.Package, last)
	if err != nil {
		return nil, err
	}
	return plan.New(c.Snapshot, settings, olm.InstallMode{})
}

// labelsOf returns the labels that the bundle, as it stands, gives an object.
func (c *checker) labelsOf(o *plan.Object) map[string]string {
	if o.Purpose == olm.Workload {
		return c.Current.CSV.Strings(field.Labels.Path(field.Deployment, o.Deployment.Position))
	}
	if m := c.Current.Find(o.ID()); m != nil && o.Delivery != plan.Impossible {
		return m.Labels()
	}
	return nil
}

// outOfReach returns why the bundle cannot label an object with the options that its author chose, or "".
func (c *checker) outOfReach(o *plan.Object, key string) string {
	_, missing := o.Labels().Missing[key]
	switch {
	case o.SkippedBy == plan.SkippedByKind:
		return "its kind is skipped"
	case o.SkippedBy != "":
		return o.SkippedBy + " skips it"
	case o.Blocked == olm.NeedsNamespace && !c.Settings.HasRoute():
		return "" // a namespace is all that it takes
	case missing:
		return o.Labels().Reason()
	}
	return string(o.Blocked)
}
