package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/rbac"
)

// table says which labels go with what admission can see of an object. The policy takes the first of:
//
//	Kind/name      the name, or the generateName
//	Kind#hash      a role's rules, by OLM's label: a ClusterRole's name depends on the namespace
//	Kind@account   a binding's account
//	Kind#          a role of an entry whose rules have changed
//	Kind           anything else of the operator's
type table struct {
	plan    *bundle.Plan
	files   *source.Files
	release release
	// named is set if the plan's namespace is a real one.
	named bool
	// entries holds the permissions and clusterPermissions by their place.
	entries map[string]csv.Permission

	rows map[string]map[string]string
	// global and local list the objects that name no owner: those whose name is unique in the cluster, and the others.
	global, local []string
	// copied lists the keys that a ClusterRole has from the start if it is a Role's twin.
	copied []string
	// bareTwins is set if a twin may have none.
	bareTwins bool
}

func newTable(plan *bundle.Plan, files *source.Files, named bool) *table {
	t := &table{plan: plan, files: files, release: releaseOf(plan), named: named, entries: map[string]csv.Permission{}, rows: map[string]map[string]string{}}
	for kind := range manifest.Kinds {
		if t.rows[kind] = maps.Clone(plan.Labels); slices.Contains(plan.SkipKinds, kind) {
			t.rows[kind] = nil
		}
	}
	for _, o := range plan.Objects {
		for _, k := range o.Conflicts {
			delete(t.rows[o.Kind], k)
		}
	}
	for _, entry := range slices.Concat(files.CSV.Permissions, files.CSV.ClusterPermissions) {
		t.entries[entry.Field] = entry
	}
	for _, o := range plan.Objects {
		entry, isEntry := t.entries[o.Origin]
		switch _, known := manifest.Kinds[o.Kind]; {
		case !known || o.InstallModes != nil:
		case isEntry:
			t.addEntry(o, entry)
		case !maps.Equal(Wanted(o), t.rows[o.Kind]):
			t.rows[nameKey(o)] = Wanted(o)
		}
		switch {
		case !isOwnerless(o) || o.Origin == manifest.OriginAPI:
		case o.Namespace == "" || isAuthReader(o):
			t.global = append(t.global, nameKey(o))
		default:
			t.local = append(t.local, nameKey(o))
		}
	}
	return t
}

func nameKey(o bundle.Object) string { return o.Kind + "/" + cmp.Or(o.Name, o.GenerateName) }

func entryKey(o bundle.Object, entry csv.Permission) string {
	if strings.HasSuffix(o.Kind, "Binding") {
		return o.Kind + "@" + entry.ServiceAccount
	}
	return o.Kind + "#" + rbac.RulesHash(entry.Rules)
}

func (t *table) addEntry(o bundle.Object, entry csv.Permission) {
	labels := Wanted(o)
	t.agree(entryKey(o, entry), labels)
	if !strings.HasSuffix(o.Kind, "Binding") {
		t.agree(o.Kind+"#", labels)
	}
	if t.named || !o.NameDependsOnNamespace {
		t.rows[nameKey(o)] = labels
	}
	if !o.NameDependsOnNamespace && slices.Contains(t.files.CSV.InstallModes, v1alpha1.InstallModeTypeAllNamespaces) {
		t.rows["Cluster"+nameKey(o)] = labels
		t.copied = append(t.copied, slices.Collect(maps.Keys(labels))...)
		t.bareTwins = t.bareTwins || !slices.ContainsFunc(slices.Collect(maps.Keys(labels)), func(k string) bool { return !t.release.binds(k, labels[k]) })
	}
}

// agree narrows a row to what it has in common with labels.
func (t *table) agree(key string, labels map[string]string) {
	if _, seen := t.rows[key]; !seen {
		t.rows[key] = maps.Clone(labels)
	}
	maps.DeleteFunc(t.rows[key], func(k, v string) bool { other, ok := labels[k]; return !ok || other != v })
}

// apis returns the names of the CRDs and APIServices, which own the roles that OLM makes for them.
func (t *table) apis() (names []string) {
	for _, api := range t.files.CSV.CRDs {
		names = append(names, api.Name)
	}
	for _, api := range t.files.CSV.APIServices {
		names = append(names, api.Version+"."+api.Group)
	}
	return names
}
