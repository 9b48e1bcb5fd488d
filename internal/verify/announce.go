package verify

import (
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// announce tells of what the writes will do besides the obvious, before the first of them.
func (a *audit) announce() {
	vendors := map[string]bool{}
	var annotated, restarted []string
	for _, op := range a.chosen {
		if !op.isDeclared {
			continue
		}
		for _, it := range op.items {
			m := a.mendFor(it)
			for key := range m.patch().Labels {
				if op.rebuilt && it.isVendors(field.Slot{Field: field.Labels}, key) {
					vendors[key] = true
				}
			}
			if it.Purpose == olm.Workload && len(m.patch().Annotations) > 0 {
				annotated = append(annotated, it.live.GetName())
			}
			if m.restarts && m.isNeeded() {
				restarted = append(restarted, it.live.GetName())
			}
		}
	}
	a.say(rules.VendorLabelsSpread, slices.Sorted(maps.Keys(vendors)), keepVendorsOff,
		"--fix also copies the vendor's own labels from deployments to other objects: %s")
	a.say(DeploymentAnnotated, annotated, "none is needed, and no pod restarts",
		"a change of annotations bumps the generation of %s. On OLM v0 the CSV is then Failed for a moment")
	a.say(rules.PodsRestart, restarted, "run it when the operators may restart",
		"the applied policy changes the pod template of %s, which restarts the pods")
}

func (a *audit) say(check *finding.Check, names []string, fix, format string) {
	if len(names) > 0 && a.Announce != nil && a.checks.IsOn(check) {
		a.Announce(check.At(finding.Pos{File: beforeWriting}, fix, format, finding.Some(names)))
	}
}
