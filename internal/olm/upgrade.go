package olm

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Change is a sort of difference between two releases that can break an upgrade.
type Change int

// The changes.
const (
	// StoredVersionDropped is of the CRD version that the earlier release stores.
	StoredVersionDropped Change = iota
	// FormerVersionDropped is of one that some release before it stored.
	FormerVersionDropped
	ScopeChanged
	// SchemaTightened makes some objects invalid that were valid.
	SchemaTightened
	// SchemaUnsafe is any other change that crdify rejects.
	SchemaUnsafe
	ImmutableChanged
	SelectorChanged
	ModeDropped
	// Moved means that the bundle is for another namespace than the one that the operator is in.
	Moved
	ObjectDropped
)

// Step is one such change.
type Step struct {
	Change Change
	// Object is set for ObjectDropped, and Mode for ModeDropped.
	Object manifest.ID
	Mode   v1alpha1.InstallModeType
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
}
