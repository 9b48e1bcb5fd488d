package verify

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/source"
)

// chooseByBundle takes the operator that has the bundle installed.
func (a *audit) chooseByBundle(ctx context.Context) error {
	ref, err := source.FindOne(a.Bundle)
	if err != nil {
		return err
	}
	src, err := ref.Load(ctx, a.Registry)
	if err != nil {
		return err
	}
	a.Inputs, err = a.Inputs.For(src.Dir)
	if err != nil {
		return err
	}
	a.checks = a.Inputs.Check(src.Lock.Settings())
	settings, err := src.Settings(a.Inputs, source.Always)
	if err != nil {
		return err
	}
	src, _, err = src.AsPublished(settings)
	if err != nil {
		return err
	}
	if err := a.connect(ctx, &strict.Text{Value: settings.Namespace}); err != nil {
		return err
	}
	op, err := a.installOf(src, settings, a.survey())
	if op == nil {
		return err
	}

	op.title = a.Bundle
	op.expanded = src.Lock != nil
	op.rebuilt = false
	op.planned = true
	op.plan, op.err = a.planBundle(op, src)
	if op.err == nil && len(a.Remove) == 0 && !a.List && !a.Undo {
		op.err = op.plan.RequireLabels()
	}
	op.isDeclared = op.err == nil
	a.chosen = []*operator{op}
	return nil
}

func (a *audit) planBundle(op *operator, src *source.Source) (*plan.Plan, error) {
	settings, err := src.Settings(a.inputsFor(op.Namespace), source.Always)
	if err != nil {
		return nil, err
	}
	if a.Mode.Type == "" && op.ModeErr != nil {
		return nil, op.ModeErr
	}
	return plan.For(op.Target, src.Snapshot, op.settle(settings), a.Mode.Or(op.Mode))
}

// installOf returns the operator that has the bundle installed. Without one, there is an error or a finding.
func (a *audit) installOf(src *source.Source, s config.Settings, surveys []*cluster.Survey) (*operator, error) {
	matches := slices.DeleteFunc(slices.Clone(a.all), func(op *operator) bool {
		isElsewhere := !a.isWhereFlagsSay(op) || cmp.Or(s.Extension, op.Extension) != op.Extension
		return op.CSV != src.CSV.Name || isElsewhere
	})
	if len(matches) > 1 && s.Namespace == "" {
		return nil, finding.Errorf(finding.Pos{File: "--namespace"}, "name the one that you mean",
			"%s is installed in %d namespaces", src.CSV.Name, len(matches))
	}
	if len(matches) > 0 {
		return matches[0], nil
	}
	survey, err := a.surveyOf(s.Target(), surveys)
	if err != nil {
		return nil, err
	}
	if survey.Err != nil {
		return a.withoutInventory(src, s, survey)
	}
	a.reportNotInstalled(src, s)
	return nil, nil
}

// surveyOf returns the survey of one OLM. Another's refusal does not matter: whoever uses one OLM need not have
// the right to look at the other.
func (a *audit) surveyOf(target olm.Target, surveys []*cluster.Survey) (*cluster.Survey, error) {
	for _, survey := range surveys {
		if errors.Is(survey.Err, cluster.ErrDown) {
			return nil, survey.Err
		}
		if survey.Target == target {
			return survey, nil
		}
	}
	return nil, finding.Errorf(finding.Pos{File: a.client.Host}, "pick the cluster with --context, or the OLM with --olm",
		"the cluster has no OLM %s", target.Traits().Name)
}

func (a *audit) reportNotInstalled(src *source.Source, s config.Settings) {
	if kind := s.Target().Marks().Request; kind != "" {
		a.addAbsent(src.NamePos(), "name the version that is installed, and its namespace or --extension",
			"no "+kind+" has installed "+src.CSV.Name)
		return
	}
	a.addAbsent(src.NamePos(), "name the version that is installed, and its namespace",
		"ClusterServiceVersion "+path.Join(s.Namespace, src.CSV.Name)+" is not on the cluster")
}

// withoutInventory lets an account that may read only the operator's own objects verify those that the bundle predicts.
func (a *audit) withoutInventory(src *source.Source, s config.Settings, survey *cluster.Survey) (*operator, error) {
	if !apierrors.IsForbidden(survey.Err) || s.Namespace == "" || !s.Target().Marks().KeepsCSV {
		return nil, survey.Err
	}
	in := &olm.Installed{Package: src.Release.Package, Namespace: s.Namespace, CSV: src.CSV.Name, Target: survey.Target}
	in.Mode, in.ModeErr = survey.Target.ModeIn(a.client, s.Namespace)
	op := &operator{Installed: in, survey: survey}
	finding.Each(survey.Err, func(p *finding.Problem) {
		op.found.Addf(KindUnlisted, p.Pos, p.Fix, "only what the bundle predicts was looked at, because %s", p.What)
	})
	return op, nil
}
