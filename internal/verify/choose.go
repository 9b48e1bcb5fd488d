package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/policy/applied"
)

// operator is one install.
type operator struct {
	// Installed is nil for an entry of the report that only carries a finding.
	*olm.Installed
	survey *cluster.Survey
	// title names it in the report.
	title string

	// plan is nil until planned is set. It stays nil if err says why, or if nothing is installed.
	plan    *plan.Plan
	planned bool
	err     error
	// isDeclared is set if there is anything to look for.
	isDeclared bool
	// expanded is set if its bundle is known to be. rebuilt is set if no bundle was at hand.
	expanded, rebuilt bool
	// isOLM is set if it stands for the OLM's working objects in one namespace.
	isOLM bool

	byPlace  map[olm.Place]*plan.Object
	policies []*applied.Policy
	items    []*item
	found    finding.Problems
}

func (a *audit) choose(ctx context.Context) error {
	if a.Bundle != "" {
		return a.chooseByBundle(ctx)
	}
	if err := a.connect(ctx, a.Inputs.Namespace); err != nil {
		return err
	}
	return a.chooseFromCluster()
}

func (a *audit) connect(ctx context.Context, namespace *strict.Text) (err error) {
	a.client, err = cluster.Connect(ctx, a.Kubeconfig, a.Context)
	if err != nil {
		return err
	}
	a.client.Namespace = cmp.Or(namespace, &strict.Text{}).Value
	present, err := a.client.Having(targets.All)
	if err != nil {
		return err
	}
	if len(present) == 0 {
		return finding.Errorf(finding.Pos{File: a.client.Host}, "pick the cluster with --context",
			"the cluster has no OLM: it knows neither ClusterServiceVersions nor ClusterExtensions")
	}
	a.olms, err = a.client.Having(a.targets())
	a.seesAll = a.takesAll() && len(a.olms) == len(present) && a.client.Namespace == "" && a.Inputs.Extension == ""
	return err
}

// targets returns the OLMs to look at. A bundle has settings of its own, so only a flag narrows the search for it.
func (r Request) targets() []olm.Target {
	if r.Bundle != "" {
		return config.Inputs{Choices: r.Inputs.Choices}.OLMs()
	}
	return r.Inputs.OLMs()
}

// survey adds the operators of each OLM that the cluster has.
func (a *audit) survey() (surveys []*cluster.Survey) {
	for _, t := range a.olms {
		s := a.client.Survey(t, a.kindsOf(t))
		surveys = append(surveys, s)
		a.leftovers = append(a.leftovers, s.LeftBehind...)
		for _, in := range s.Operators {
			op := &operator{Installed: in, survey: s, rebuilt: true}
			op.title = fmt.Sprintf("%s (OLM %s, namespace %s)", in.Package, t.Traits().Name, in.Namespace)
			if in.IsReplaced {
				op.title = fmt.Sprintf("%s (OLM %s, namespace %s, being replaced)", in.CSV, t.Traits().Name, in.Namespace)
			}
			a.all = append(a.all, op)
			for _, claim := range in.Claims {
				a.owners[claim.Object] = append(a.owners[claim.Object], op)
			}
		}
		if errors.Is(s.Err, cluster.ErrDown) {
			break
		}
	}
	return surveys
}

func (a *audit) chooseFromCluster() error {
	surveys := a.survey()
	for _, s := range surveys {
		if s.Err != nil {
			a.chosen = append(a.chosen, &operator{title: a.client.Host, err: s.Err, planned: true})
		}
	}
	isComplete := len(a.chosen) == 0
	a.seesAll = a.seesAll && isComplete
	var known []string
	for _, op := range a.all {
		if a.isWhereFlagsSay(op) {
			known = append(known, op.Package)
			if a.takesAll() || slices.Contains(a.Packages, op.Package) {
				a.chosen = append(a.chosen, op)
			}
		}
	}
	a.narrowLeftovers()
	for _, pkg := range a.Packages {
		if isComplete && !slices.Contains(known, pkg) {
			a.addAbsent(finding.Pos{File: a.client.Host}, finding.Suggest(pkg, known), "the package "+pkg+" is not installed")
		}
	}
	if len(a.chosen) == 0 && len(a.leftovers) == 0 {
		a.addAbsent(finding.Pos{File: a.client.Host}, "pick the cluster with --context", "no operator is installed")
	}
	err := a.requireLabels()
	a.chooseWorking(surveys)
	return err
}

// narrowLeftovers drops them all if a flag narrows the choice, since nothing says where their operators were.
func (a *audit) narrowLeftovers() {
	if a.client.Namespace != "" || a.Inputs.Extension != "" {
		a.leftovers = nil
	}
}

func (a *audit) addAbsent(pos finding.Pos, fix, what string) {
	op := &operator{title: cmp.Or(a.Bundle, a.client.Host), planned: true}
	op.found.Addf(NotInstalled, pos, fix, "%s", what)
	a.chosen = append(a.chosen, op)
}

func (a *audit) requireLabels() error {
	for _, op := range a.chosen {
		a.plan(op)
	}
	hasSomethingToSay := func(op *operator) bool { return op.isDeclared || op.plan == nil }
	if a.List || a.Undo || len(a.chosen) == 0 || slices.ContainsFunc(a.chosen, hasSomethingToSay) {
		return nil
	}
	return finding.Errorf(finding.Pos{File: a.client.Host},
		"pass --label key=value, declare labels in olmlabel.yaml, or pass --list",
		"no labels are declared for any of these operators")
}

func (a *audit) isWhereFlagsSay(op *operator) bool {
	return cmp.Or(a.client.Namespace, op.Namespace) == op.Namespace &&
		cmp.Or(a.Inputs.Extension, op.Extension) == op.Extension
}

// inputsFor returns those for an operator in a namespace.
func (a *audit) inputsFor(namespace string) config.Inputs {
	in := a.Inputs
	in.InstalledIn = namespace
	return in
}

// settle makes the settings those of this very install.
func (op *operator) settle(s config.Settings) config.Settings {
	s.OLM = op.survey.Target.Traits().Name
	s.Extension = op.Extension
	s.Namespace = op.Namespace
	s.AnyNamespace = false
	s.EditOnly = false
	s.ForCluster = true
	return s
}

// plan makes one of what the cluster knows, unless there is one.
func (a *audit) plan(op *operator) {
	if op.planned {
		return
	}
	op.planned = true
	if op.CSV == "" && !op.isOLM { // it has installed nothing
		return
	}
	op.plan, op.err = a.rebuild(op)
	op.isDeclared = op.err == nil && (op.plan.Declared.HasDeclarations || len(a.Remove) > 0)
}

func (a *audit) rebuild(op *operator) (*plan.Plan, error) {
	settings, err := a.inputsFor(op.Namespace).Resolve(op.Package, config.Settings{})
	if err := cmp.Or(err, op.ModeErr); err != nil {
		return nil, err
	}
	if op.isOLM {
		settings = settings.ForWorking(op.Namespace != "")
	}
	// The policy for all operators knows no vendor's labels, so only a declaration makes those travel.
	settings.Spread = cmp.Or(settings.Spread, config.SpreadNone)
	bundle, err := op.Rebuild(op.title, declaredEntries(settings.Section))
	if err != nil {
		return nil, err
	}
	op.found.Add(bundle.Gaps...)
	return plan.For(bundle.Target, bundle.Snapshot, op.settle(settings), op.Mode)
}

func declaredEntries(s *config.Section) (out []olm.DeclaredEntry) {
	if s == nil {
		return nil
	}
	add := func(list olm.List, entries []config.Entry) {
		for _, e := range entries {
			out = append(out, olm.DeclaredEntry{List: list, Account: e.ServiceAccount, HasIndex: e.Index != nil, Pos: e.Pos})
		}
	}
	add(olm.Permissions, s.Permissions)
	add(olm.ClusterPermissions, s.ClusterPermissions)
	return out
}
