package check

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/standin"
	"github.com/olmlabel/olmlabel/rbac"
	"github.com/olmlabel/olmlabel/webhooks"
)

// A stand-in's rules replace those that reviewers read in the CSV. So what it must hold is worked out from
// the CSV alone, and a manifest counts as one by its name, whatever its file is called or the lock file says.

const expandAgain = `delete the file, and run "olmlabel expand" again`

// hashed matches the end of a generated name. The hash has 38 digits, and now and then a few less.
var hashed = regexp.MustCompile(`-[0-9a-zA-Z]{33,38}$`)

// countsAsStandIn goes by the name of the file, or of the object.
func countsAsStandIn(m *manifest.Manifest) bool {
	hash := hashed.FindString(m.ID.Name)
	// Other hashes in names, such as those of Helm and kustomize, are in lower case.
	return manifest.IsStandIn(m.File) || m.ID.Group == rbacv1.GroupName && hash != strings.ToLower(hash)
}

// generated returns what OLM makes of the CSV in a namespace. An error in the CSV is reported with the plan.
func (c *checker) generated(namespace string) map[manifest.ID]standin.Object {
	out := map[manifest.ID]standin.Object{}
	add := func(objects ...standin.Object) {
		for _, o := range objects {
			gvk := o.GetObjectKind().GroupVersionKind()
			out[manifest.ID{Group: gvk.Group, Kind: gvk.Kind, Name: o.GetName()}] = o
		}
	}
	for _, a := range rbac.Accounts(c.CSV) {
		add(a.Manifest)
	}
	roles, _ := rbac.Roles(c.CSV, namespace)
	for _, g := range roles {
		add(g.Role, g.Binding)
	}
	clusterRoles, _ := rbac.ClusterRoles(c.CSV, namespace)
	servers, _ := webhooks.Servers(c.CSV, namespace)
	for _, s := range servers {
		if add(s.Service); namespace != "" {
			add(s.AuthDelegator)
		}
	}
	for _, g := range clusterRoles {
		if namespace != "" {
			add(g.Role, g.Binding)
		}
	}
	return out
}

func (c *checker) checkStandIns(namespace string) {
	generated := c.generated(namespace)
	prints := c.lock.Fingerprints()
	planned := map[manifest.ID]bundle.Object{}
	if c.plan != nil {
		for _, o := range slices.Backward(c.plan.Objects) {
			planned[idOf(o)] = o
		}
	}
	for _, m := range c.Set.All {
		want, ok := generated[m.ID]
		// An author may ship a Service, an account or the auth-delegator binding. Only the last grants anything.
		authors := !countsAsStandIn(m)
		if authors && (!ok || m.ID.Group != rbacv1.GroupName) {
			continue
		}
		if !ok {
			c.add("stand-in-orphaned", m.Pos("metadata", "name"), expandAgain,
				"OLM would not generate %s from this CSV, so it would be installed on top of what the CSV asks for", m.ID)
			continue
		}
		differences := standin.Differences(m.Doc, want)
		if recorded, ok := prints[m.File]; ok && len(differences) == 0 && !slices.Contains(recorded, standin.Fingerprint(m.Doc)) {
			c.add("stand-in-differs", m.Pos(manifest.Labels...), "declare the labels, "+expandAgain, "the labels of %s were edited by hand", m.ID)
		}
		for _, path := range differences {
			if !authors || path[0] != "metadata" {
				c.add("stand-in-differs", m.Pos(path...), expandAgain, "%s of %s is not what OLM would generate from the CSV", strings.Join(path, "."), m.ID)
			}
		}
		if namespace == "" && strings.HasPrefix(m.ID.Kind, "Role") && !rbac.StaysHome(c.CSV) {
			c.add("stand-in-differs", m.Pos("metadata"), expandAgain, "%s names no namespace, so OLM would not copy it to the namespaces that the operator watches", m.ID)
		}
		if c.plan != nil && strings.HasSuffix(m.ID.Kind, "Role") {
			c.checkAggregation(m, planned[m.ID])
		}
	}
	c.checkNoneMissing()
}

// checkAggregation catches the one sort of label that grants rights.
func (c *checker) checkAggregation(m *manifest.Manifest, planned bundle.Object) {
	labels := m.LabelsAt(manifest.Labels)
	for _, k := range slices.Sorted(maps.Keys(labels)) {
		if c.Set.MayAggregate(k) && (planned.Labels[k] != labels[k] || planned.Sources[k] == bundle.FromManifest) {
			c.add("stand-in-differs", m.Pos("metadata", "labels", k), expandAgain+", or declare the label on its clusterPermissions entry",
				"%s would hand its rules to other roles through %s, which nothing declares", m.ID, k)
		}
	}
}

func (c *checker) checkNoneMissing() {
	if c.plan == nil || !c.isExpanded() {
		return
	}
	for _, o := range c.plan.Objects {
		if o.Delivery == bundle.StandIn && c.shipped[idOf(o)] == nil {
			c.add("stand-in-missing", c.Set.Locate(o.Kind, o.Name, o.Origin), `run "olmlabel expand" again`,
				"%s has no stand-in, so OLM would create it without your labels", idOf(o))
		}
	}
}

func idOf(o bundle.Object) manifest.ID {
	return manifest.Identify(o.APIVersion, o.Kind, cmp.Or(o.Name, o.GenerateName))
}
