package plan

import (
	"github.com/olmlabel/olmlabel/internal/field"
)

// Fate sums up what becomes of one field's values on one object.
type Fate int

// The fates.
const (
	// Undeclared means that nothing is meant for the object.
	Undeclared Fate = iota
	// Delivered means that the object gets all that is meant for it.
	Delivered
	// Skipped means that the user keeps inherited values off it.
	Skipped
	// HeldBack means that other options or other keys would deliver the values.
	HeldBack
	// BeyondReach means that no bundle can deliver them.
	BeyondReach
)

// Fate returns what becomes of one field's values on the object.
func (o *Object) Fate(f *field.Field) Fate {
	out := o.Fields[f]
	switch {
	case len(out.Missing) > 0 && o.Delivery == Impossible:
		return BeyondReach
	case len(out.Missing) > 0:
		return HeldBack
	case len(out.Skipped) > 0:
		return Skipped
	case len(out.Sources) > 0:
		return Delivered
	case f == field.Labels && len(out.Values) > 0: // its own
		return Delivered
	}
	return Undeclared
}
