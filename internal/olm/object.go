package olm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
)

// Object is something that an OLM creates for a bundle.
type Object struct {
	APIVersion, Kind              string
	Namespace, Name, GenerateName string
	// NameHashesNamespace marks a name that is known only with the install namespace.
	NameHashesNamespace bool

	Purpose Purpose
	// Entries cause a Grant or an Account. Deployment causes a Workload and what serves it.
	Entries    []Entry
	Deployment *Deployment
	// API names the CRD or the APIService that causes an APIRole.
	API string
	// CopyOf is set on OLM's copy of another object, which exists only in these Modes.
	CopyOf *Object
	Modes  []v1alpha1.InstallModeType
	// Aggregable is set on a ClusterRole, and on a Role whose labels can reach one.
	Aggregable bool

	// Rules are those of a Grant's role.
	Rules []rbacv1.PolicyRule
	// GetsConversion is set on a CRD to which the OLM adds the CSV's conversion webhook before it checks an upgrade.
	GetsConversion bool

	Identity Identity
	// Selector finds an object with a GenerateName on a cluster.
	Selector labels.Set

	// Files are the bundle's own manifests for the object.
	Files []*manifest.Manifest
	// StandIn is how a bundle without such a file can ship the object. If it cannot, Obstacle says why.
	StandIn  *StandIn
	Obstacle Obstacle
	// Drops says why a field cannot arrive where others can.
	Drops map[*field.Field]Obstacle
	// Resets says when the OLM takes off the labels that others gave the object. It is empty if it never does.
	Resets string
}

// Purpose says what an object is for.
type Purpose int

// The purposes.
const (
	// Shipped is a manifest that nothing in the CSV causes.
	Shipped Purpose = iota
	// CSV is the ClusterServiceVersion itself.
	CSV
	// Workload is a Deployment.
	Workload
	// Account is a ServiceAccount that entries name.
	Account
	// Grant is the role or the binding of an entry.
	Grant
	// Serving lets the API server call a deployment, and Certificate secures that.
	Serving
	Certificate
	// APIRole gives users access to an owned API.
	APIRole
	// Condition is the OperatorCondition, or its role or binding.
	Condition
)

// Identity says how an object on a cluster is known to be the operator's.
type Identity int

// The identities. All but the first leave open which version the object is of.
const (
	// ByOwner is a label, an annotation or a reference that names the owner.
	ByOwner Identity = iota
	// ByAPI is an owner reference to a CRD or an APIService.
	ByAPI
	// ByUniqueName is a name that no other object of its kind in the cluster has.
	ByUniqueName
	// ByLocalName is a name that another operator may use in another namespace.
	ByLocalName
	// ByExtension is the labels that name a ClusterExtension.
	ByExtension
)

// StandIn is a manifest that OLM installs in place of the object that it would generate.
type StandIn struct {
	Manifest standin.Object
	// Subject goes into the file's name: the account or the deployment that the object is for.
	Subject string
	// NeedsNamespace is set if the manifest holds the install namespace.
	NeedsNamespace bool
	// FailsValidation is set on an account that a deployment uses, which "operator-sdk bundle validate" rejects.
	FailsValidation bool
	// Moves names the lists that must leave the CSV, or OLM would create the object twice.
	Moves []List
	// Widens is set if the stand-in would widen the operator's access in this bundle, and so is never shipped.
	Widens Obstacle
	// GoesWith is an earlier object. If the user skips that one, this stand-in is not shipped either.
	GoesWith *Object
}

// Replaces reports whether nothing but the stand-in creates the object, once these lists have left the CSV.
func (s *StandIn) Replaces(moved []List) bool {
	return s != nil &&
		len(s.Moves) > 0 &&
		!slices.ContainsFunc(s.Moves, func(l List) bool { return !slices.Contains(moved, l) })
}

// Obstacle is why a bundle delivers nothing to an object.
type Obstacle string

// The obstacles that other options remove. A target has its own for what no bundle can do.
const (
	NeedsNamespace       Obstacle = "its stand-in needs the install namespace: use --namespace"
	NeedsManifest        Obstacle = "it needs a stand-in, and --edit-only adds none"
	NeedsServiceAccounts Obstacle = "bundle validation rejects a deployment's account: use --service-accounts"
	NeedsItsService      Obstacle = "the auth-delegator binding is skipped with its Service, or a stuck upgrade loses it"
)

// ForMany returns words that fit any number of objects. The obstacle's own are part of the plan's JSON.
func (o Obstacle) ForMany() string {
	switch o {
	case NeedsNamespace:
		return "roles and bindings need the install namespace, so pass --namespace"
	case NeedsServiceAccounts:
		return "--service-accounts reaches the deployments' accounts, but operator-sdk then rejects the bundle"
	case NeedsManifest:
		return "OLM generates these, and --edit-only adds no manifests for them"
	}
	return string(o)
}

// KindNotAllowed is the obstacle of a kind that no bundle may hold, on any OLM.
const KindNotAllowed Obstacle = "a bundle may not hold this kind"

// ID returns the ID of the object's manifest.
func (o *Object) ID() manifest.ID {
	return manifest.Identify(o.APIVersion, o.Kind, cmp.Or(o.Name, o.GenerateName))
}

// APIName returns the name of the CRD or APIService that the object is, or gives access to, or "".
func (o *Object) APIName() string {
	if o.Kind == "CustomResourceDefinition" || o.Kind == "APIService" {
		return o.Name
	}
	return o.API
}

// IsRole reports whether the object is a Role or a ClusterRole.
func (o *Object) IsRole() bool { return o.Kind == "Role" || o.Kind == "ClusterRole" }

// Origin spells the part of the CSV that causes the object, for people.
func (o *Object) Origin() string {
	switch o.Purpose {
	case Grant:
		return o.Entries[0].Field
	case Workload:
		return fmt.Sprintf("deployments[%d]", o.Deployment.Position)
	case Serving, Certificate:
		return "deployment " + o.Deployment.Name
	case APIRole:
		return "owned API"
	}
	return ""
}

// Pos returns the line that makes OLM create the object: its manifest, or else its cause in the CSV.
func (o *Object) Pos(b *manifest.Snapshot) finding.Pos {
	switch m := b.Current.Find(o.ID()); {
	case m != nil:
		return m.Pos("metadata", "name")
	case o.Purpose == Grant:
		return b.InstallPos(string(o.Entries[0].List), strconv.Itoa(o.Entries[0].Position))
	case o.Deployment != nil:
		return b.InstallPos("deployments", strconv.Itoa(o.Deployment.Position))
	}
	return b.NamePos()
}
