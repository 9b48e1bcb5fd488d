package labels

import (
	"iter"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// A stand-in's rules replace those that reviewers read in the CSV. So what it must hold is worked out from
// the CSV alone, and a manifest counts as one by its name, whatever its file is called or the lock file says.

const expandAgain = `delete the file, and run "olmlabel expand" again`

// generated returns the stand-ins that are right for the bundle. An error in the CSV is reported with the plan.
var generated = rule.Fact(func(b *history.Bundle) map[manifest.ID]*olm.Object {
	namespace := b.Pinned()
	target := b.Settings.Target()
	mode := b.Settings.Mode()
	modes, _ := target.Modes(b.Snapshot, mode)
	objects, _ := target.Objects(olm.Install{
		Snapshot:  b.Snapshot,
		Namespace: namespace,
		Modes:     modes,
		Targets:   mode.Targets,
	})
	out := map[manifest.ID]*olm.Object{}
	for _, o := range objects {
		// A Role or RoleBinding that lacks a namespace has a message of its own.
		if o.StandIn != nil && (namespace != "" || !o.StandIn.NeedsNamespace || o.Namespace != "") {
			out[o.ID()] = o
		}
	}
	return out
})

// standIns yields each manifest that takes the place of a generated object, with that object. The object is nil if OLM
// would generate none of that name.
func standIns(b *history.Bundle) iter.Seq2[*manifest.Manifest, *olm.Object] {
	return func(yield func(*manifest.Manifest, *olm.Object) bool) {
		for _, m := range b.Current.All {
			want := generated(b)[m.ID]
			// An author may ship a Service, an account or the auth-delegator binding. Only the last grants anything.
			grantsInOLMsPlace := want != nil && m.ID.Group == rbacv1.GroupName
			if (b.CountsAsStandIn(m) || grantsInOLMsPlace) && !outdated(b)[m.File] && !yield(m, want) {
				return
			}
		}
	}
}

var _ = rule.Bundles.Add(plan.CoveredPermissions, func(b *history.Bundle, report rule.Report) {
	for m, want := range standIns(b) {
		if want != nil && want.StandIn.Widens != "" && b.CountsAsStandIn(m) {
			report.Addf(m.Pos("metadata", "name"), `run "olmlabel expand" again, which removes it`,
				"%s should be left to OLM: %s", m.ID, want.StandIn.Widens)
		}
	}
})
