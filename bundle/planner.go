package bundle

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/standin"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Why labels are missing.
const (
	needsNamespace  = "its stand-in needs the install namespace: use --namespace"
	needsManifest   = "it needs a stand-in, and --edit-only adds none"
	needsAccounts   = "bundle validation rejects a deployment's account: use --service-accounts"
	resetByOLM      = "OLM resets its labels"
	otherNamespace  = "it is in another namespace"
	kindNotAllowed  = "a bundle may not hold this kind"
	madeByCondition = "a shipped one would race with OLM's controller"
)

// planner decides, object by object, which labels go where. It collects the plan and the changes that
// carry it out, so the two cannot differ.
type planner struct {
	Plan
	b       *Bundle
	opts    Options
	modes   []v1alpha1.InstallModeType
	targets []string

	// csv declares the config's labels too.
	csv       *csv.CSV
	install   csv.Labels
	recovered map[recoveredKey]csv.Labels
	skipped   map[string]bool
	shipped   map[manifest.ID][]*manifest.Manifest
	// pickers holds the bundle's selectors, by the kind that they pick.
	pickers map[string][]picker

	edits    map[*manifest.Manifest][]edit
	standIns []standIn
	// taken holds the file names in use, in lower case. repeats counts the uses of each stem.
	taken   map[string]bool
	repeats map[string]int
	listed  map[manifest.ID]bool
	// unpinned counts the objects that lack labels for want of a namespace.
	unpinned int
	errs     []error
}

// edit is a change to one label map of a manifest.
type edit struct {
	yamledit.Edit
	deployment string
}

func (b *Bundle) plan(opts Options, mode InstallMode) (*planner, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	modes, err := mode.modesOf(b.csv)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Plan: Plan{Path: b.tree.Name, CSV: b.csv.Name, Package: b.release.Package, Version: b.csv.Version, InstallModes: modeNames(modes)},
		b:    b, opts: opts, modes: modes, targets: mode.targets,
		recovered: map[recoveredKey]csv.Labels{}, skipped: map[string]bool{}, shipped: map[manifest.ID][]*manifest.Manifest{},
		pickers: map[string][]picker{}, edits: map[*manifest.Manifest][]edit{}, taken: b.fileNames(), repeats: map[string]int{},
		listed: map[manifest.ID]bool{},
	}
	p.warn(b.warnings...)
	if err := p.declare(); err != nil {
		return nil, err
	}
	for _, m := range b.manifests {
		p.shipped[m.ID] = append(p.shipped[m.ID], m)
	}
	p.collectPickers()
	p.addShipped(b.csvFile)
	p.addDeployments()
	p.addAccounts()
	p.addRoles()
	p.addClusterRoles()
	p.addServers()
	p.addBookkeeping()
	for _, m := range b.manifests {
		if !p.listed[m.ID] {
			p.refuseLeftover(m)
			p.addShipped(m)
		}
	}
	p.warnOfSuggestion()
	return p, b.relocate(errors.Join(p.errs...))
}

func (p *Plan) warn(problems ...diag.Problem) {
	for _, w := range problems {
		if warning := (Warning{Name: w.Name, File: w.Pos.File, Line: w.Pos.Line, Message: w.What, Fix: w.Fix}); !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
}

func (p *planner) object(apiVersion, kind, name, origin string) Object {
	o := Object{APIVersion: apiVersion, Kind: kind, Name: name, Origin: origin}
	if !manifest.Kinds[kind].ClusterScoped {
		o.Namespace = cmp.Or(p.opts.Namespace, UnknownNamespace)
	}
	return o
}

func (o Object) id() manifest.ID {
	return manifest.Identify(o.APIVersion, o.Kind, cmp.Or(o.Name, o.GenerateName))
}

// isLocal reports whether the object is where a shipped manifest of its name would end up.
func (p *planner) isLocal(o Object) bool {
	return o.Namespace == "" || o.Namespace == cmp.Or(p.opts.Namespace, UnknownNamespace)
}

func (p *planner) list(o Object) Object {
	if p.isLocal(o) {
		p.listed[o.id()] = true
	}
	p.Objects = append(p.Objects, o)
	return o
}

// editShipped labels each file that holds the object, and reports whether there is one.
func (p *planner) editShipped(o *Object, w wanted) bool {
	// Of two files for one object, OLM uses the first.
	for _, m := range slices.Backward(p.shipped[o.id()]) {
		p.refuseOldOwner(m)
		own := m.LabelsAt(manifest.Labels)
		add := p.resolve(o, w, own)
		o.Delivery, o.File = Edit, m.File
		p.warnOfMonitors(*o, own, add)
		p.addEdit(m, edit{Edit: yamledit.Edit{Path: manifest.Labels, Add: add}})
	}
	return o.File != ""
}

func (p *planner) addEdit(m *manifest.Manifest, e edit) {
	if len(e.Add)+len(e.Quote) > 0 {
		p.edits[m] = append(p.edits[m], e)
	}
}

func (p *planner) addShipped(m *manifest.Manifest) {
	o := p.object(m.APIVersion, m.ID.Kind, m.ID.Name, "")
	if m.Generated {
		o.Name, o.GenerateName = "", m.ID.Name
	}
	p.editShipped(&o, wanted{})
	p.list(o)
}

// candidate is an object that a stand-in could label.
type candidate struct {
	manifest standin.Object
	origin   string
	wanted
	// slug goes into the file name.
	slug string
	// pins is set if the stand-in holds the install namespace.
	pins bool
	// obstacle is a reason to withhold the stand-in.
	obstacle string
}

func (p *planner) addGenerated(c candidate) Object {
	apiVersion, kind := c.manifest.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	o := p.object(apiVersion, kind, c.manifest.GetName(), c.origin)
	if p.editShipped(&o, c.wanted) {
		return p.list(o)
	}
	add := p.resolve(&o, c.wanted, nil)
	switch {
	case p.opts.EditOnly:
		c.obstacle = needsManifest
	case c.pins && p.opts.Namespace == "":
		c.obstacle = needsNamespace
	}
	switch {
	case len(add) == 0:
		o.Delivery = Unneeded
	case c.obstacle != "":
		o.Delivery = Withheld
		o.withhold(add, c.obstacle)
		if c.obstacle == needsNamespace {
			p.unpinned++
		}
	default:
		p.warnOfMonitors(o, nil, add)
		maps.Copy(add, c.manifest.GetLabels())
		c.manifest.SetLabels(add)
		o.Delivery, o.File = StandIn, p.standInFile(kind, c.slug)
		p.standIns = append(p.standIns, standIn{file: o.File, manifest: c.manifest})
		if c.pins {
			p.PinnedTo = p.opts.Namespace
		}
	}
	return p.list(o)
}

// addImpossible lists an object that no bundle can label, not even one that ships it.
func (p *planner) addImpossible(o Object, inherited csv.Labels, reason string) {
	if p.isLocal(o) {
		p.editShipped(&o, wanted{inherited: inherited})
	}
	o.Delivery = Impossible
	o.withhold(p.resolve(&o, wanted{inherited: inherited}, nil), reason)
	p.list(o)
}
