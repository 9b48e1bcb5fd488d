// Package diag gives every complaint about input the same shape: where, what, and the fix.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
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

// Severity says what a problem means for the exit code of check and verify.
type Severity string

// The severities. A note never fails a run.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Problem is an error in the input, a warning, or a finding of a check.
type Problem struct {
	// Name is set on a warning or a finding. Users switch checks off by it, so it never changes.
	Name string
	// Severity is set only where it is not the usual one for the name.
	Severity Severity
	Pos      Pos
	What     string
	Fix      string
	// Detail is a diff or a list, of several lines.
	Detail string
	// Object is set on a finding about one on a cluster.
	Object Object
	// Kind is set on an error, for programs that use the library.
	Kind Kind
	// Cause is for errors.Is.
	Cause error
}

// Object names one on a cluster.
type Object struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

func (p *Problem) Unwrap() error { return p.Cause }

func (p *Problem) Error() string {
	return Printable(fmt.Sprintf("%s: %s\n  fix: %s", OneLine(p.Pos.String()), OneLine(p.What), p.Fix))
}

// Errorf returns a Problem at pos.
func Errorf(pos Pos, fix, format string, args ...any) error {
	return &Problem{Pos: pos, What: fmt.Sprintf(format, args...), Fix: fix}
}

// Named returns a Problem that has a name.
func Named(name string, pos Pos, fix, format string, args ...any) Problem {
	return Problem{Name: name, Pos: pos, What: fmt.Sprintf(format, args...), Fix: fix}
}

// AsNote returns the problem as advice, which fails no run.
func (p Problem) AsNote() Problem {
	p.Severity = Note
	return p
}

// FileError turns an error of the file system into a Problem, without the system call's name.
func FileError(file, fix string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	} else if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	return &Problem{Pos: Pos{File: file}, What: err.Error(), Fix: fix, Cause: err}
}

// Unexplained reports whether err is a failure that holds no Problem yet.
func Unexplained(err error) bool {
	_, explained := errors.AsType[*Problem](err)
	return err != nil && !explained
}

// Each calls visit for every Problem in err, which may be joined from many.
func Each(err error, visit func(*Problem)) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			Each(inner, visit)
		}
	} else if p, ok := errors.AsType[*Problem](err); ok {
		visit(p)
	}
}

// Kind tells errors apart. The public bundle.ErrorKind describes each.
type Kind string

// The kinds.
const (
	BadBundle       Kind = "bad-bundle"
	BadDeclaration  Kind = "bad-declaration"
	NoMatch         Kind = "no-match"
	NothingDeclared Kind = "nothing-declared"
	NeedsNamespace  Kind = "needs-namespace"
	NotInstallable  Kind = "not-installable"
	CannotWrite     Kind = "cannot-write"
)

// Mark gives a kind to each Problem in err that has none, and returns err.
func Mark(kind Kind, err error) error {
	Each(err, func(p *Problem) { p.Kind = cmp.Or(p.Kind, kind) })
	return err
}

// Problems collects named problems, each once.
type Problems []Problem

// Add adds those that are new.
func (list *Problems) Add(problems ...Problem) {
	for _, p := range problems {
		if !slices.Contains(*list, p) {
			*list = append(*list, p)
		}
	}
}

// Addf adds one.
func (list *Problems) Addf(name string, pos Pos, fix, format string, args ...any) {
	list.Add(Named(name, pos, fix, format, args...))
}

// Count spells a number of things.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some spells the first few of some names, and counts the rest.
func Some(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
