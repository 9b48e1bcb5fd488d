package v0

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// lookedUp lists the small kinds, less the two whose every object gets the Operator's label.
var lookedUp = slices.DeleteFunc(manifest.SmallKinds(kinds), func(kind string) bool {
	return kind == "Service" || kind == "OperatorCondition"
})

// namesNoHome holds for the objects whose metadata does not name the install namespace.
const namesNoHome = statedHome + ` in ["", "kube-system"]`

// clues are the kinds and names that a source must list for the object to be its operator's. The kinds are in lower
// case, as OLM spells a CRD's kind in an owner reference.
var clues = cel.Variable{
	Name: "clues",
	Uses: []cel.Variable{owners, readsAuth},
	Expression: `variables.owners.size() > 0 ? variables.owners.map(name, "clusterserviceversion/" + name) :
variables.readsAuth ? ["serviceaccount/" + string(object.subjects[0].name)] :
[string(object.kind).lowerAscii() + "/" + string(object.metadata.?name.orValue(""))] +
  object.metadata.?ownerReferences.orValue([]).map(r, string(r.kind).lowerAscii() + "/" + string(r.name))`,
}

// clueNames lets a search pass over most items of a long list with one comparison.
var clueNames = cel.Variable{
	Name:       "clueNames",
	Uses:       []cel.Variable{clues},
	Expression: `variables.clues.map(clue, clue.split("/")[1])`,
}

// An InstallPlan lists all that a bundle ships before any of it exists.
var installPlanLookup = olm.Lookup{
	GroupVersionKind: v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind),
	// Applied policies have a binding to "installplans" for each of any number of namespaces.
	Names:      []string{"plans", "installplans"},
	Namespaced: true,
	Kinds:      lookedUp,
	// The RBAC of the CSV's entries names its namespace and gets the Operator's label.
	Abroad: metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: "olm.permissions.hash", Operator: metav1.LabelSelectorOpDoesNotExist},
	}},
	// An uninstall leaves the binding in kube-system, and an install in another namespace takes it over at once.
	Rechecks: readsAuth.Expression,
	Concerns: `${source}.spec.?approved.orValue(false) &&
` + statedHome + ` in ["", "kube-system", string(${source}.metadata.namespace)]`,
	Owners: `!variables.homes.all(home, home == ${source}.metadata.namespace) ? [] :
${source}.?status.?plan.orValue([])
  .filter(s, s.resource.name in variables.clueNames &&
    string(s.resource.kind).lowerAscii() + "/" + string(s.resource.name) in variables.clues)
  .map(s, string(${source}.metadata.namespace) + "/" + (${source}.status.?bundleLookups.orValue([])
    .filter(b, b.identifier == s.resolving).map(b, ` + packageIn("b.?properties") + `) + [""])[0])`,
	Uses: []cel.Variable{homes, clueNames},
}

// An Operator is named as its label is. It outlives the uninstall, but then lists no Subscription and no CSV.
const installedByOperator = `${source}.?status.?components.?refs.orValue([])
  .filter(r, r.kind in ["Subscription", "ClusterServiceVersion"] && variables.homes.all(home, home == r.namespace))
  .map(r, string(r.namespace) + "/" + string(${source}.metadata.name).find("^.*[.]").find("^.*[^.]"))`

// An Operator outlives the InstallPlan, but learns of objects late. So a CSV that is named <package>.v<version> counts
// before the Operator lists it.
var operatorLookup = olm.Lookup{
	GroupVersionKind: schema.GroupVersionKind{Group: v1alpha1.GroupName, Version: "v1", Kind: "Operator"},
	Names:            []string{"operators"},
	Kinds:            lookedUp,
	Concerns: `[string(` + statedHome + `)].all(home, home in ["", "kube-system"] ||
  (string(${source}.metadata.name).find("^.*[.]") + home).startsWith(${source}.metadata.name))`,
	Owners: `!("` + operatorLabelPrefix + `" + string(${source}.metadata.name) in variables.labels ||
  variables.owners.exists(name,
    name.find("^.*[.]v").find("^.*[.]") == string(${source}.metadata.name).find("^.*[.]")) ||
  ${source}.?status.?components.?refs.orValue([]).exists(r, r.name in variables.clueNames &&
    string(r.kind).lowerAscii() + "/" + string(r.name) in variables.clues)) ? [] :
` + installedByOperator,
	Installed: installedByOperator,
	Rechecks:  namesNoHome,
	Uses:      []cel.Variable{homes, clueNames},
}

func (recogniser) Lookups() []olm.Lookup { return []olm.Lookup{installPlanLookup, operatorLookup} }
