package bundle

import (
	"cmp"
	"errors"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// Error is one thing that is wrong. Every error of this package holds at least one, for errors.As. Where
// several things are wrong, the error has the method Unwrap() []error, which returns them all.
type Error struct {
	Kind ErrorKind
	// File is a file's name, or a field of Options. Line is 0 if it is not known.
	File string
	Line int
	// Message says what is wrong, and Fix what to do about it.
	Message, Fix string

	cause error
}

func (e *Error) Error() string {
	return (&finding.Problem{Pos: finding.Pos{File: e.File, Line: e.Line}, What: e.Message, Fix: e.Fix}).Error()
}

// Unwrap returns the cause, such as an error of the file system, or nil.
func (e *Error) Unwrap() error { return e.cause }

// ErrorKind tells errors apart. Later releases may add kinds.
type ErrorKind string

// The kinds.
const (
	// BadBundle means that a file cannot be read, or cannot be changed safely.
	BadBundle = ErrorKind(finding.BadBundle)
	// BadDeclaration means that a value, an option or a config file is not valid.
	BadDeclaration = ErrorKind(finding.BadDeclaration)
	// NoMatch means that a declaration names a deployment, an entry or an object that the bundle lacks.
	NoMatch = ErrorKind(finding.NoMatch)
	// NothingDeclared means that there is nothing to add.
	NothingDeclared = ErrorKind(finding.NothingDeclared)
	// NeedsNamespace means that Options must have Namespace, AnyNamespace or EditOnly.
	NeedsNamespace = ErrorKind(finding.NeedsNamespace)
	// NotInstallable means that the OLM would not install the bundle, or not in that install mode.
	NotInstallable = ErrorKind(finding.CannotInstall)
	// CannotWrite means that the result could not be written.
	CannotWrite = ErrorKind(finding.CannotWrite)
)

// fieldOfFlag holds the library's place for an error that the command puts at a flag.
var fieldOfFlag = map[string]string{
	"--label":            "Options.Labels",
	"--annotation":       "Options.Annotations",
	"--namespace":        "Options.Namespace",
	"--any-namespace":    "Options.AnyNamespace",
	"--service-accounts": "Options.ServiceAccounts",
	"--skip-kind":        "Options.SkipKinds",
	"--from-manifests":   "Options.FromManifests",
	"--olm":              "Options.OLM",
	"--cert-provider":    "Options.CertProvider",
	"--install-mode":     "InstallMode",
	"--spread":           "Options.Spread",
	"--profile":          "Options.Profile",
}

// public returns an internal error as Errors. Those without a kind of their own get the given one.
func public(kind finding.Kind, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []error
		for _, inner := range joined.Unwrap() {
			all = append(all, public(kind, inner))
		}
		return errors.Join(all...)
	}
	if err == nil {
		return nil
	}
	p, ok := errors.AsType[*finding.Problem](err)
	if !ok {
		p = &finding.Problem{Pos: finding.Pos{File: "olmlabel"}, What: err.Error(), Fix: "correct that, and try again",
			Cause: err}
	}
	place := p.Pos.File
	if flag, _, _ := strings.Cut(place, " "); fieldOfFlag[flag] != "" { // the flag's value may follow
		place = fieldOfFlag[flag] + place[len(flag):]
	}
	return &Error{
		Kind:    ErrorKind(cmp.Or(p.Kind, kind)),
		File:    place,
		Line:    p.Pos.Line,
		Message: cmp.Or(p.InGo.What, p.What),
		Fix:     cmp.Or(p.InGo.Fix, p.Fix),
		cause:   p.Cause,
	}
}
