package v0

import (
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

func (recogniser) MatchAll(w cel.Writer) map[string]string {
	w.Require("written-by-olm", writtenByOLM)
	w.Require("for-an-operator", "!("+isWorking+")")
	return map[string]string{managedLabel: "true"}
}

// statedHome is the install namespace by the object's metadata. A Role's copy names the namespace that it is from.
const statedHome = `object.metadata.?labels[?"olm.copiedFrom"].or(object.metadata.?labels[?"olm.owner.namespace"])
  .or(object.metadata.?namespace).orValue("")`

// readsAuth holds for the binding in kube-system, whose subject is the operator's account.
var readsAuth = cel.Variable{
	Name: "readsAuth",
	Expression: `object.kind == "RoleBinding" && ` + cel.Namespace + ` == "kube-system" &&
object.metadata.name.endsWith("-auth-reader") && object.?subjects[?0].?namespace.hasValue()`,
}

// OLM annotates a CRD with <namespace>/<CSV> for each install, and drops the CSVs that are gone at the next install.
var homes = cel.Variable{
	Name: "homes",
	Uses: []cel.Variable{readsAuth},
	Expression: `object.kind == "CustomResourceDefinition" ? object.metadata.?annotations.orValue({})
  .transformList(k, v, k.startsWith("` + alongsidePrefix + `"), string(v.split("/")[0])) :
variables.readsAuth ? [string(object.subjects[0].namespace)] :
[string(` + statedHome + `)].filter(home, home != "")`,
}

func (recogniser) Homes(w cel.Writer) string { return homes.In(w) }

// packageIn finds the package in the JSON of a bundle's properties, or gives "".
func packageIn(properties string) string {
	return `string(` + properties + `.orValue(""))
  .find('"olm.package","value":[{][^}]*').find('"packageName":"[^"]*').replace('"packageName":"', "")`
}

// OLM annotates a CSV with its bundle's properties, and copies the annotation to each pod template. So a Deployment
// names its package when it is created, and its pod template need not change again when the Operator's label arrives.
var statedPackage = cel.Variable{
	Name: "statedPackage",
	Expression: packageIn(`(object.kind == "Deployment" ? object.?spec.?template.?metadata : object.?metadata)
  .?annotations[?"operatorframework.io/properties"]`),
}

// OLM adds the label operators.coreos.com/<package>.<namespace> to most objects, a moment after it creates them.
// It cuts the name to 63 characters and trims the end, so the namespace is taken from homes. No namespace is named "~".
var named = cel.Variable{
	Name: "named",
	Uses: []cel.Variable{cel.Labels, homes, statedPackage},
	Expression: `object.kind in ["ClusterServiceVersion", "Deployment"] && variables.statedPackage != "" ?
  variables.homes.map(home, home + "/" + variables.statedPackage) :
variables.labels.filter(k, k.startsWith("` + operatorLabelPrefix + `")).map(k, string(k).split("/")[1]).map(name,
  (variables.homes.filter(home, (name.find("^.*[.]") + home).find("^.{0,62}[^-_.]") == name) + ["~"]).min() +
  "/" + name.find("^.*[.]").find("^.*[^.]"))`,
}

func (recogniser) Operators(w cel.Writer) string { return named.In(w) }

const (
	plainNumber  = `(0|[1-9][0-9]{0,8})`
	plainVersion = plainNumber + `([.]` + plainNumber + `){2}`
	// plainName matches the names of CSVs that spell their version for sure. A CSV with spec.release must be named
	// <package>-v<version>-<release>.
	plainName = `^[^.]+([.-]v?` + plainVersion + `|([.][a-z][^.]*)*-v` + plainVersion + `-` + plainNumber + `)$`
)

var latestOwner = cel.Variable{
	Name:       "latestOwner",
	Uses:       []cel.Variable{owners},
	Expression: olm.LatestCSV("variables.owners", plainName),
}

func (recogniser) Tells(w cel.Writer, fact olm.Fact) string {
	switch fact {
	case olm.CSVName:
		return latestOwner.In(w)
	case olm.Version:
		return olm.VersionIn(latestOwner.In(w), plainName)
	}
	return cel.Unknown
}
