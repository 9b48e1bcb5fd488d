// Package finding gives every error, warning and finding the same shape: where, what, and the fix. It also holds the
// list of checks, and the result of a run.
package finding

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
	// Check is set on a warning or a finding, and nil on an error.
	Check *Check
	// Severity is set only where it is lower than the check's.
	Severity Severity
	Pos      Pos
	What     string
	Fix      string
	// Detail is a diff or a list, of several lines.
	Detail  string
	Subject Subject
	// Field and Parts complete the finding's Keys.
	Field string
	Parts *Parts
	// IsQuiet is set on a note that asks nothing of the author. A gate keeps it out of the text for people.
	IsQuiet bool
	// IsAccepted is set on a note that would be worse if the config file did not accept it.
	IsAccepted bool
	// Kind is set on an error, for programs that use the library.
	Kind Kind
	// InGo is set on an error whose words name a flag. It has the words for a program that uses the library.
	InGo Words
	// Cause is for errors.Is.
	Cause error
}

// Words is another wording of a problem and its fix. An empty field keeps the problem's own wording.
type Words struct{ What, Fix string }

// ForLibrary returns the error with the words that the library uses for it.
func (p *Problem) ForLibrary(w Words) error {
	p.InGo = w
	return p
}

// Subject says what a finding is about. Accepting, grouping and JSON read these fields, and never the message.
type Subject struct {
	Package string `json:"package,omitempty"`
	Channel string `json:"channel,omitempty"`
	// Release is the name of the CSV, and Version its spec.version.
	Release string `json:"release,omitempty"`
	Version string `json:"version,omitempty"`
	// Earlier names the release that an upgrade starts from.
	Earlier string `json:"earlierRelease,omitempty"`
	// OLM is set if the finding holds on one OLM only, or is about an operator on a cluster.
	OLM string `json:"olm,omitempty"`
	// InstalledIn is the namespace of an operator on a cluster.
	InstalledIn string `json:"installedIn,omitempty"`
	Object
}

// Object names an object of a bundle or of a cluster.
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
	return Problemf(pos, fix, format, args...)
}

// Problemf is Errorf for a caller that needs the parts of the error.
func Problemf(pos Pos, fix, format string, args ...any) *Problem {
	return &Problem{Pos: pos, What: fmt.Sprintf(format, args...), Fix: fix}
}

// At returns a finding of the check.
func (c *Check) At(pos Pos, fix, format string, args ...any) Problem {
	return Problem{Check: c, Pos: pos, What: fmt.Sprintf(format, args...), Fix: fix}
}

// Name returns the name of the problem's check, or "" if it has none.
func (p Problem) Name() string { return cmp.Or(p.Check, &Check{}).Name }

// Level returns a problem's own severity, or else that of its check.
func (p Problem) Level() Severity {
	return cmp.Or(p.Severity, cmp.Or(p.Check, &Check{}).Severity, Warning)
}

// As returns the problem with a severity. An empty one stands for the check's.
func (p Problem) As(severity Severity) Problem {
	p.Severity = severity
	return p
}

// AsNote returns the problem as advice, which fails no run.
func (p Problem) AsNote() Problem { return p.As(Note) }

// Quietly returns the problem as a note that asks nothing of the author.
func (p Problem) Quietly() Problem {
	p.IsQuiet = true
	return p.AsNote()
}

// WithDetail returns the problem with a diff or a list.
func (p Problem) WithDetail(lines ...string) Problem {
	p.Detail = strings.Join(lines, "\n")
	return p
}

// About returns the problem with the empty fields of its subject filled in from s.
func (p Problem) About(s Subject) Problem {
	own := p.Subject
	p.Subject = Subject{
		Package:     cmp.Or(own.Package, s.Package),
		Channel:     cmp.Or(own.Channel, s.Channel),
		Release:     cmp.Or(own.Release, s.Release),
		Version:     cmp.Or(own.Version, s.Version),
		Earlier:     cmp.Or(own.Earlier, s.Earlier),
		OLM:         cmp.Or(own.OLM, s.OLM),
		InstalledIn: cmp.Or(own.InstalledIn, s.InstalledIn),
		Object:      cmp.Or(own.Object, s.Object),
	}
	return p
}

// WorstFirst orders problems by their severities.
func WorstFirst(a, b Problem) int {
	falling := []Severity{Error, Warning, Note}
	return cmp.Compare(slices.Index(falling, a.Level()), slices.Index(falling, b.Level()))
}

// IsWorseThan compares the severities of two problems.
func (p Problem) IsWorseThan(other Problem) bool { return WorstFirst(p, other) < 0 }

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
	CannotInstall   Kind = "not-installable"
	CannotWrite     Kind = "cannot-write"
)

// Mark gives a kind to each Problem in err that has none, and returns err.
func Mark(kind Kind, err error) error {
	Each(err, func(p *Problem) { p.Kind = cmp.Or(p.Kind, kind) })
	return err
}

// Problems collects findings, each once.
type Problems []Problem

// Add adds the problems that the list does not have yet.
func (list *Problems) Add(problems ...Problem) {
	for _, p := range problems {
		if !slices.Contains(*list, p) {
			*list = append(*list, p)
		}
	}
}

// Addf adds a finding of a check.
func (list *Problems) Addf(check *Check, pos Pos, fix, format string, args ...any) {
	list.Add(check.At(pos, fix, format, args...))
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
