package check

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// checkPortable looks at the files as they are: the author of a public bundle knows neither the namespace nor the OLM.
func (c *checker) checkPortable() {
	x := olm.Expansion{Install: olm.Install{Snapshot: c.Snapshot}, PinnedTo: c.PinnedTo(), Moved: c.Moved}
	if i := slices.IndexFunc(c.Current.All, c.CountsAsStandIn); i >= 0 {
		x.HasStandIns = true
		x.Pos = c.Current.All[i].Pos()
	}
	for _, target := range targets.All {
		for _, problem := range target.Unportable(x) {
			// It takes the place of a note in the same words.
			c.found = slices.DeleteFunc(c.found, func(p finding.Problem) bool { return p.What == problem.What })
			c.found.Add(problem)
		}
	}
	for _, m := range c.Current.All {
		if kind := manifest.Kinds[m.ID.Kind]; kind.NeedsCRD() {
			c.found.Addf(finding.KindNeedsCRD, m.Pos("kind"),
				"let the operator create it where the kind exists, or say that it is required",
				"the install fails on a cluster that lacks the kind %s of %s", m.ID.Kind, kind.Group)
		}
	}
}
