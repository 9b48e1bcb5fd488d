package check

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// A stand-in's rules replace those that reviewers read in the CSV. So what it must hold is worked out from
// the CSV alone, and a manifest counts as one by its name, whatever its file is called or the lock file says.

const expandAgain = `delete the file, and run "olmlabel expand" again`

// generated returns the stand-ins that are right in a namespace. An error in the CSV is reported with the plan.
func (c *checker) generated(namespace string) map[manifest.ID]*olm.Object {
	target := c.Settings.Target()
	mode := c.Settings.Mode()
	modes, _ := target.Modes(c.Snapshot, mode)
	objects, _ := target.Objects(olm.Install{
		Snapshot:  c.Snapshot,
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
}

func (c *checker) checkStandIns(namespace string) {
	generated := c.generated(namespace)
	unedited := c.Unedited()
	planned := map[manifest.ID]*plan.Object{}
	if c.Plan != nil {
		for _, o := range slices.Backward(c.Plan.Objects) {
			planned[o.ID()] = o
		}
	}
	for _, m := range c.Current.All {
		if c.outdated[m.File] {
			continue
		}
		want, isGenerated := generated[m.ID]
		// An author may ship a Service, an account or the auth-delegator binding. Only the last grants anything.
		grantsInOLMsPlace := isGenerated && m.ID.Group == rbacv1.GroupName
		if !c.CountsAsStandIn(m) && !grantsInOLMsPlace {
			continue
		}
		if !isGenerated {
			c.found.Addf(finding.StandInOrphaned, m.Pos("metadata", "name"), expandAgain,
				"OLM would not generate %s from this CSV, so it would be installed on top of what the CSV asks for", m.ID)
			continue
		}
		if why := want.StandIn.Widens; why != "" && c.CountsAsStandIn(m) {
			c.found.Addf(plan.CoveredPermissions, m.Pos("metadata", "name"), `run "olmlabel expand" again, which removes it`,
				"%s should be left to OLM: %s", m.ID, why)
		}
		isUnedited, isInLock := unedited[m.File]
		c.checkContent(m, want.StandIn, isInLock && !isUnedited)
		if namespace == "" && want.StandIn.NeedsNamespace {
			c.found.Addf(finding.StandInDiffers, m.Pos("metadata"), expandAgain,
				"%s names no namespace, so OLM would not copy it to the namespaces that the operator watches", m.ID)
		}
		if c.Plan != nil && want.IsRole() {
			c.checkAggregation(m, planned[m.ID])
		}
	}
	if len(c.outdated) == 0 {
		c.checkNoneMissing(generated)
	}
}

// checkContent compares a manifest with what OLM would generate. An author's own may have other metadata.
func (c *checker) checkContent(m *manifest.Manifest, want *olm.StandIn, isEdited bool) {
	differences := standin.Differences(m.Doc, want.Manifest)
	if isEdited && len(differences) == 0 {
		c.found.Addf(finding.StandInDiffers, m.LabelPos(), "declare the labels, "+expandAgain,
			"the labels of %s were edited by hand", m.ID)
	}
	for _, path := range differences {
		if c.CountsAsStandIn(m) || path[0] != "metadata" {
			c.found.Addf(finding.StandInDiffers, m.Pos(path...), expandAgain,
				"%s of %s is not what OLM would generate from the CSV", strings.Join(path, "."), m.ID)
		}
	}
}

// checkAggregation catches the one sort of label that grants rights.
func (c *checker) checkAggregation(m *manifest.Manifest, planned *plan.Object) {
	labels := m.Labels()
	declared := map[string]string{}
	if planned != nil {
		declared = planned.Labels().Wanted()
	}
	for _, k := range slices.Sorted(maps.Keys(labels)) {
		if v, ok := declared[k]; c.Current.MayAggregate(k) && (!ok || v != labels[k]) {
			c.found.Addf(finding.StandInDiffers, m.LabelPos(k),
				expandAgain+", or declare the label on its clusterPermissions entry",
				"%s would hand its rules to other roles through %s, which nothing declares", m.ID, k)
		}
	}
}

func (c *checker) checkNoneMissing(generated map[manifest.ID]*olm.Object) {
	for id, o := range generated {
		if o.StandIn.Replaces(c.Moved) && c.Current.Find(id) == nil {
			c.found.Addf(finding.StandInMissing, o.Pos(c.Snapshot), `run "olmlabel expand" again`,
				"%s has no stand-in, and the CSV's permissions are moved, so nothing would create it", id)
		}
	}
	if c.Plan == nil || !c.IsExpanded() {
		return
	}
	for _, o := range c.Plan.Objects {
		if o.Delivery == plan.ByStandIn && !o.StandIn.Replaces(c.Moved) && c.Current.Find(o.ID()) == nil {
			c.found.Addf(finding.StandInMissing, o.Pos(c.Snapshot), `run "olmlabel expand" again`,
				"%s has no stand-in, so OLM would create it without your labels", o.ID())
		}
	}
}
