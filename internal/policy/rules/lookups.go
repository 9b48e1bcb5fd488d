package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// maxHomes bounds the cost of a write. For each ClusterRole that names no operator, the API server runs the lookup on
// every InstallPlan of every home.
const maxHomes = 30

// chooseHomes adds the tenants' namespaces to those that the sections have named, as far as there is room.
func (r *fleetReader) chooseHomes(file *config.File) {
	named := sets.New(r.Homes...)
	tenants := slices.DeleteFunc(file.TenantKeys(), func(key string) bool { return config.IsGlob(key) || named.Has(key) })
	r.Homes = slices.Concat(sets.List(named), tenants)
	if len(r.Homes) <= maxHomes {
		return
	}
	if r.needsHomes() {
		r.OfLookups.Add(TenantNotNamed.At(finding.Pos{File: "--all"}, fixAfterInstall,
			"on OLM v0, the ClusterRoles and ClusterRoleBindings that a bundle ships get their namespace's values at once "+
				"in only %d namespaces, to keep writes fast. They get the top-level values first in %s",
			maxHomes, finding.Some(r.Homes[maxHomes:])))
	}
	r.Homes = r.Homes[:maxHomes]
}

const fixAfterInstall = `run "olmlabel verify --all --fix" after an install or upgrade, or each night`

// needsHomes reports whether a lookup works only in the namespaces that the config names.
func (r *fleetReader) needsHomes() bool {
	return slices.ContainsFunc(r.targets, func(t olm.Target) bool {
		return slices.ContainsFunc(t.Recogniser().Lookups(), func(l olm.Lookup) bool { return l.Namespaced })
	})
}

// warnOfUnnamedTenants tells of the objects whose namespace admission cannot learn.
func (r *fleetReader) warnOfUnnamedTenants() {
	hasGlob := slices.ContainsFunc(r.Scopes, func(s Scope) bool { return config.IsGlob(s.Namespace) })
	if r.needsHomes() && (hasGlob || r.uses(label.NamespaceVariable)) {
		r.OfLookups.Add(TenantNotNamed.At(finding.Pos{File: "--all"}, fixAfterInstall,
			"on OLM v0, the ClusterRoles and ClusterRoleBindings that a bundle ships get their namespace's values at once "+
				"only if the config has that namespace by name"))
	}
}

// warnOfHomes tells of the packages whose InstallPlans the API server cannot show to a policy.
func (r *fleetReader) warnOfHomes(file *config.File) {
	var homeless []string
	for _, s := range r.Scopes {
		if s.Package != "" && file.Packages[s.Package].Namespace == nil {
			homeless = append(homeless, s.Package)
		}
	}
	if r.needsHomes() && len(homeless) > 0 {
		r.OfLookups.Add(PackageWithoutNamespace.At(file.Packages[homeless[0]].Pos,
			`give each section its install namespace, or run "olmlabel verify --all --fix" after an install or upgrade`,
			"on OLM v0, the ClusterRoles and ClusterRoleBindings that %s ship get their package's values only in a "+
				"namespace that the config names", finding.Some(homeless)).AsNote())
	}
}

// warnOfAbsentOLM tells of what a lookup does on a cluster that lacks the lookup's OLM.
func (r *fleetReader) warnOfAbsentOLM() {
	if len(r.targets) < 2 {
		return
	}
	var flags []string
	for _, t := range r.targets {
		flags = append(flags, "--olm "+t.Traits().Name)
	}
	r.OfLookups.Add(LookupsForBothOLMs.At(finding.Pos{File: "--all"},
		"if your cluster has only one OLM, pass "+strings.Join(flags, " or ")+", or set olm in the config",
		"the output has lookups for each OLM. On a cluster that lacks one, the API server logs an error every second",
	).AsNote())
}
