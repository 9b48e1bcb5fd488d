package olm

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/olm/cel"
)

// Recogniser says in CEL how a policy knows an OLM's objects. Its expressions may use the variable "labels".
type Recogniser interface {
	// MatchOperator confines a policy to one operator's objects. It may define "ours", without which nothing
	// changes, and "mine", the names of the operator's CSVs that the object has as owners.
	MatchOperator(w cel.Writer, op Operator)
	// MatchLocalNames confines a policy to the objects of op.LocalNames. These count only beside a parameter of the
	// returned kind, in their own namespace.
	MatchLocalNames(w cel.Writer, op Operator) schema.GroupVersionKind
	// OfEntry returns whether the object is the role or the binding of an entry.
	OfEntry(op Operator, w Writers) string
	// Unclaimed returns whether a value with the given list of field managers is free for a policy to take over.
	Unclaimed(managers string) string

	// MatchAll confines a policy to the objects of any operator. All have the returned labels, but for Marks.Unmarked.
	MatchAll(w cel.Writer) map[string]string
	// MatchWorking confines a policy to the OLM's working objects, which have the same labels. home is the expression
	// for the namespace that one of those serves. It gives "" if the object does not say.
	MatchWorking(w cel.Writer) (marked map[string]string, home string)
	// Homes returns the list of install namespaces that the object names. Only a shared object names several.
	Homes(w cel.Writer) string
	// Operators returns the list of operators that the object names for sure, each as "<namespace>/<package>".
	Operators(w cel.Writer) string
	// Tells returns what else the object says about its operator. The expression gives "" if the object does not say.
	Tells(w cel.Writer, fact Fact) string
	// Lookups lists the other objects that say whose an object is.
	Lookups() []Lookup
}

// Fact is something about an object's operator.
type Fact string

// The facts, by the names of their variables in a policy.
const (
	InstallNamespace Fact = "installNamespace"
	PackageName      Fact = "packageName"
	ExtensionName    Fact = "extensionName"
	CSVName          Fact = "csvName"
	Version          Fact = "version"
)

// Lookup is a kind whose objects list what belongs to an operator. Its expressions call one such object ${source}.
type Lookup struct {
	schema.GroupVersionKind
	// Names are the endings of its policy's name: first today's, then those that clusters may still have.
	Names []string
	// Namespaced is set if the sources are in the install namespace.
	Namespaced bool
	// Kinds lists the kinds to look up. It holds no large kind: the API server converts the whole object once for
	// each source, even where a match condition is false.
	Kinds []string
	// Abroad selects the objects that need a Namespaced source though they are outside the install namespace.
	Abroad metav1.LabelSelector
	// Concerns is a cheap test that a source may list the object. It can use no variable.
	Concerns string
	// Owners lists the operators to which the source gives the object, each as "<namespace>/<package>".
	Owners string
	// Installed, if set, lists the operators that the source shows to be installed. Rechecks then says whether an
	// object that has an operator on record is looked up again, in case that operator is gone. It can use no variable.
	Installed, Rechecks string
	// Uses lists the variables of Owners and Installed.
	Uses []cel.Variable
}

// Operator holds the facts by which a policy recognises one operator's objects.
type Operator struct {
	Package  string
	Versions Versions
	// Extension is set if the OLM has such.
	Extension string
	// Namespace is empty if it is not known.
	Namespace string
	// UniqueNames and LocalNames hold the cel.Key of each object that is known ByUniqueName or ByLocalName.
	UniqueNames, LocalNames []string
	// APIs names the owners of the objects that are known ByAPI.
	APIs []string
	// CopiedKeys lists the labels that a twin has from the start.
	CopiedKeys []string
}

// Writers holds expressions for who wrote an object's labels.
type Writers struct {
	// OfLabels defines a map from each label to its field managers.
	OfLabels func() string
	// Ours is the list of olmlabel's managers.
	Ours string
}

// A CSV's name may end in a release number. The suffix gives a name without one the release 0.
const withRelease = `(${name} + "-0").find("` + PlainVersion + `-[0-9]+")`

const latestCSV = `${names}.size() == 0 ? "" :
${names}.all(name, name == ${names}[0]) ? ${names}[0] :
!${names}.all(name, name.matches(${plain})) ? "" :
${names}.filter(a, ${names}.all(b,
  !semver(${b}).isGreaterThan(semver(${a}))))[0]`

// LatestCSV returns the expression for the installed one of a list of CSVs' names. An object names two CSVs during an
// upgrade, and a CRD after it too. The expression gives "" if the names differ and do not all match plainPattern.
func LatestCSV(names, plainPattern string) string {
	return cel.Fill(latestCSV, cel.Parts{
		"names": names,
		"plain": cel.Text(plainPattern),
		"a":     cel.Fill(withRelease, cel.Parts{"name": "a"}),
		"b":     cel.Fill(withRelease, cel.Parts{"name": "b"}),
	})
}

// VersionIn returns the expression for the version in a CSV's name. It gives "" unless the name matches plainPattern.
func VersionIn(name, plainPattern string) string {
	return cel.Fill(`${name}.matches(${plain}) ? `+withRelease+`.split("-")[0] : ""`,
		cel.Parts{"name": name, "plain": cel.Text(plainPattern)})
}
