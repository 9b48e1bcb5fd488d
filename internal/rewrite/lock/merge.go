package lock

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rewrite/conflict"
)

// ParseSides reads each side of a lock file that has conflicts, ours first. A file without any has one side.
func ParseSides(name string, data []byte) (sides []*Lock, _ error) {
	conflicts := conflict.Parse(data)
	if conflicts == nil {
		l, err := Parse(name, data)
		return []*Lock{l}, err
	}
	for _, side := range conflict.Sides {
		l, err := Parse(name, conflicts.TakeInPlace(side))
		if err != nil {
			return nil, err
		}
		sides = append(sides, l)
	}
	// The profile is the one setting that the next run takes from here.
	ours := sides[conflict.Ours].Profile
	theirs := sides[conflict.Theirs].Profile
	if ours != theirs {
		return nil, finding.Errorf(finding.Pos{File: name, Line: conflicts.Starts[0]},
			"give both sides the profile that you want, and run the command again",
			"the two sides of the merge were expanded with different profiles, %q and %q", ours, theirs)
	}
	return sides, nil
}

// Join returns a lock with the records of all sides, and the settings of the first. As after a run that was cut short,
// each file may then hold the values of any side.
func Join(sides []*Lock) *Lock {
	out := *sides[0]
	out.Unfinished = true
	out.StandIns = nil
	out.Edits = nil
	for _, side := range sides {
		out.StandIns = append(out.StandIns, side.StandIns...)
		out.Edits = append(out.Edits, side.Edits...)
	}
	return &out
}
