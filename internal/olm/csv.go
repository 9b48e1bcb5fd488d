package olm

import (
	"slices"
	"strconv"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Deployment is an entry of the CSV's deployments.
type Deployment struct {
	csv.Deployment
	Position int
}

// Deployments returns the CSV's deployments.
func Deployments(c *csv.CSV) (out []*Deployment) {
	for i, d := range c.Deployments {
		out = append(out, &Deployment{d, i})
	}
	return out
}

// SelectorIn returns the deployment's selector, with its place in the bundle.
func (d *Deployment) SelectorIn(b *manifest.Snapshot) selector.Selector {
	pos := b.InstallPos("deployments", strconv.Itoa(d.Position), "spec", "selector")
	return selector.Selector{LabelSelector: d.Selector, Pos: pos}
}

// RunsAs reports whether a deployment uses an account.
func RunsAs(c *csv.CSV, account string) bool {
	return slices.ContainsFunc(c.Deployments, func(d csv.Deployment) bool { return d.ServiceAccount == account })
}

// List is one of the CSV's two lists of entries, by its key.
type List string

// The lists.
const (
	Permissions        List = "permissions"
	ClusterPermissions List = "clusterPermissions"
)

// Lists holds permissions and clusterPermissions.
var Lists = []List{Permissions, ClusterPermissions}

// Path returns where a CSV has the list.
func (l List) Path() []string { return []string{"spec", "install", "spec", string(l)} }

// Moved returns the key that the list has once it is moved. People can read it there, and no OLM does.
func (l List) Moved() List { return "moved" + List(strings.ToUpper(string(l[:1]))) + l[1:] }

// MovedLists returns the lists that a CSV has under those keys.
func MovedLists(csv *manifest.Manifest) []List {
	return slices.DeleteFunc(slices.Clone(Lists), func(l List) bool {
		return yamledit.Get(csv.Doc.Root, l.Moved().Path()...) == nil
	})
}

// Entry is an entry of a list.
type Entry struct {
	csv.Permission
	List     List
	Position int
}

// Entries returns the CSV's entries in the given lists.
func Entries(c *csv.CSV, lists ...List) (out []Entry) {
	for _, list := range lists {
		permissions := c.Permissions
		if list == ClusterPermissions {
			permissions = c.ClusterPermissions
		}
		for i, p := range permissions {
			out = append(out, Entry{p, list, i})
		}
	}
	return out
}

// Group puts the entries with one key together, in the order in which each key first occurs.
func Group(entries []Entry, key func(Entry) string) (groups [][]Entry) {
	index := map[string]int{}
	for _, e := range entries {
		k := key(e)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], e)
	}
	return groups
}

// Accounts returns the entries of each account that OLM creates. It never creates "default".
func Accounts(c *csv.CSV) [][]Entry {
	groups := Group(Entries(c, Permissions, ClusterPermissions), func(e Entry) string { return e.ServiceAccount })
	return slices.DeleteFunc(groups, func(entries []Entry) bool { return entries[0].ServiceAccount == "default" })
}

// ReadNamespaces is the rule that OLM adds when it makes a ClusterRole of an entry of permissions.
var ReadNamespaces = rbacv1.PolicyRule{
	Verbs:     []string{"get", "list", "watch"},
	APIGroups: []string{""},
	Resources: []string{"namespaces"},
}
