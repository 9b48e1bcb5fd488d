package v0

import (
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// What OLM makes for an OperatorGroup, a CatalogSource or an unpack Job is no operator's. The Job's objects are owned
// by its ConfigMap.
const notOLMsOwn = `object.metadata.?labels[?"olm.owner.kind"].orValue("") != "OperatorGroup" &&
!object.metadata.?labels[?"olm.catalogSource"].hasValue() &&
!object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ["CatalogSource", "ConfigMap", "OperatorGroup"])`

func (recogniser) MatchAll(w cel.Writer) map[string]string {
	w.Require("written-by-olm", writtenByOLM)
	w.Require("for-an-operator", notOLMsOwn)
	return map[string]string{managedLabel: "true"}
}

// A Role's copy names the namespace that it is from, and the binding in kube-system has the operator's account.
const home = `"olm.copiedFrom" in variables.labels ? string(variables.labels["olm.copiedFrom"]) :
"olm.owner.namespace" in variables.labels ? string(variables.labels["olm.owner.namespace"]) :
variables.readsAuth ? string(object.subjects[0].namespace) : string(` + cel.Namespace + `)`

const readsAuth = `object.kind == "RoleBinding" && ` + cel.Namespace + ` == "kube-system" &&
object.metadata.name.endsWith("-auth-reader") && object.?subjects[?0].?namespace.hasValue()`

// OLM adds the label operators.coreos.com/<package>.<namespace> to much of an operator, a moment after it is created.
const labelledPackage = `(variables.labels.filter(k, k.startsWith("operators.coreos.com/") && k.endsWith("." + %[1]s))
  .map(k, k.substring(21, k.size() - %[1]s.size() - 1)) + [""])[0]`

const (
	plainNumber = `(0|[1-9][0-9]{0,8})`
	plainEnd    = plainNumber + `[.]` + plainNumber + `[.]` + plainNumber + `$`
	// plainName matches the names of CSVs that spell their version for sure.
	plainName = `^[^.]+[.-]v?` + plainEnd
)

// During an upgrade, and on a CRD after it, there are two CSVs. The later one is installed.
var latestOwner = fmt.Sprintf(`variables.owners.size() == 0 ? "" :
variables.owners.all(name, name == variables.owners[0]) ? variables.owners[0] :
!variables.owners.all(name, name.matches(%[1]s)) ? "" :
variables.owners.filter(a, variables.owners.all(b, !semver(b.find(%[2]s)).isGreaterThan(semver(a.find(%[2]s)))))[0]`,
	cel.Text(plainName), cel.Text(plainEnd))

func (r recogniser) Tells(w cel.Writer, fact olm.Fact) string {
	switch fact {
	case olm.InstallNamespace:
		w.Define("readsAuth", readsAuth)
		return w.Define("home", home)
	case olm.PackageName:
		return fmt.Sprintf(labelledPackage, r.Tells(w, olm.InstallNamespace))
	case olm.CSVName:
		owners.In(w)
		return w.Define("latestOwner", latestOwner)
	}
	name := r.Tells(w, olm.CSVName)
	return fmt.Sprintf(`%[1]s.matches(%[2]s) ? %[1]s.find(%[3]s) : ""`, name, cel.Text(plainName), cel.Text(plainEnd))
}

// clues are the kinds and names that a lookup must list for the object to be its operator's. The kinds are in lower
// case, as OLM spells a CRD's in an owner reference.
const clues = `object.kind != "CustomResourceDefinition" && variables.owners.size() > 0 ?
  variables.owners.map(name, "clusterserviceversion/" + name) :
variables.readsAuth ? ["serviceaccount/" + string(object.subjects[0].name)] :
[string(object.kind).lowerAscii() + "/" + string(object.metadata.?name.orValue(""))] +
  object.metadata.?ownerReferences.orValue([]).map(r, string(r.kind).lowerAscii() + "/" + string(r.name))`

// An InstallPlan lists all that a bundle ships before any of it exists. A shipped Secret is a BundleSecret there.
const ownersByPlan = `!%[1]s.spec.?approved.orValue(false) ||
!(variables.home in ["", string(%[1]s.metadata.namespace)]) ? [] :
%[1]s.?status.?plan.orValue([])
  .filter(s, string(s.resource.kind).replace("Bundle", "").lowerAscii() + "/" + string(s.resource.name)
    in variables.clues)
  .map(s, string(%[1]s.metadata.namespace) + "/" + (%[1]s.status.?bundleLookups.orValue([])
    .filter(b, b.identifier == s.resolving)
    .map(b, string(b.?properties.orValue("")).find('"olm.package","value":[{][^}]*').find('"packageName":"[^"]*'))
    .map(text, text.replace('"packageName":"', "")) + [""])[0])`

// An Operator is named <package>.<namespace>, cut to 63. It outlives the InstallPlan, but learns of objects late.
// So a CSV that is named <package>.v<version> counts before the Operator lists it.
const ownersByOperator = `!("operators.coreos.com/" + string(%[1]s.metadata.name) in variables.labels ||
  variables.owners.exists(name, name.find("^.*[.]v").find("^.*[.]") + variables.home == %[1]s.metadata.name) ||
  %[1]s.?status.?components.?refs.orValue([])
    .exists(r, string(r.kind).lowerAscii() + "/" + string(r.name) in variables.clues)) ? [] :
%[1]s.?status.?components.?refs.orValue([])
  .filter(r, r.kind in ["Subscription", "ClusterServiceVersion"] && variables.home in ["", string(r.namespace)])
  .map(r, string(r.namespace) + "/" + string(%[1]s.metadata.name).find("^.*[.]").find("^.*[^.]"))`

func (r recogniser) Lookups() []olm.Lookup {
	by := func(format string) func(cel.Writer, string) string {
		return func(w cel.Writer, source string) string {
			r.Tells(w, olm.InstallNamespace)
			owners.In(w)
			w.Define("clues", clues)
			return fmt.Sprintf(format, source)
		}
	}
	operators := schema.GroupVersionKind{Group: v1alpha1.GroupName, Version: "v1", Kind: "Operator"}
	return []olm.Lookup{
		{
			GroupVersionKind: v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind),
			Namespaced:       true,
			Owners:           by(ownersByPlan),
		},
		{GroupVersionKind: operators, Owners: by(ownersByOperator)},
	}
}
