package bundle

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/olmlabel/olmlabel/csv"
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
	install csv.Labels

	edits    map[*manifest][]edit
	standIns []standIn
	listed   map[identity]bool
	errs     []error
}

// edit is a change to one label map of a manifest.
type edit struct {
	yamledit.Edit
	deployment string
}

// generated is a manifest that OLM would generate.
type generated interface {
	metav1.Object
	runtime.Object
}

func (b *Bundle) plan(opts Options, mode InstallMode) (*planner, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	modes, err := mode.modesOf(b.csv)
	if err != nil {
		return nil, err
	}
	flags, _ := csv.FlagLabels(opts.Labels) // validated above
	p := &planner{
		Plan: Plan{Path: b.dir, CSV: b.csv.Name, InstallModes: modeNames(modes), Warnings: slices.Clone(b.warnings)},
		b:    b, opts: opts, modes: modes, targets: mode.targets, install: csv.Merge(b.csv.Labels, flags),
		edits: map[*manifest][]edit{}, listed: map[identity]bool{},
	}
	p.addShipped(b.csvFile)
	p.addDeployments()
	p.addAccounts()
	p.addRoles()
	p.addClusterRoles()
	p.addServers()
	p.addBookkeeping()
	for _, m := range b.manifests {
		if !p.listed[m.id] {
			p.refuseLeftover(m)
			p.addShipped(m)
		}
	}
	p.refuseAggregation()
	p.warnOfSuggestion()
	return p, errors.Join(p.errs...)
}

func modeNames(modes []v1alpha1.InstallModeType) []string {
	var out []string
	for _, m := range modes {
		out = append(out, string(m))
	}
	return out
}

// clusterScoped lists the cluster-scoped kinds that OLM installs or creates.
var clusterScoped = []string{
	"APIService", "ClusterRole", "ClusterRoleBinding", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin",
	"ConsoleQuickStart", "ConsoleYAMLSample", "CustomResourceDefinition", "MutatingWebhookConfiguration",
	"PriorityClass", "ValidatingWebhookConfiguration",
}

func (p *planner) object(apiVersion, kind, name, origin string) Object {
	o := Object{APIVersion: apiVersion, Kind: kind, Name: name, Origin: origin}
	if !slices.Contains(clusterScoped, kind) {
		o.Namespace = cmp.Or(p.opts.Namespace, UnknownNamespace)
	}
	return o
}

func (o Object) id() identity { return identify(o.APIVersion, o.Kind, cmp.Or(o.Name, o.GenerateName)) }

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

// resolve applies the precedence: the install level, then the entry's labels, then what is there already.
// It returns the labels to add.
func (p *planner) resolve(entry csv.Labels, own map[string]string) (LabelSet, map[string]string) {
	return resolve(own, p.install, entry)
}

func resolve(own map[string]string, levels ...csv.Labels) (set LabelSet, add map[string]string) {
	wanted := csv.Merge(levels...)
	set = LabelSet{Labels: wanted.Values(), Missing: map[string]string{}, Sources: map[string]string{}, Overridden: map[string]string{}}
	add = wanted.Values()
	for k, l := range wanted {
		set.Sources[k] = l.Source
	}
	for k, v := range own {
		delete(add, k)
		if l, declared := wanted[k]; !csv.Reserved(k) && (!declared || l.Value != v) {
			set.Labels[k], set.Sources[k] = v, "manifest"
		}
	}
	for _, level := range levels {
		for k, l := range level {
			if set.Labels[k] != l.Value {
				set.Overridden[k] = l.Value
			}
		}
	}
	return set, add
}

// withhold moves labels from Labels to Missing.
func (s *LabelSet) withhold(labels map[string]string, reason string) {
	for k, v := range labels {
		delete(s.Labels, k)
		s.Missing[k] = v
	}
	s.Reason = reason
}

// editShipped labels each file that holds the object, and reports whether there is one.
func (p *planner) editShipped(o *Object, entry csv.Labels) bool {
	for _, m := range p.b.manifests {
		if m.id != o.id() {
			continue
		}
		p.refuseOldOwner(m)
		// Of two files for one object, OLM uses the first.
		set, add := p.resolve(entry, m.labelsAt(metadataLabels))
		if o.File == "" {
			o.Delivery, o.File, o.LabelSet = Edit, m.file, set
		}
		p.addEdit(m, edit{Edit: yamledit.Edit{Path: metadataLabels, Add: add}})
	}
	return o.File != ""
}

func (p *planner) addEdit(m *manifest, e edit) {
	if len(e.Add)+len(e.Quote) > 0 {
		p.edits[m] = append(p.edits[m], e)
	}
}

func (p *planner) addShipped(m *manifest) {
	o := p.object(m.apiVersion, m.id.kind, m.id.name, "")
	if m.generated {
		o.Name, o.GenerateName = "", m.id.name
	}
	p.editShipped(&o, nil)
	p.list(o)
}

// candidate is an object that a stand-in could label.
type candidate struct {
	manifest generated
	origin   string
	labels   csv.Labels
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
	if p.editShipped(&o, c.labels) {
		return p.list(o)
	}
	var add map[string]string
	o.LabelSet, add = p.resolve(c.labels, nil)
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
	default:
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
func (p *planner) addImpossible(o Object, entry csv.Labels, reason string) {
	if p.isLocal(o) {
		p.editShipped(&o, entry)
	}
	var add map[string]string
	o.LabelSet, add = p.resolve(entry, nil)
	o.Delivery = Impossible
	o.withhold(add, reason)
	p.list(o)
}
