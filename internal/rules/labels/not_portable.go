package labels

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// The files are judged as they are: the author of a public bundle knows neither the namespace nor the OLM.
var _ = rule.Bundles.Add(olm.NotPortable, func(b *history.Bundle, report rule.Report) {
	if !b.Checks.IsPortable() {
		return
	}
	x := olm.Expansion{Install: olm.Install{Snapshot: b.Snapshot}, PinnedTo: b.PinnedTo(), Moved: b.Moved}
	if i := slices.IndexFunc(b.Current.All, b.CountsAsStandIn); i >= 0 {
		x.HasStandIns = true
		x.Pos = b.Current.All[i].Pos()
	}
	for _, target := range targets.All {
		report.Add(target.Unportable(x)...)
	}
})
