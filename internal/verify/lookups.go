package verify

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// appliedPolicies titles the findings that are about the cluster's policies, and about no single operator.
const appliedPolicies = "applied policies"

const remakeAll = `make the policy again with "olmlabel policy --all", and apply it`

// checkLookups tells of the lookups that slow the cluster down, or that nothing needs.
func (a *audit) checkLookups() (found finding.Problems) {
	pos := finding.Pos{File: appliedPolicies}
	for _, lookup := range applied.FindLookups(a.client) {
		remove := "kubectl delete mutatingadmissionpolicy " + lookup.Name
		source, err := a.client.Serves(lookup.Source)
		switch {
		case source == nil && err == nil:
			found.Addf(PolicyUnneeded, pos, `run "`+remove+`", and pass --olm when you make the policy again`,
				"the policy %s looks up the kind %s, which this cluster lacks. The API server logs an error every second",
				lookup.Name, lookup.Source.Kind)
		case !a.needs(lookup):
			found.Addf(PolicyUnneeded, pos, remakeAll+`; or run "`+remove+`"`,
				"the policy %s slows OLM's writes to look up each object's operator, but no value depends on the operator",
				lookup.Name)
		case lookup.TakesLargeKinds:
			found.Addf(PolicyOutdated, pos, remakeAll+`; until then, run "`+remove+`"`,
				"the policy %s is from an earlier olmlabel. It runs for large objects such as CRDs, "+
					"and can make an install time out", lookup.Name)
		}
	}
	for _, p := range a.policies {
		if p.LooksUpLargeKinds() {
			found.Addf(PolicyOutdated, pos, remakeAll+`; to remove it, run "kubectl delete mutatingpolicy `+p.Name+`"`,
				"the Kyverno policy %s is from an earlier olmlabel. It lists the cluster's operators for objects of every kind",
				p.Name)
		}
	}
	return found
}

// needs reports whether the applied policy, and the config if this run has one for all operators, use a lookup.
func (a *audit) needs(lookup applied.Lookup) bool {
	isUsed := slices.ContainsFunc(a.policies, func(p *applied.Policy) bool {
		return p.Name == lookup.Serves && p.AsksWhose()
	})
	if !isUsed || !a.takesAll() || a.Inputs.File == nil {
		return isUsed
	}
	fleet, err := rules.FleetOf(a.Inputs, a.olms, true)
	return err != nil || fleet.DependsOnOperator() // a config without labels says nothing about the policy
}

// checkMissingLookups tells of the lookups that an applied policy relies on, and that are not in force.
func (a *audit) checkMissingLookups() (found finding.Problems) {
	inForce := applied.FindLookups(a.client)
	for _, target := range a.olms {
		name := rules.NameForAll(target)
		isApplied := func(p *applied.Policy) bool { return p.Name == name && p.Engine != "Kyverno" }
		for _, needed := range target.Recogniser().Lookups() {
			lookup := applied.Lookup{Serves: name, Source: needed.GroupKind()}
			isThere := slices.ContainsFunc(inForce, func(l applied.Lookup) bool {
				return l.Serves == lookup.Serves && l.Source == lookup.Source
			})
			if !isThere && slices.ContainsFunc(a.policies, isApplied) && a.needs(lookup) {
				found.Addf(PolicyGone, finding.Pos{File: appliedPolicies}, remakeAll,
					"the policy %s has lost its lookup of %ss, so new objects may miss their operator's values",
					name, needed.Kind)
			}
		}
	}
	return found
}
