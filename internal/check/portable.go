package check

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	olmv0 "github.com/olmlabel/olmlabel/internal/olm/v0"
	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
)

const notPortable = "not-portable"

// checkPortable looks at the files as they are: the author of a public bundle knows neither the namespace nor the OLM.
func (c *checker) checkPortable() {
	const fix = `expand with --edit-only, and publish the output of "olmlabel policy" beside the bundle`
	i := slices.IndexFunc(c.Current.All, c.countsAsStandIn)
	switch {
	case len(c.moved) > 0:
		c.found.Addf(notPortable, c.Current.CSV.Pos(c.moved[0].Moved().Path()...), fix, "the bundle is for OLM v1 only, and for one namespace")
		return
	case i < 0:
		return
	}
	first := c.Current.All[i].Pos()
	if pinned := c.pinnedTo(); pinned != "" {
		c.found.Addf(notPortable, first, fix, "the bundle installs only in the namespace %q, so it also fails Red Hat's certification", pinned)
	}
	if olmv1.CanInstall(c.Snapshot) {
		c.found.Addf(notPortable, first, fix, "OLM v1 can install this bundle, and there the stand-ins are duplicates or extra objects")
	}
	if !olmv0.StatesOldest(c.Snapshot) {
		c.found.Addf(notPortable, first, "set minKubeVersion to 1.28.0 or com.redhat.openshift.versions to v4.15, or "+fix,
			"nothing keeps the bundle from clusters before OpenShift 4.15 (OLM 0.28), where stand-ins do not work")
	}
	for _, old := range olmv0.TooOld(c.Snapshot) {
		c.found = slices.DeleteFunc(c.found, func(p diag.Problem) bool { return p == old })
		old.Name = notPortable
		c.found.Add(old)
	}
}
