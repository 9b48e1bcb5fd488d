// Package verify audits the operators on a cluster: which objects each has, and which values those lack. It can add and
// remove values.
package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// Request names installed operators, and the cluster that they are on.
type Request struct {
	// Bundle is the one that is installed. Without it, the operators are taken from the cluster: those of
	// Packages, or all.
	Bundle   string
	Packages []string
	Registry *image.Client
	Inputs   config.Inputs
	// Mode is the one on the cluster if it is not set.
	Mode                olm.InstallMode
	Kubeconfig, Context string
	Repair
	// List asks only for the objects, and so needs no declared label.
	List bool
	// Secrets lets the role of Access read Secrets.
	Secrets bool
	// Announce is told, before anything is written, of the changes that the user may not expect.
	Announce func(finding.Problem)
}

func (r Request) takesAll() bool { return r.Bundle == "" && len(r.Packages) == 0 }

// Result holds the findings of an audit, and a row for each object.
type Result struct {
	Operators []finding.Entry
	Rows      []report.Row
}

// audit is one run.
type audit struct {
	Request
	checks   config.Check
	client   *cluster.Client
	policies []*applied.Policy
	// olms are those that the flags leave and the cluster has.
	olms []olm.Target
	// all holds every operator that was surveyed, and chosen those to report.
	all, chosen []*operator
	leftovers   []olm.Leftover
	// owners holds the operators of each object.
	owners map[*olm.Live][]*operator
	// seesAll is set if the flags and the account's rights leave no operator out.
	seesAll bool
	// down is set once the cluster has stopped answering.
	down bool
	// missedSecrets and previewedLocally are set if the account may not read Secrets, or may not send a dry run.
	missedSecrets, previewedLocally bool
	writer
}

// Run returns each operator's findings, in the order of its plan. It writes nothing unless the cluster has accepted
// every write as a dry run.
func Run(ctx context.Context, r Request) Result {
	if r.Changes() && !r.DryRun {
		rehearsal := &audit{Request: r, writer: writer{isRehearsal: true}}
		rehearsal.Announce = nil
		result := rehearsal.run(ctx)
		switch {
		case len(rehearsal.denials) > 0:
			return Result{Operators: []finding.Entry{finding.Failed(beforeWriting, rehearsal.refusal())}}
		case rehearsal.sent == 0:
			return result
		}
	}
	return (&audit{Request: r}).run(ctx)
}

func (a *audit) run(ctx context.Context) Result {
	r := a.Request
	a.owners = map[*olm.Live][]*operator{}
	a.checks = r.Inputs.Check(config.Settings{})
	if err := a.choose(ctx); err != nil {
		return Result{Operators: []finding.Entry{finding.Failed(cmp.Or(r.Bundle, "cluster"), err)}}
	}
	a.policies = applied.Find(a.client)
	for _, op := range a.chosen {
		a.look(op)
	}
	if r.Undo {
		return a.undo()
	}
	a.announce()

	var out Result
	for _, op := range a.chosen {
		a.verify(op)
		a.reportGonePolicies(op)
		out.Rows = append(out.Rows, a.rowsOf(op)...)
	}
	out.Operators = a.results()
	if r.takesAll() && len(a.leftovers) > 0 {
		out.Operators = append(out.Operators, a.verifyLeftovers())
		out.Rows = append(out.Rows, a.leftoverRows(out.Rows)...)
	}
	out.Operators = slices.Concat(out.Operators,
		a.rest(appliedPolicies, slices.Concat(a.checkLookups(), a.checkMissingLookups())),
		a.rest("config", slices.Concat(a.Inputs.File.Warnings(), a.checkSections())),
		a.rest(accessTitle, a.noteLimits()))
	return out
}

// rest returns an entry of the report for findings about no single operator, unless there are none.
func (a *audit) rest(title string, found finding.Problems) []finding.Entry {
	enabled := a.rated(found)
	if len(enabled) == 0 {
		return nil
	}
	return []finding.Entry{{Path: title, Findings: enabled, IsRest: true}}
}

func (a *audit) rated(found []finding.Problem) []finding.Problem {
	return a.checks.Enabled(a.checks.Rated(found))
}

// fail reports an error as a finding of an operator.
func (a *audit) fail(found *finding.Problems, title string, err error) {
	a.down = a.down || errors.Is(err, cluster.ErrDown)
	found.Add(finding.FromError(finding.CannotRun, title, err)...)
}

func (a *audit) resultOf(op *operator) finding.Entry {
	out := finding.Entry{Path: op.title, Subject: op.subject()}
	for _, f := range a.rated(op.found) {
		if op.rebuilt && strings.HasPrefix(f.Pos.File, op.title) { // the files that stand for its bundle exist nowhere
			f.Pos = finding.Pos{File: op.title}
		}
		out.Findings = append(out.Findings, f.About(out.Subject))
	}
	if op.isDeclared && len(op.items) > 0 {
		out.Counts = &finding.Counts{Objects: len(op.items)}
		for _, it := range op.items {
			if it.lacksNothing() {
				out.Counts.Labelled++
			} else {
				out.Counts.Missing++
			}
		}
	}
	return out
}

// subject names the operator in its findings.
func (op *operator) subject() finding.Subject {
	if op.Installed == nil {
		return finding.Subject{}
	}
	s := finding.Subject{Package: op.Package, Release: op.CSV, OLM: op.survey.Target.Traits().Name,
		InstalledIn: op.Namespace}
	if op.plan != nil && !op.isOLM {
		s.Version = op.plan.Release.Version
	}
	return s
}
