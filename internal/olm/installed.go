package olm

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Live is an object on a cluster. Of some kinds it has only the metadata.
type Live = unstructured.Unstructured

// Query names the objects of one kind that have some labels.
type Query struct {
	schema.GroupKind
	Selector string
}

// Cluster lists objects. A kind that it does not serve has none.
type Cluster interface {
	List(Query) ([]*Live, error)
}

// Inventory is what an OLM has put on a cluster.
type Inventory struct {
	Operators []*Installed
	// Working holds the OLM's working objects, as one install without a package for each namespace that they serve.
	Working []*Installed
	// LeftBehind holds the objects of no operator that is still there.
	LeftBehind []Leftover
}

// Installed is an operator on a cluster.
type Installed struct {
	Package, Namespace string
	// Extension is set if the OLM has such.
	Extension string
	// CSV is the name of the installed bundle, and is empty if there is none yet.
	CSV string
	// Stuck has the OLM's reason, if an install or an upgrade has not finished.
	Stuck string
	// StuckFix is set if the OLM gives no reason. It says what to try.
	StuckFix string
	// AwaitsApproval is set if nothing is installed only because an admin has not approved the install yet.
	AwaitsApproval bool
	// Misbound holds the bindings that were made for the operator's accounts, and name another namespace.
	Misbound []Misbinding
	// IsReplaced is set on the running version while the next one, which is an Installed of its own, is not ready.
	IsReplaced bool
	Mode       InstallMode
	// ModeErr is why Mode is not known.
	ModeErr error
	Claims  []Claim
	// Target is the OLM with what it has really created, so that a plan lists that too.
	Target Target
	// Rebuild makes a bundle of what the cluster knows, and returns the target to plan it for. The files have no
	// labels or annotations, since nothing on a cluster says which of those the author wrote.
	Rebuild func(name string, declared []DeclaredEntry) (Rebuilt, error)
}

// Misbinding is a binding that gives an operator's rights to an account that is not the operator's.
type Misbinding struct {
	Binding *Live
	Account rbacv1.Subject
}

// Misbindings returns one for each account of a binding that is in another namespace than home. Any other object has
// none.
func Misbindings(u *Live, home string) (out []Misbinding) {
	if !strings.HasSuffix(u.GetKind(), "RoleBinding") {
		return nil
	}
	for _, s := range Decode[rbacv1.RoleBinding](u).Subjects {
		if s.Kind == rbacv1.ServiceAccountKind && cmp.Or(s.Namespace, u.GetNamespace()) != home {
			out = append(out, Misbinding{u, s})
		}
	}
	return out
}

// DeclaredEntry is an entry of the config's permissions or clusterPermissions.
type DeclaredEntry struct {
	List     List
	Account  string
	HasIndex bool
	Pos      finding.Pos
}

// Rebuilt is the result of Rebuild.
type Rebuilt struct {
	*manifest.Snapshot
	Target Target
	// Gaps tells of what the cluster no longer knows.
	Gaps []finding.Problem
}

// Claim says that an object is an operator's, and how that is known.
type Claim struct {
	Object  *Live
	KnownBy Evidence
}

// Leftover is an object that its operator has left. Operator is empty if no mark names it.
type Leftover struct {
	Claim
	Operator string
	// MayBelongTo lists the running operators that may have shipped the object. If there are any, it may be in use.
	MayBelongTo []string
}

// Evidence is how an object is known to be an operator's. Users see these words in "verify --list".
type Evidence string

// The evidence that does not depend on the OLM.
const (
	// KnownByName means that the operator's bundle gives an object of that name.
	KnownByName Evidence = "name"
	// KnownByRecord means that the policy for all operators has recorded the object's operator.
	KnownByRecord Evidence = "policy-record"
	KnownByOwner  Evidence = "owner"
)

// Recorded returns the namespace and the package that managedFields has for an object, or "".
func Recorded(u *Live) string {
	for _, e := range u.GetManagedFields() {
		if operator, ok := strings.CutPrefix(e.Manager, field.OperatorPrefix); ok {
			return operator
		}
	}
	return ""
}

// ID returns "<namespace>/<package>", as a record in managedFields spells the operator.
func (in *Installed) ID() string { return in.Namespace + "/" + in.Package }

// IsOtherVersionOf reports whether two installs are versions of one operator, side by side in an upgrade.
func (in *Installed) IsOtherVersionOf(other *Installed) bool {
	return in != other && in.ID() == other.ID() && (in.IsReplaced || other.IsReplaced)
}

// Decode returns an object as a type of Kubernetes'.
func Decode[T any](u *Live) (out T) {
	data, _ := u.MarshalJSON()     // it came from JSON
	_ = json.Unmarshal(data, &out) // the API server has checked it
	return out
}

// Place is where an object is on a cluster. One with a generated name goes by its generateName.
type Place struct{ Kind, Namespace, Name string }

// PlaceOf returns the place of a live object.
func PlaceOf(u *Live) Place {
	return Place{u.GetKind(), u.GetNamespace(), cmp.Or(u.GetGenerateName(), u.GetName())}
}

// Place returns the place of a predicted object.
func (o *Object) Place() Place { return Place{o.Kind, o.Namespace, cmp.Or(o.Name, o.GenerateName)} }

// The API server makes a name of at most 58 characters of a generateName, and five random ones.
const (
	maxGenerateName = 58
	randomSuffix    = 5
)

// GeneratesName reports whether a live object's name was made from this object's generateName. It goes by the name
// too, because a restore from a backup drops the generateName.
func (o *Object) GeneratesName(u *Live) bool {
	if o.Name != "" || u.GetKind() != o.Kind || u.GetNamespace() != o.Namespace {
		return false
	}
	if u.GetGenerateName() != "" {
		return u.GetGenerateName() == o.GenerateName
	}
	suffix, hasPrefix := strings.CutPrefix(u.GetName(), o.GenerateName[:min(len(o.GenerateName), maxGenerateName)])
	return hasPrefix && len(suffix) == randomSuffix
}

// NotPredicted is the obstacle of an object that is on the cluster, but not in the bundle's plan.
const NotPredicted Obstacle = "the bundle has no manifest for it"

// Unpredicted returns an object for each claim that is not among the predicted ones.
func Unpredicted(claims []Claim, predicted []*Object) (out []*Object) {
	known := map[Place]bool{}
	var generated []*Object
	for _, o := range predicted {
		known[o.Place()] = true
		if o.Name == "" {
			generated = append(generated, o)
		}
	}
	for _, c := range claims {
		u := c.Object
		isGenerated := slices.ContainsFunc(generated, func(o *Object) bool { return o.GeneratesName(u) })
		if isGenerated || known[Place{u.GetKind(), u.GetNamespace(), u.GetName()}] {
			continue
		}
		o := &Object{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
		o.Obstacle = NotPredicted
		o.Aggregable = o.Kind == "ClusterRole"
		if c.KnownBy != KnownByOwner {
			o.Identity = ByUniqueName
		}
		out = append(out, o)
	}
	return out
}

// BundleOf returns a bundle of a CSV and some objects, of whose metadata only the names stay.
func BundleOf(name, pkg string, csv *v1alpha1.ClusterServiceVersion, shipped []*Live) (*manifest.Snapshot, error) {
	data, err := json.Marshal(csv)
	if err != nil {
		return nil, err
	}
	manifests := [][]byte{data}
	for _, u := range shipped {
		bare := &Live{Object: maps.Clone(u.Object)}
		delete(bare.Object, "metadata")
		bare.SetName(u.GetName())
		data, err = bare.MarshalJSON()
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, data)
	}
	files, err := tree.Read(name, manifest.BundleOf(pkg, manifests))
	if err != nil {
		return nil, err
	}
	return manifest.Read(files, manifest.NothingToUndo)
}
