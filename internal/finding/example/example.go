// Package example describes a small change that makes a check fire. "olmlabel explain" prints it, and a test runs it.
package example

import (
	"fmt"
	"strings"
)

// Setting says where every example starts.
const Setting = "Take a sound operator, the lamp: old/ has its release 1.0.0, bundle/ has 1.1.0, which replaces " +
	"that, and catalog/index.yaml lists both."

// Example is a command, and the steps before it. The last step brings the fault in.
type Example struct {
	Steps []Step
	// Command is empty for the usual one of the check's family.
	Command string
}

// Step is one change to that folder.
type Step struct {
	Action Action
	// File may be a glob that matches one file.
	File     string
	Old, New string
}

// Action is what a step does.
type Action int

// The actions.
const (
	// Replaces puts New in the place of Old.
	Replaces Action = iota
	// Inserts puts the lines of New below the line that has Old.
	Inserts
	Writes
	Deletes
	// Runs has olmlabel's arguments in New.
	Runs
	// Passes adds New to the arguments of the example's command.
	Passes
	// Commits commits all files to the branch main.
	Commits
)

// The lamp's files.
const (
	CSVFile         = "bundle/manifests/lamp.clusterserviceversion.yaml"
	CRDFile         = "bundle/manifests/bulbs.yaml"
	AnnotationsFile = "bundle/metadata/annotations.yaml"
	CatalogFile     = "catalog/index.yaml"
)

// Of returns the example of some steps.
func Of(steps ...Step) Example { return Example{Steps: steps} }

// Then names the command.
func (e Example) Then(command string) Example {
	e.Command = command
	return e
}

// Replace replaces the first occurrence of a text.
func Replace(file, old, with string) Step { return Step{Replaces, file, old, with} }

// Insert adds lines below the first line that has a text.
func Insert(file, below, lines string) Step { return Step{Inserts, file, below, lines} }

// Write adds a file.
func Write(file, text string) Step { return Step{Action: Writes, File: file, New: text} }

// Delete deletes a file.
func Delete(file string) Step { return Step{Action: Deletes, File: file} }

// Run runs olmlabel.
func Run(args string) Step { return Step{Action: Runs, New: args} }

// Pass adds flags to the example's command.
func Pass(flags string) Step { return Step{Action: Passes, New: flags} }

// Commit commits all files.
func Commit() Step { return Step{Action: Commits} }

// CSV replaces a text in the new release's CSV.
func CSV(old, with string) Step { return Replace(CSVFile, old, with) }

// CRD replaces a text in its CRD.
func CRD(old, with string) Step { return Replace(CRDFile, old, with) }

// Catalog replaces a text in the catalog.
func Catalog(old, with string) Step { return Replace(CatalogFile, old, with) }

// Metadata adds a line to the CSV's metadata.
func Metadata(line string) Step { return Insert(CSVFile, "name: lamp.v1.1.0", "  "+line) }

// Container adds fields to the operator's container.
func Container(fields string) Step {
	return CSV("image: example.com/lamp}", "image: example.com/lamp, "+fields+"}")
}

// Annotation adds a line to the bundle's annotations.
func Annotation(line string) Step { return Insert(AnnotationsFile, "annotations:", "  "+line) }

// Manifest ships a further object.
func Manifest(text string) Step { return Write("bundle/manifests/extra.yaml", text) }

// Config writes the config file.
func Config(text string) Step { return Write("olmlabel.yaml", "formatVersion: 1\n"+text) }

// Expand expands the new release for a namespace.
func Expand() Step { return Run("expand --namespace lamp --label team=a bundle") }

// Spell returns the example as a reader would follow it, with a command to use if it names none.
func (e Example) Spell(usual string) string {
	var out strings.Builder
	for _, s := range e.Steps {
		out.WriteString(s.spell())
	}
	return out.String() + "$ olmlabel " + e.Line(usual, len(e.Steps)) + "\n"
}

// Line returns the command's arguments after some of the steps.
func (e Example) Line(usual string, steps int) string {
	line := e.Command
	if line == "" {
		line = usual
	}
	for _, s := range e.Steps[:steps] {
		if s.Action == Passes {
			line += " " + s.New
		}
	}
	return line
}

func (s Step) spell() string {
	switch s.Action {
	case Replaces:
		return fmt.Sprintf("In %s:\n%s%s", s.File, marked("- ", s.Old), marked("+ ", s.New))
	case Inserts:
		return fmt.Sprintf("In %s:\n%s%s", s.File, marked("  ", s.Old), marked("+ ", s.New))
	case Writes:
		return fmt.Sprintf("Write %s:\n%s", s.File, marked("+ ", s.New))
	case Deletes:
		return "Delete " + s.File + ".\n"
	case Runs:
		return "$ olmlabel " + s.New + "\n"
	case Commits:
		return "Commit all files to the branch main.\n"
	}
	return ""
}

func marked(mark, text string) (out string) {
	for line := range strings.Lines(text) {
		out += "  " + mark + strings.TrimSuffix(line, "\n") + "\n"
	}
	return out
}
