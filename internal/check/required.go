package check

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// probe is a key that no bundle has. Where the plan cannot deliver it, it can deliver none.
const probe = "olmlabel.invalid/probe"

func (c *checker) checkRequired() {
	if len(c.Require) == 0 {
		return
	}
	plan, err := c.reach()
	if err != nil {
		c.cannotRun(err)
		return
	}
	for _, key := range c.Require {
		var beyond []string
		for _, o := range plan.Objects {
			if _, has := c.labelsOf(o)[key]; has || o.InstallModes != nil { // a copy shares the fate of its original
				continue
			}
			if why := c.outOfReach(o, key); why != "" {
				beyond = append(beyond, idOf(o).String()+": "+why)
				continue
			}
			c.add("required-label", c.Set.Locate(o.Kind, o.Name, o.Origin), `declare the label, and run "olmlabel expand"`, "%s lacks the label %s", idOf(o), key)
		}
		if len(beyond) > 0 {
			c.add("beyond-reach", c.Set.CSV.Pos("metadata", "name"), `to label them too, apply the output of "olmlabel policy"`,
				"%s cannot get %s from this bundle", diag.Count(len(beyond), "object"), key).Detail = strings.Join(beyond, "\n")
		}
	}
}

// reach returns the plan with the probe as one more install-level label.
func (c *checker) reach() (_ *bundle.Plan, err error) {
	opts := c.opts
	if last, ok := c.original.LastOptions(); ok && c.Configured {
		last.SkipKinds = nil
		if opts, err = c.Options(last, c.original); err != nil {
			return nil, err
		}
	}
	opts.Labels = labels.Merge(opts.Labels, labels.Set{probe: "x"})
	return c.original.Plan(opts, bundle.InstallMode{})
}

// labelsOf returns the labels that the bundle, as it stands, gives an object.
func (c *checker) labelsOf(o bundle.Object) map[string]string {
	if path := c.Set.DeploymentPath(o.Name); o.Kind == "Deployment" && path != nil {
		return c.Set.CSV.LabelsAt(append(path, "label"))
	}
	if m := c.shipped[idOf(o)]; m != nil && o.Delivery != bundle.Impossible {
		return m.LabelsAt(manifest.Labels)
	}
	return nil
}

// outOfReach returns why the bundle cannot label an object with the options that its author chose, or "".
func (c *checker) outOfReach(o bundle.Object, key string) string {
	_, missing := o.Missing[key]
	switch {
	case o.Skipped[probe] != "":
		return "its kind is skipped"
	case o.Delivery == bundle.Withheld && !c.chosen() && o.Kind != "ServiceAccount":
		return "" // a namespace is all that it takes
	case missing || o.Missing[probe] != "":
		return cmp.Or(o.Reason, "no bundle can label it")
	}
	return ""
}
