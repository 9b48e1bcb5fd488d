package bundle

import "github.com/olmlabel/olmlabel/internal/olm"

// Placeholders for what a plan cannot know.
const (
	// UnknownNamespace is the install namespace, when Options.Namespace is empty.
	UnknownNamespace = olm.UnknownNamespace
	// UnknownTarget is each target namespace, when the install mode names none.
	UnknownTarget = olm.UnknownTarget
)

// FromManifest is the source of a label that the object had before.
const FromManifest = "manifest"

// Plan lists every object that OLM will create for a bundle.
type Plan struct {
	Path string `json:"path"`
	// CSV is the ClusterServiceVersion's name.
	CSV     string `json:"csv"`
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	// OLM is empty for OLMv0.
	OLM OLM `json:"olm,omitempty"`
	// InstallModes are the modes that the plan covers.
	InstallModes []string `json:"installModes,omitempty"`
	// PinnedTo is the only namespace that the expanded bundle installs in. It is empty if any will do.
	PinnedTo string `json:"pinnedTo,omitempty"`
	// Moved names the CSV's lists that stand-ins replace on OLMv1: permissions, clusterPermissions or both.
	Moved []string `json:"moved,omitempty"`
	// Labels is the install level, and SkipKinds lists the kinds that do not inherit it.
	Labels    map[string]string `json:"labels,omitempty"`
	SkipKinds []string          `json:"skipKinds,omitempty"`
	// Annotations is the install level.
	Annotations map[string]string `json:"annotations,omitempty"`
	// UninstalledCSV is set if values are aimed at the CSV on OLMv1, which installs none. Catalogs show them.
	UninstalledCSV *Object   `json:"uninstalledCSV,omitempty"`
	Objects        []Object  `json:"objects"`
	Warnings       []Warning `json:"warnings,omitempty"`
}

// Warning is a problem that does not stop the expansion.
type Warning struct {
	// Name is the same for all warnings of one sort.
	Name    string `json:"name"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Object is something that OLM creates.
type Object struct {
	APIVersion   string `json:"apiVersion"`
	Kind         string `json:"kind"`
	Namespace    string `json:"namespace,omitempty"`
	Name         string `json:"name,omitempty"`
	GenerateName string `json:"generateName,omitempty"`
	// NameDependsOnNamespace marks a name that hashes the install namespace. Without
	// Options.Namespace it ends in "<hash>".
	NameDependsOnNamespace bool `json:"nameDependsOnNamespace,omitempty"`
	// InstallModes is set if the object exists only in these modes.
	InstallModes []string `json:"installModes,omitempty"`
	// Origin is the part of the CSV that makes OLM create the object, if any.
	Origin   string   `json:"origin,omitempty"`
	Delivery Delivery `json:"delivery"`
	// File is the manifest that carries the labels, relative to the bundle.
	File string `json:"file,omitempty"`
	LabelSet
	// Pods describes a Deployment's pod template, if any label is meant for it.
	Pods *LabelSet `json:"pods,omitempty"`
	// These are nil unless something is declared for them.
	Annotations    *ValueSet `json:"annotations,omitempty"`
	PodAnnotations *ValueSet `json:"podAnnotations,omitempty"`
	// ImagePullSecrets has the name of each Secret as a key, with an empty value.
	ImagePullSecrets *ValueSet `json:"imagePullSecrets,omitempty"`
	// SkippedBy names the entry of objects that keeps inherited values off the object, if one does.
	SkippedBy string `json:"skippedBy,omitempty"`
}

// ValueSet is a LabelSet for annotations or pull secrets. It lists only keys that are declared.
type ValueSet struct {
	// Values will be there.
	Values map[string]string `json:"values,omitempty"`
	// Missing should be there, but the bundle cannot deliver them. Reason says why.
	Missing    map[string]string `json:"missing,omitempty"`
	Reason     string            `json:"reason,omitempty"`
	Sources    map[string]string `json:"sources,omitempty"`
	Overridden map[string]string `json:"overridden,omitempty"`
	// Skipped are kept off by a skip. On the CSV they are kept off because OLM would copy them to pods.
	Skipped map[string]string `json:"skipped,omitempty"`
}

// LabelSet says which of the labels meant for one place arrive, and which do not. OLM's own labels are left out.
type LabelSet struct {
	// Labels will be there: those added, and those that were there before.
	Labels map[string]string `json:"labels"`
	// Missing should be there, but the bundle cannot deliver them. Reason says why.
	Missing map[string]string `json:"missing"`
	Reason  string            `json:"reason,omitempty"`
	// Conflicts lists the keys of Missing that would change what a selector matches, on any route.
	Conflicts []string `json:"conflicts,omitempty"`
	// Sources names the origin of each key of Labels and Missing: a field of the CSV or the config
	// file, a flag, or FromManifest.
	Sources map[string]string `json:"sources,omitempty"`
	// Overridden holds declared values that lost to one of higher precedence.
	Overridden map[string]string `json:"overridden,omitempty"`
	// Skipped holds the labels that a skip keeps off.
	Skipped map[string]string `json:"skipped,omitempty"`
}

// Delivery is how labels get to an object.
type Delivery string

// The ways of delivery.
const (
	// Edit adds the labels to a file that the bundle has.
	Edit Delivery = "edit"
	// StandIn ships the object under the name that OLM would generate.
	StandIn Delivery = "stand-in"
	// Inherited labels come with OLM's copy of another object.
	Inherited Delivery = "inherited"
	// Unneeded means that there is no label to add, so OLM generates the object as ever.
	Unneeded Delivery = "unneeded"
	// Withheld means that other Options would deliver the labels.
	Withheld Delivery = "withheld"
	// Impossible means that no bundle can label the object.
	Impossible Delivery = "impossible"
)
