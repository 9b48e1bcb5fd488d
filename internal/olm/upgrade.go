package olm

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Change is a sort of difference between two releases that can break an upgrade.
type Change int

// The changes.
const (
	// StoredVersionDropped means that a CRD drops the version that the earlier release stores.
	StoredVersionDropped Change = iota
	// FormerVersionDropped means that a CRD drops a version that an even earlier release stored.
	FormerVersionDropped
	ScopeChanged
	// SchemaNarrowed may make objects invalid that were valid.
	SchemaNarrowed
	// SchemaUnsafe is a change that crdify rejects.
	SchemaUnsafe
	// OwnedVersionUnserved means that a CRD stops serving a version that the earlier CSV owns.
	OwnedVersionUnserved
	// ServiceChanged means that the stand-in for the webhooks' Service changes.
	ServiceChanged
	ImmutableChanged
	SelectorChanged
	ModeDropped
	// Moved means that the bundle is for another namespace than the one that the operator is in.
	Moved
	ObjectDropped
)

// Step is one Change between two releases, with what an OLM needs to judge it.
type Step struct {
	Change Change
	// Object is set for ObjectDropped, and Mode for ModeDropped.
	Object manifest.ID
	Mode   v1alpha1.InstallModeType
	// KeptBy spells the annotation Marks.Keep, if the dropped object has it.
	KeptBy string
	// Converts is set for SchemaNarrowed if the new CRD's own file has a conversion webhook.
	Converts bool
}

// Outcome is what an OLM does about a step.
type Outcome int

// The outcomes, from the best.
const (
	Succeeds Outcome = iota
	// Depends means that it fails, or loses data, on some clusters.
	Depends
	Fails
)

// Verdict is an outcome, and what the admin sees of it.
type Verdict struct {
	Outcome Outcome
	// Sees is a sentence without its full stop. It is empty only for a success with nothing to see.
	Sees string
	// Stays is set if a dropped object remains on the cluster.
	Stays bool
}
