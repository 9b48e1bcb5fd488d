package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
)

// obstacle returns why the options rule out a stand-in, or "".
func obstacle(s *olm.StandIn, opts config.Options) olm.Obstacle {
	switch {
	case opts.EditOnly:
		return olm.NeedsManifest
	case s.NeedsNamespace && opts.Namespace == "":
		return olm.NeedsNamespace
	case s.FailsValidation && !opts.ServiceAccounts:
		return olm.NeedsServiceAccounts
	}
	return ""
}

// refuseLeftovers catches the stand-ins that no lock file lists any more, and that OLM would not generate now.
// They would grant rights that the CSV does not ask for, or fail the install for want of their owner.
func (p *Plan) refuseLeftovers(objects []*olm.Object) error {
	var errs []error
	for _, o := range objects {
		for _, m := range o.Files {
			if !manifest.IsStandIn(m.File) {
				continue
			}
			switch csv, namespace := standin.Owner(m); {
			case o.Purpose == olm.Shipped:
				errs = append(errs, standin.Leftover(m, "OLM would not generate it with these options"))
			case csv != "" && csv != p.CSV.Name:
				errs = append(errs, standin.Leftover(m, "it belongs to "+csv))
			case namespace != "" && namespace != p.Namespace:
				errs = append(errs, standin.Leftover(m, "it is for the namespace "+namespace))
			}
		}
	}
	return errors.Join(errs...)
}

// move takes out of the CSV each list that a stand-in needs gone. Nothing else then creates that list's objects,
// so they all get stand-ins, with or without labels.
func (p *Plan) move() {
	isStandIn := func(m *manifest.Manifest) bool { return manifest.IsStandIn(m.File) }
	for _, list := range olm.Lists {
		if slices.ContainsFunc(p.Objects, func(o *Object) bool {
			return o.StandIn != nil &&
				slices.Contains(o.StandIn.Moves, list) &&
				(o.Delivery == ByStandIn || slices.ContainsFunc(o.Files, isStandIn))
		}) {
			p.Moved = append(p.Moved, list)
		}
	}
	for _, o := range p.Objects {
		if o.Delivery == Unneeded && o.StandIn.Replaces(p.Moved) {
			o.Delivery = ByStandIn
		}
	}
}

func (p *Plan) pin() {
	namesNamespace := func(m *manifest.Manifest) bool {
		_, namespace := standin.Owner(m)
		return manifest.IsStandIn(m.File) && namespace != ""
	}
	for _, o := range p.Objects {
		if (o.Delivery == ByStandIn && o.StandIn.NeedsNamespace) || slices.ContainsFunc(o.Files, namesNamespace) {
			p.PinnedTo = p.Namespace
		}
	}
}

func (p *Plan) warnOfRoute() {
	var standIns []*olm.Object
	for _, o := range p.Objects {
		if o.Delivery == ByStandIn {
			standIns = append(standIns, o.Object)
		}
		if o.Delivery == Impossible && o.StandIn != nil && o.StandIn.Widens != "" && !p.Settings.EditOnly {
			p.RouteWarnings.Add(CoveredPermissions.At(p.InstallPos("permissions"),
				`label them with "olmlabel policy"; or, if the operator is yours, drop the permissions entries`,
				"the Roles and RoleBindings are left to OLM, and get no labels: %s", o.StandIn.Widens).AsNote())
		}
	}
	p.RouteWarnings.Add(p.Target.Warnings(p.Install, standIns)...)
	if suggested := p.CSV.SuggestedNamespace; p.PinnedTo != "" && suggested != "" && suggested != p.PinnedTo {
		pos := p.Original.CSV.Pos("metadata", "annotations", "operatorframework.io/suggested-namespace")
		p.RouteWarnings.Addf(SuggestedNamespace, pos, "make the two agree",
			"suggested-namespace is %q, but the bundle is for %q: an install that follows the suggestion will not work",
			suggested, p.PinnedTo)
	}
}

// RequireRoute returns an error if labels need a namespace, and the user has not said what to do about that.
func (p *Plan) RequireRoute() error {
	unpinned := 0
	for _, o := range p.Objects {
		if o.Delivery == Withheld && o.Blocked == olm.NeedsNamespace && o.CopyOf == nil {
			unpinned++
		}
	}
	if unpinned == 0 || p.Settings.AnyNamespace {
		return nil
	}
	traits := p.Target.Traits()
	fix := traits.Routes
	if ns := p.CSV.SuggestedNamespace; ns != "" {
		fix += fmt.Sprintf("\n  The CSV's suggested-namespace is %q, but nothing makes users install there.", ns)
	}
	problem := finding.Problemf(finding.Pos{File: p.CSV.File}, fix,
		"the labels for %s need the install namespace, %s", finding.Count(unpinned, "RBAC object"), traits.NamespaceUse)
	err := problem.ForLibrary(finding.Words{
		Fix: "set Options.Namespace to label them, or Options.AnyNamespace or Options.EditOnly to leave them unlabelled",
	})
	return p.withLikelyCauses(finding.Mark(finding.NeedsNamespace, err))
}
