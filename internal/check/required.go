package check

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

func (c *checker) checkRequired() {
	if len(c.Require) == 0 {
		return
	}
	p, err := c.trustedPlan()
	if err != nil {
		c.cannotRun(err)
		return
	}
	for _, key := range c.Require {
		var beyond []string
		for _, o := range p.Objects {
			if _, has := c.labelsOf(o)[key]; has || o.CopyOf != nil { // a copy shares the fate of its original
				continue
			}
			if _, planned := o.Labels().Values[key]; planned && c.outdated[o.File] {
				continue
			}
			if why := c.outOfReach(o, key); why != "" {
				beyond = append(beyond, o.ID().String()+": "+why)
				continue
			}
			c.found.Addf("required-label", o.Pos(c.Snapshot), `declare the label, and run "olmlabel expand"`, "%s lacks the label %s", o.ID(), key)
		}
		if len(beyond) > 0 {
			finding := diag.Named("beyond-reach", c.NamePos(), `to label them too, apply the output of "olmlabel policy"`,
				"%s cannot get %s from this bundle", diag.Count(len(beyond), "object"), key)
			finding.Detail = strings.Join(beyond, "\n")
			c.found.Add(finding)
		}
	}
}

// trustedPlan skips no kind on the word of a lock file, if there is a config file to say so.
func (c *checker) trustedPlan() (*plan.Plan, error) {
	last := c.Lock.Settings()
	if len(last.SkipKinds) == 0 || c.Inputs.File == nil {
		return c.plan, nil
	}
	last.SkipKinds = nil
	settings, err := c.Inputs.Resolve(c.Release.Package, last)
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
	case o.Blocked == olm.NeedsNamespace && !c.settings.HasRoute():
		return "" // a namespace is all that it takes
	case missing:
		return o.Labels().Reason()
	}
	return string(o.Blocked)
}
