package olm

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Target is one OLM: all that olmlabel knows of it. It knows nothing of the user's labels. Targets are compared
// with ==, and TestEveryTarget holds them to what is asked here.
type Target interface {
	Traits() Traits

	// Modes returns the install modes to plan for, given the one that was asked for, if any.
	Modes(b *manifest.Snapshot, asked InstallMode) ([]v1alpha1.InstallModeType, error)
	// Objects returns all that the OLM creates. With an error, the OLM could not work that out, and the list is a guess.
	// The CSV, if it is installed, comes before the Deployments, and an object before its copies.
	Objects(Install) ([]*Object, error)
	// Complete makes an object whole that Install.Begin has begun. The install has one mode.
	Complete(Install, *v1alpha1.ClusterServiceVersion, *Whole)
	// Refusals returns what the OLM or Kubernetes would refuse or pass over, on every cluster or on some.
	Refusals(Install) []finding.Problem

	// Warnings tells of what shipping these stand-ins changes besides labels.
	Warnings(in Install, standIns []*Object) []finding.Problem
	// Confinement says where a bundle that was expanded for this OLM installs, if not everywhere.
	Confinement(Expansion) []string
	// Unportable returns what this OLM has against an expanded bundle in a public catalog, whichever OLM it was made for.
	Unportable(Expansion) []finding.Problem

	// Upgrade returns what the OLM does about one change between two releases.
	Upgrade(Step) Verdict
	// Choose says how the OLM picks the next release in a channel.
	Choose(*graph.Channel) graph.Choice

	Marks() Marks
	Recogniser() Recogniser
	// Inventory says whose the objects with its marks are. The cluster lets it read its own kinds.
	Inventory(c Cluster, marked []*Live) (Inventory, error)
	// ModeIn returns the install mode of the operators in a namespace, for an account that cannot take the inventory.
	ModeIn(c Cluster, namespace string) (InstallMode, error)
}

// Follower returns a target as package graph needs it.
func Follower(t Target) graph.OLM { return graph.OLM{Name: t.Traits().Name, Choose: t.Choose} }

// Traits are the small facts about an OLM.
type Traits struct {
	// Name is what --olm takes.
	Name string
	// OneMode is set if what the OLM creates depends on one install mode and a certificate provider.
	OneMode bool
	// PicksHighest is set if a new install gets a package's highest version, and not its default channel's head.
	PicksHighest bool
	// TiesRebuilds is set if, by default, it ignores the field that tells the builds of one version apart.
	TiesRebuilds bool
	// RefusesMany is set if the OLM refuses sorts of bundles that are common in public catalogs.
	RefusesMany bool
	// MovesLists is set if its stand-ins take lists out of the CSV.
	MovesLists bool
	// LimitsSize is set if it unpacks a bundle into one ConfigMap.
	LimitsSize bool
	// NamespaceUse completes "the labels need the install namespace, ...", and Routes lists the ways on from there.
	NamespaceUse, Routes string
}

// OtherRoutes ends every OLM's Routes.
const OtherRoutes = `
    a public catalog            --edit-only               adds no manifests; publish "olmlabel policy" beside it
    I run the cluster           olmlabel policy           labels everything, and the bundle stays as it is`

// Expansion is how a bundle was expanded.
type Expansion struct {
	Install
	// PinnedTo is the only namespace that it installs in, or "".
	PinnedTo string
	// Moved names the lists that have left the CSV.
	Moved       []List
	HasStandIns bool
	// Pos is that of the first stand-in, if it is a file already.
	Pos finding.Pos
}

// MakePortable is the usual fix for what Unportable returns.
const MakePortable = `expand with --edit-only, and publish the output of "olmlabel policy" beside the bundle`

// Marks are the kinds, labels and field managers by which an OLM's objects are found on a cluster.
type Marks struct {
	// Kinds lists all that it may create.
	Kinds []string
	// Working lists the kinds of its working objects, which it makes for its own use and for no single operator.
	Working []string
	// Selector finds both sorts. The Unmarked kinds lack those labels, and all their objects are the OLM's.
	Selector string
	Unmarked []string
	// Reads lists what Inventory reads besides. A cluster has this OLM if it serves the first.
	Reads []Query
	// Managers are the field managers of its programs that write what a bundle holds.
	Managers []string
	// Restores is set if it puts a bundle's values back as soon as someone changes them.
	Restores bool
	// KeepsCSV is set if the CSV is on the cluster, so that it tells which objects the operator should have.
	KeepsCSV bool
	// Request is the kind of the object that the admin names, and that every installed object names as its owner.
	// It is empty if the objects name their CSV instead.
	Request string
	// NamesVersion is set if most objects say which version they are of.
	NamesVersion bool
	// PolicySuffix keeps the names of its policies apart from another OLM's.
	PolicySuffix string
	// IsHashed reports whether a name ends as those of the roles and bindings that it generates do.
	IsHashed func(name string) bool
	// Protected lists keys outside olm.* that mean something to it.
	Protected []ProtectedKey
	// Keep is the annotation for which it leaves an object that a release drops. Its key is empty if there is none.
	Keep Annotation
}

// Annotation is a key with its value.
type Annotation struct{ Key, Value string }

// On spells the annotation if a manifest has it, and returns "" otherwise.
func (a Annotation) On(m *manifest.Manifest) string {
	if a.Key == "" || m.Text("metadata", "annotations", a.Key) != a.Value {
		return ""
	}
	return a.Key + ": " + a.Value
}

// ProtectedKey is a key that an OLM sets or obeys.
type ProtectedKey struct {
	Field *field.Field
	// Key is a whole key, or a prefix that ends in a slash.
	Key string
	// Check is that of the finding for declaring the key.
	Check    *finding.Check
	Why, Fix string
}

// IsByRequest reports whether an operator's objects are known by the name that the admin gave to its Request.
func (m Marks) IsByRequest() bool { return m.Request != "" }

// AllKinds returns the kinds of the operators' objects, and those of the working objects.
func (m Marks) AllKinds() []string { return sets.List(sets.New(m.Kinds...).Insert(m.Working...)) }

// QueryFor returns how to list the OLM's objects of one of its kinds.
func (m Marks) QueryFor(kind string) Query {
	q := Query{schema.GroupKind{Group: manifest.Kinds[kind].Group, Kind: kind}, m.Selector}
	if i := slices.IndexFunc(m.Reads, func(read Query) bool { return read.GroupKind == q.GroupKind }); i >= 0 {
		return m.Reads[i]
	}
	if slices.Contains(m.Unmarked, kind) {
		q.Selector = ""
	}
	return q
}

// Protects returns the entry for a key, or nil.
func (m Marks) Protects(f *field.Field, key string) *ProtectedKey {
	for _, p := range m.Protected {
		hasPrefix := strings.HasSuffix(p.Key, "/") && strings.HasPrefix(key, p.Key)
		if p.Field == f && (key == p.Key || hasPrefix) {
			return &p
		}
	}
	return nil
}
