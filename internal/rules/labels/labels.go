// Package labels holds the rules that ask whether a bundle delivers its labels, and changes nothing else.
package labels

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// outdated returns the unedited stand-ins of a bundle whose version has changed since it was expanded. They are
// reported only as drift.
var outdated = rule.Fact(func(b *history.Bundle) map[string]bool {
	if b.Lock == nil || !b.Checks.IsOn(finding.Checks[drift]) || len(pending(b).changes) == 0 {
		return nil
	}
	unedited := b.Unedited()
	maps.DeleteFunc(unedited, func(_ string, is bool) bool { return !is })
	// If a script replaced the version everywhere, only the hashes in the names still tell of the old one.
	planned := map[string]*plan.Object{}
	for _, o := range b.Plan.Objects {
		if o.Delivery == plan.ByStandIn {
			planned[o.File] = o
		}
	}
	onlyRenamed := func(m *manifest.Manifest) bool {
		o := planned[m.File]
		return unedited[m.File] && o != nil && o.IsRole() && o.Name != m.ID.Name &&
			equality.Semantic.DeepEqual(m.RBAC.Rules, o.Entries[0].Rules) &&
			b.PinnedTo() == b.Plan.PinnedTo
	}
	if b.Lock.CSV == b.CSV.Name && !slices.ContainsFunc(b.StandIns, onlyRenamed) {
		return nil
	}
	return unedited
})

// work is what expand, or revert, has yet to do to a bundle.
type work struct {
	changes []fsedit.Change
	err     error
}

var pending = rule.Fact(func(b *history.Bundle) work {
	if !b.UsesOlmlabel() {
		return work{}
	}
	if b.PublishErr != nil {
		return work{err: b.PublishErr}
	}
	r, err := b.Apply(b.Plan)
	if b.Plan.RequireLabels() != nil {
		r, err = b.Revert()
	}
	if err != nil {
		return work{err: err}
	}
	return work{changes: slices.DeleteFunc(r.Changes(), func(change fsedit.Change) bool { return !matters(change) })}
})

// matters reports whether a change is one for a cluster. What a formatter did is no drift, nor is a lock file
// that spells the same labels differently.
func matters(c fsedit.Change) bool {
	return c.Path != lock.Path && !yamledit.SameMeaning(tree.Data(c.Before), tree.Data(c.After))
}
