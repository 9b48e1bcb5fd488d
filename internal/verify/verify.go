// Package verify compares plans with a live cluster, and mends what differs.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/source"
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
}

// operator is one install.
type operator struct {
	// title names it in the report.
	title string
	// plan is nil if err says why, or if nothing is declared for the operator.
	plan *plan.Plan
	err  error
	// expanded is set if its bundle is known to be. fromCluster is set if no bundle was at hand.
	expanded, fromCluster bool
	found                 diag.Problems
}

// Run returns each operator's findings, in the order of its plan.
func Run(ctx context.Context, r Request) (out []findings.Bundle) {
	c, operators, err := r.find(ctx)
	if err != nil {
		return []findings.Bundle{findings.Failed(cmp.Or(r.Bundle, "cluster"), err)}
	}
	for _, op := range operators {
		op.found.Add(findings.FromError(diag.CannotRun, op.title, op.err)...)
		if op.err == nil && op.plan != nil {
			(&verifier{operator: op, cluster: c, Repair: r.Repair}).run(ctx)
		}
		for i, f := range op.found { // the files that stand for its bundle are nowhere to be seen
			if op.fromCluster && strings.HasPrefix(f.Pos.File, op.title) {
				op.found[i].Pos = diag.Pos{File: op.title}
			}
		}
		out = append(out, findings.Bundle{Path: op.title, Findings: r.Inputs.Check().Enabled(op.found)})
	}
	return out
}

func (r Request) find(ctx context.Context) (*cluster, []*operator, error) {
	if r.Bundle != "" {
		return r.fromBundle(ctx)
	}
	c, err := connect(r.Kubeconfig, r.Context)
	if err != nil {
		return nil, nil, err
	}
	operators, err := r.fromCluster(ctx, c)
	return c, operators, err
}

func (r Request) fromBundle(ctx context.Context) (*cluster, []*operator, error) {
	refs := source.Find([]string{r.Bundle})
	if len(refs) > 1 {
		return nil, nil, diag.Errorf(diag.Pos{File: r.Bundle}, "name the one that is installed", "the folder holds %d bundles", len(refs))
	}
	src, err := refs[0].Load(ctx, r.Registry)
	if err != nil {
		return nil, nil, err
	}
	settings, err := src.Settings(r.Inputs, source.Always)
	if err != nil {
		return nil, nil, err
	}
	noNamespace := diag.Errorf(diag.Pos{File: "--namespace"}, "name the namespace that the operator is installed in", "the flag is missing")
	c, err := connect(r.Kubeconfig, r.Context)
	if err != nil {
		return nil, nil, cmp.Or(onlyIf(settings.Namespace == "", noNamespace), err)
	}
	op := &operator{title: r.Bundle, expanded: src.Lock != nil}
	// Whoever uses OLM v0 need not have the right to look for v1.
	switch e, err := c.extensionOf(ctx, src.Release.Package, settings); {
	case e != nil && e.Status.Install.Bundle.Name == src.CSV.Name:
		settings, r.Mode = e.over(settings), r.Mode.Or(e.mode())
	case settings.Target().Marks().HasExtensions && err != nil:
		return nil, nil, err
	case settings.Target().Marks().HasExtensions:
		op.found.Addf(diag.NotInstalled, src.NamePos(), "name the version that is installed, and its namespace or --extension", "no ClusterExtension has installed %s", src.CSV.Name)
		return c, []*operator{op}, nil
	case settings.Namespace == "":
		return nil, nil, noNamespace
	case r.Mode.Type == "":
		if r.Mode, err = c.installMode(ctx, settings.Namespace); err != nil {
			return nil, nil, err
		}
	}
	if op.plan, op.err = plan.New(src.Snapshot, settings, r.Mode); op.err == nil && len(r.Remove) == 0 {
		op.err = op.plan.RequireLabels()
	}
	return c, []*operator{op}, nil
}

func onlyIf(condition bool, err error) error {
	if condition {
		return err
	}
	return nil
}

// fromCluster asks both OLMs. One of them may be absent, but not both.
func (r Request) fromCluster(ctx context.Context, c *cluster) (out []*operator, err error) {
	onV0, errV0 := c.subscribed(ctx)
	onV1, errV1 := c.extended(ctx)
	if apierrors.IsNotFound(errV0) && apierrors.IsNotFound(errV1) {
		return nil, diag.Errorf(diag.Pos{File: c.host}, "pick the cluster with --context", "the cluster has no OLM: it knows neither ClusterServiceVersions nor ClusterExtensions")
	}
	for _, err := range []error{errV0, errV1} {
		if err != nil && !apierrors.IsNotFound(err) {
			out = append(out, &operator{title: c.host, err: err})
		}
	}
	var known []string
	complete := len(out) == 0
	for _, in := range slices.Concat(onV0, onV1) {
		if r.takes(in) {
			known = append(known, in.pkg)
			if len(r.Packages) == 0 || slices.Contains(r.Packages, in.pkg) {
				out = append(out, r.plan(ctx, in))
			}
		}
	}
	for _, pkg := range r.Packages {
		if complete && !slices.Contains(known, pkg) {
			out = append(out, notInstalled(c, diag.Suggest(pkg, known), "the package "+pkg+" is not installed"))
		}
	}
	if len(out) == 0 {
		out = append(out, notInstalled(c, "pick the cluster with --context", "no operator is installed"))
	}
	if !slices.ContainsFunc(out, func(op *operator) bool { return op.plan != nil || op.err != nil || !op.fromCluster }) {
		return nil, diag.Errorf(diag.Pos{File: c.host}, "pass --label key=value, or declare labels in olmlabel.yaml", "no labels are declared for any of these operators")
	}
	return out, nil
}

func notInstalled(c *cluster, fix, what string) *operator {
	return &operator{title: c.host, found: diag.Problems{diag.Named(diag.NotInstalled, diag.Pos{File: c.host}, fix, "%s", what)}}
}

// install is an operator that a cluster has.
type install struct {
	pkg, olm, namespace string
	// extension is set on OLM v1.
	extension string
	// plan makes one from what the cluster knows of the operator. It may add findings.
	plan func(context.Context, *operator, config.Settings) (*plan.Plan, error)
}

// takes reports whether an install is where the flags say.
func (r Request) takes(in install) bool {
	agrees := func(flag *strict.Text, value string) bool {
		return flag == nil || flag.Value == "" || flag.Value == value
	}
	return agrees(r.Inputs.Namespace, in.namespace) && agrees(r.Inputs.OLM, in.olm) && agrees(&strict.Text{Value: r.Inputs.Extension}, in.extension)
}

func (r Request) plan(ctx context.Context, in install) *operator {
	op := &operator{title: fmt.Sprintf("%s (OLM %s, namespace %s)", in.pkg, in.olm, in.namespace), fromCluster: true}
	settings, err := r.Inputs.Resolve(in.pkg, config.Settings{})
	if op.err = err; err != nil {
		return op
	}
	settings.OLM, settings.Namespace, settings.AnyNamespace, settings.EditOnly = in.olm, in.namespace, false, false
	if op.plan, op.err = in.plan(ctx, op, settings); op.err == nil && !op.plan.Declared.HasDeclarations && len(r.Remove) == 0 {
		op.plan = nil
		op.found.Add(diag.Named("nothing-added", diag.Pos{File: op.title}, "give its package a section in the config file", "no labels are declared for this operator").AsNote())
	}
	return op
}
