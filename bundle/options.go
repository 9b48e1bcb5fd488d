package bundle

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/folded"
	"github.com/olmlabel/olmlabel/internal/label"
	"github.com/olmlabel/olmlabel/internal/lock"
)

// Options say which labels to add and how far to go for them. Each is the flag of the same name.
type Options struct {
	// Labels are install-level labels. They win over a Config's and the CSV's. A value may use
	// {{.Version}}, {{.Package}} and {{.Name}}.
	Labels map[string]string
	// Namespace pins the bundle: it will be installed there and nowhere else.
	Namespace string
	// AnyNamespace accepts that objects whose stand-ins need a namespace stay unlabelled.
	AnyNamespace bool
	// EditOnly adds no manifests, which keeps the bundle fit for OLM v1.
	EditOnly bool
	// ServiceAccounts also ships the accounts that deployments use, which bundle validation rejects.
	ServiceAccounts bool
	// Pods passes install and deployment labels on to pod templates.
	Pods bool
	// SkipKinds lists kinds that inherit no labels.
	SkipKinds []string
	// FromManifests holds labels that operator-sdk dropped.
	FromManifests *Manifests

	// config and warnings are set by Config.Apply.
	config   *config.Settings
	warnings []diag.Problem
	// recovered is what an earlier run got from its FromManifests.
	recovered []folded.Labels
}

// Manifests is the kustomize output that a bundle was generated from.
type Manifests struct{ stream *folded.Stream }

// ParseManifests reads a stream of YAML documents. The name is used in messages.
func ParseManifests(name string, data []byte) (*Manifests, error) {
	stream, err := folded.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return &Manifests{stream}, nil
}

// Validate checks what can be checked without a bundle. Plan and Expand call it.
func (o Options) Validate() error {
	_, err := o.flagLabels(label.AnyRelease)
	errs := []error{err}
	if o.Namespace != "" {
		errs = append(errs, label.CheckNamespace(diag.Pos{File: "--namespace"}, o.Namespace))
	}
	if o.Namespace != "" && o.AnyNamespace {
		errs = append(errs, diag.Errorf(diag.Pos{File: "--any-namespace"}, "choose one of them", "cannot be combined with --namespace"))
	}
	if o.EditOnly && o.ServiceAccounts {
		errs = append(errs, diag.Errorf(diag.Pos{File: "--service-accounts"}, "choose one of them", "adds manifests, which --edit-only forbids"))
	}
	return errors.Join(errs...)
}

func (o Options) flagLabels(release label.Release) (csv.Labels, error) {
	out := csv.Labels{}
	var errs []error
	for _, k := range slices.Sorted(maps.Keys(o.Labels)) {
		value, err := release.Fill(diag.Pos{File: fmt.Sprintf("--label %q", k+"="+o.Labels[k])}, k, o.Labels[k], false)
		out[k], errs = csv.Label{Value: value, Source: "--label"}, append(errs, err)
	}
	return out, errors.Join(errs...)
}

// LastOptions returns the options that the bundle was expanded with, if it was.
func (b *Bundle) LastOptions() (Options, bool) {
	if b.lock == nil {
		return Options{}, false
	}
	o := b.lock.Options
	return Options{
		Labels: maps.Clone(o.Labels), Namespace: o.Namespace, AnyNamespace: o.AnyNamespace, EditOnly: o.EditOnly,
		ServiceAccounts: o.ServiceAccounts, Pods: o.Pods, SkipKinds: slices.Clone(o.SkipKinds),
		config: b.lock.Config, recovered: b.lock.Recovered,
	}, true
}

func (o Options) record() lock.Lock {
	return lock.Lock{Config: o.config, Recovered: o.recovered, Options: lock.Options{
		Labels: o.Labels, Namespace: o.Namespace, AnyNamespace: o.AnyNamespace, EditOnly: o.EditOnly,
		ServiceAccounts: o.ServiceAccounts, Pods: o.Pods, SkipKinds: o.SkipKinds,
	}}
}
