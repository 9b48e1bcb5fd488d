// Package diag gives every complaint about input the same shape: where, what, and the fix.
package diag

import (
	"errors"
	"fmt"
)

// Pos is a place in the input. File may also name a flag; Line is 0 when unknown.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is something wrong with the input.
type Problem struct {
	Pos  Pos
	What string
	Fix  string
}

func (p *Problem) Error() string {
	return fmt.Sprintf("%s: %s\n  fix: %s", p.Pos, p.What, p.Fix)
}

// Errorf returns a Problem at pos.
func Errorf(pos Pos, fix, format string, args ...any) error {
	return &Problem{Pos: pos, What: fmt.Sprintf(format, args...), Fix: fix}
}

// Warnf returns the text of a warning at pos.
func Warnf(pos Pos, format string, args ...any) string {
	return pos.String() + ": " + fmt.Sprintf(format, args...)
}

// Each calls visit for every Problem in err, which may be joined from many.
func Each(err error, visit func(*Problem)) {
	var p *Problem
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			Each(inner, visit)
		}
	} else if errors.As(err, &p) {
		visit(p)
	}
}
