package diff

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// A bundle is taken apart, and every value ends up in exactly one part. Whatever no part takes stays in rest, and is
// compared there. So a field that this file does not know is still compared.

// parts holds all that an OLM or a catalog reads from a bundle.
type parts struct {
	// objects and webhooks go by names that last from release to release.
	objects, webhooks map[string]thing
	// crds holds each CRD without its schemas, which are in the release's outlines.
	crds map[string]thing
	// modes holds the supported install modes.
	modes map[string]thing
	// entries holds the CSV's permissions and clusterPermissions. Package access says what they mean.
	entries values.Map
	// rest holds what is left of the CSV, under "csv", and the files in metadata/.
	rest values.Map
	// display holds what only a console or a person reads, by a word for it.
	display map[string][]values.Value
}

// thing is one object, or one webhook.
type thing struct {
	// name is the one in this release.
	name string
	// content is nil if the OLM derives all of it from other parts.
	content values.Value
	// like is a value of the content's Go type, if that is known.
	like any
}

// forDisplay lists the paths in a CSV that change nothing on a cluster but what a console shows.
var forDisplay = [][]string{
	{"metadata", "annotations", "alm-examples"},
	{"metadata", "annotations", "alm-examples-metadata"},
	{"metadata", "annotations", "capabilities"},
	{"metadata", "annotations", "categories"},
	{"metadata", "annotations", "certified"},
	{"metadata", "annotations", "containerImage"},
	{"metadata", "annotations", "createdAt"},
	{"metadata", "annotations", "description"},
	{"metadata", "annotations", "operators.operatorframework.io/builder"},
	{"metadata", "annotations", "operators.operatorframework.io/project_layout"},
	{"metadata", "annotations", "repository"},
	{"metadata", "annotations", "support"},
	{"spec", "description"},
	{"spec", "displayName"},
	{"spec", "icon"},
	{"spec", "keywords"},
	{"spec", "links"},
	{"spec", "maintainers"},
	{"spec", "maturity"},
	{"spec", "provider"},
}

// forDisplayOfAPI lists the same for each API that a CSV owns or requires.
var forDisplayOfAPI = []string{
	"actionDescriptors", "description", "displayName", "resources", "specDescriptors", "statusDescriptors",
}

// forDisplayOfBundle lists the prefixes of the bundle's annotations that only tell how it was built or is tested.
var forDisplayOfBundle = []string{"operators.operatorframework.io.metrics.", "operators.operatorframework.io.test."}

// typeOfKind has the Go types of the shipped kinds whose lists have keys.
var typeOfKind = map[string]any{"Service": corev1.Service{}, "ServiceAccount": corev1.ServiceAccount{}}

func partsOf(s Side) *parts {
	p := &parts{
		objects:  map[string]thing{},
		webhooks: map[string]thing{},
		crds:     map[string]thing{},
		modes:    map[string]thing{},
		entries:  values.Map{},
		rest:     values.Map{},
		display:  map[string][]values.Value{},
	}
	p.takeGenerated(s)
	p.takeCSV(s)
	p.takeManifests(s)
	p.takeOtherFiles(s)
	return p
}

// takeGenerated lists what the OLM makes of the CSV, but for what follows from the access and the APIs.
func (p *parts) takeGenerated(s Side) {
	for _, o := range s.Plan.Objects {
		if !slices.Contains([]olm.Purpose{olm.Shipped, olm.CSV, olm.Grant, olm.APIRole}, o.Purpose) {
			p.objects[s.lastingName(o.Object)] = thing{name: shownName(o.Object)}
		}
	}
}

func (p *parts) forDisplay(word string, v values.Value) {
	if v != nil {
		p.display[word] = append(p.display[word], v)
	}
}

func (p *parts) takeCSV(s Side) {
	csv := secret.Tree(s.Plan.Original.CSV.Doc.Root)
	for _, at := range forDisplay {
		p.forDisplay(path.Base(at[len(at)-1]), values.Take(csv, at...))
	}
	for _, apis := range []string{"customresourcedefinitions", "apiservicedefinitions"} {
		for _, api := range slices.Concat(values.Items(csv, "spec", apis, "owned"),
			values.Items(csv, "spec", apis, "required")) {
			for _, key := range forDisplayOfAPI {
				p.forDisplay("API descriptors", values.Take(api, key))
			}
		}
	}
	p.takeDeployments(s, values.Take(csv, field.Deployments...))
	p.takeWebhooks(s, values.Take(csv, "spec", "webhookdefinitions"))
	for _, list := range olm.Lists {
		p.entries[string(list)] = values.Take(csv, list.Path()...)
	}
	values.Take(csv, "spec", "installModes")
	for _, mode := range s.Plan.CSV.InstallModes {
		p.modes[string(mode)] = thing{name: string(mode)}
	}
	values.Take(csv, "spec", "install", "spec", "labels") // the plan has them
	if slices.ContainsFunc(s.Plan.Objects, func(o *plan.Object) bool { return o.Purpose == olm.CSV }) {
		values.Take(csv, "metadata", "labels")
	}
	values.Take(csv, "metadata", "name") // the report's title has it
	dropUnread(csv)
	p.rest["csv"] = csv
}

// dropUnread removes what the API server or OLM replaces in any object.
func dropUnread(object values.Value) {
	values.Take(object, "status")
	values.Take(object, "metadata", "creationTimestamp")
	values.Take(object, "metadata", "namespace")
}

func (p *parts) takeDeployments(s Side, deployments values.Value) {
	for _, d := range values.Items(deployments) {
		id := manifest.ID{Kind: "Deployment", Name: values.Text(d, "name")}
		// The plan has all labels.
		values.Take(d, "label")
		values.Take(d, "labels")
		values.Take(d, "spec", "template", "metadata", "labels")
		values.Take(d, "spec", "template", "metadata", "creationTimestamp")
		p.add(p.objects, s.withoutVersion(id.String()), thing{id.String(), d, v1alpha1.StrategyDeploymentSpec{}})
	}
}

// add keeps a second thing of one name apart from the first.
func (p *parts) add(things map[string]thing, key string, t thing) {
	for things[key].content != nil {
		key += " again"
	}
	things[key] = t
}

func (p *parts) takeWebhooks(s Side, webhooks values.Value) {
	for _, w := range values.Items(webhooks) {
		name := values.Text(w, "type") + " " +
			cmp.Or(values.Text(w, "generateName"), strings.Trim(values.Spell(values.Get(w, "conversionCRDs")), "[]"))
		p.add(p.webhooks, s.withoutVersion(name), thing{name, w, v1alpha1.WebhookDescription{}})
	}
}

// takeManifests takes each file as it is shipped, but for the labels, which the plan has.
func (p *parts) takeManifests(s Side) {
	planned := map[manifest.ID]*plan.Object{}
	for _, o := range slices.Backward(s.Plan.Objects) {
		planned[o.ID()] = o
	}
	for _, m := range s.Plan.Original.All {
		switch outline := s.Outline(m.ID); {
		case m == s.Plan.Original.CSV:
			continue
		case outline != nil && m == s.Plan.Original.Find(m.ID):
			p.takeCRD(m, outline)
		default:
			p.takeObject(s, m.ID, s.whole(m), planned[m.ID] != nil)
		}
	}
	for _, m := range s.Plan.Generated() {
		o := planned[m.ID]
		if o == nil || o.StandIn == nil || len(standin.Differences(m.Doc, o.StandIn.Manifest)) > 0 {
			p.takeObject(s, m.ID, s.whole(m), o != nil)
		}
	}
	for _, m := range s.Plan.Original.All {
		p.takeLaterDocuments(s, m)
	}
}

func (p *parts) takeCRD(m *manifest.Manifest, outline *crd.Outline) {
	var spec values.Value
	data, _ := json.Marshal(outline.Spec) // it was decoded from JSON
	_ = json.Unmarshal(data, &spec)
	content := values.Map{
		"apiVersion": m.APIVersion,
		"metadata":   secret.Tree(yamledit.Get(m.Doc.Root, "metadata")),
		"spec":       spec,
	}
	values.Take(content, "metadata", "labels")
	p.forDisplay("builder", values.Take(content, "metadata", "annotations", "controller-gen.kubebuilder.io/version"))
	dropUnread(content)
	p.crds[m.ID.Name] = thing{name: m.ID.Name, content: content}
}

func (p *parts) takeObject(s Side, id manifest.ID, content values.Value, planHasLabels bool) {
	if planHasLabels {
		values.Take(content, "metadata", "labels")
	}
	dropUnread(content)
	p.add(p.objects, s.withoutVersion(id.String()), thing{id.String(), content, typeOfKind[id.Kind]})
}

// takeLaterDocuments takes what follows the first document of a file. OLM v1 installs that too.
func (p *parts) takeLaterDocuments(s Side, m *manifest.Manifest) {
	if m.Doc.NextLine == 0 {
		return
	}
	for root, err := range yamledit.ParseAll(m.File, s.Plan.Tree.Files[m.File].Data) {
		if err == nil && root.Line >= m.Doc.NextLine {
			content := secret.Tree(root)
			id := manifest.ID{Kind: values.Text(content, "kind"), Name: values.Text(content, "metadata", "name")}
			p.takeObject(s, id, content, false)
		}
	}
}

// whole returns all of a manifest. A snapshot keeps only the metadata of most, so the file is parsed again.
func (s Side) whole(m *manifest.Manifest) values.Value {
	doc, err := yamledit.Parse(m.File, s.Plan.Tree.Files[m.File].Data)
	if err != nil {
		return fmt.Sprintf("an unreadable file with the SHA-256 %x", sha256.Sum256(s.Plan.Tree.Files[m.File].Data))
	}
	// The author's own metadata, without what expand added, comes last and so wins.
	root := *doc.Root
	if metadata := yamledit.Get(m.Doc.Root, "metadata"); metadata != nil {
		root.Content = append(slices.Clip(root.Content), &yaml.Node{Kind: yaml.ScalarNode, Value: "metadata"}, metadata)
	}
	return withoutHugeTexts(secret.Tree(&root))
}

// hugeText is more than the API server accepts in one request.
const hugeText = 3 << 20

// withoutHugeTexts puts a checksum in the place of each huge text, so that two large bundles fit in memory.
func withoutHugeTexts(v values.Value) values.Value {
	switch v := v.(type) {
	case string:
		if len(v) > hugeText {
			return fmt.Sprintf("(%d bytes with the SHA-256 %x)", len(v), sha256.Sum256([]byte(v)))
		}
	case values.Map:
		for key, inner := range v {
			v[key] = withoutHugeTexts(inner)
		}
	case []values.Value:
		for i, item := range v {
			v[i] = withoutHugeTexts(item)
		}
	}
	return v
}

// takeOtherFiles takes the files in metadata/ by their top-level keys, as opm does, and the rest for display.
func (p *parts) takeOtherFiles(s Side) {
	for _, doc := range s.Plan.Metadata {
		content, _ := secret.Tree(doc.Root).(values.Map)
		if content["kind"] != nil { // OLM v0 installs it
			id := manifest.ID{Kind: values.Text(content, "kind"), Name: values.Text(content, "metadata", "name")}
			p.takeObject(s, id, content, false)
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(content)) {
			name := key
			for p.rest[name] != nil {
				name += " again"
			}
			p.rest[name] = content[key]
		}
	}
	annotations, _ := p.rest["annotations"].(values.Map)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if slices.ContainsFunc(forDisplayOfBundle, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			p.forDisplay("builder", values.Take(annotations, key))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.Plan.Tree.Files)) {
		if dir := path.Dir(file); dir != tree.Manifests && dir != tree.Metadata {
			p.forDisplay("scorecard tests", string(s.Plan.Tree.Files[file].Data))
		}
	}
}
