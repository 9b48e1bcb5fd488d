package csv

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Parse reads a ClusterServiceVersion in YAML or JSON. The file name is used in messages.
// The error lists every problem found, each with its line and its fix.
func Parse(file string, data []byte) (*CSV, error) {
	doc, err := yamledit.Parse(file, data)
	if err != nil {
		return nil, err
	}
	return FromNode(file, doc.Root)
}

// FromNode is Parse for a document that is parsed already. Its aliases must not contain themselves.
func FromNode(file string, root *yaml.Node) (*CSV, error) {
	p := &parser{csv: &CSV{File: file}}
	if kind := yamledit.Get(root, "kind"); yamledit.Text(kind) != v1alpha1.ClusterServiceVersionKind {
		return nil, finding.Errorf(p.pos(kind), "give the bundle's ClusterServiceVersion", "not a ClusterServiceVersion")
	}
	p.csv.APIVersion = cmp.Or(yamledit.Text(yamledit.Get(root, "apiVersion")), v1alpha1.ClusterServiceVersionAPIVersion)
	spec := yamledit.Get(root, "spec")
	p.metadata(yamledit.Get(root, "metadata"))
	p.csv.Version = yamledit.Text(yamledit.Get(spec, "version"))
	p.installModes(spec)
	p.install(spec)
	p.apis(spec)
	if len(p.errs) > 0 {
		return nil, errors.Join(p.errs...)
	}
	return p.csv, nil
}

// parser reads only the fields that it needs, so that an oddity elsewhere never stops it.
type parser struct {
	csv  *CSV
	errs []error
}

func (p *parser) pos(n *yaml.Node) finding.Pos {
	if n == nil {
		return finding.Pos{File: p.csv.File, Line: 1}
	}
	return finding.Pos{File: p.csv.File, Line: n.Line}
}

func (p *parser) fail(n *yaml.Node, fix, format string, args ...any) {
	p.errs = append(p.errs, finding.Errorf(p.pos(n), fix, format, args...))
}

func (p *parser) warn(check *finding.Check, n *yaml.Node, fix, format string, args ...any) {
	p.csv.Warnings = append(p.csv.Warnings, Warning{
		Name: check.Name,
		Line: n.Line,
		Text: fmt.Sprintf(format, args...),
		Fix:  fix,
	})
}

func (p *parser) list(n *yaml.Node, path ...string) []*yaml.Node {
	n = yamledit.Get(n, path...)
	if !yamledit.IsNull(n) && yamledit.Resolve(n).Kind != yaml.SequenceNode {
		p.fail(n, `start each entry with "- "`, "%s is not a list", strings.Join(path, "."))
	}
	return yamledit.Items(n)
}

func decode[T any](p *parser, n *yaml.Node, what string) (v T, ok bool) {
	err := yamledit.Decode(n, &v)
	var typeErr *json.UnmarshalTypeError
	switch {
	case errors.As(err, &typeErr):
		fix := "give it the type that the ClusterServiceVersion schema asks for"
		if typeErr.Type.Kind() == reflect.String {
			fix = "put the value in quotes"
		}
		p.fail(cmp.Or(yamledit.Get(n, strings.Split(typeErr.Field, ".")...), n), fix,
			"OLM cannot read %s: found %s, expected %s",
			strings.TrimSuffix(what+"."+typeErr.Field, "."), typeErr.Value, typeErr.Type.Kind())
	case err != nil:
		p.fail(n, "correct it to match the ClusterServiceVersion schema", "OLM cannot read %s: %v", what, err)
	}
	return v, err == nil
}

func (p *parser) metadata(meta *yaml.Node) {
	p.csv.Name = yamledit.Text(yamledit.Get(meta, "name"))
	if p.csv.Name == "" {
		p.fail(meta, "set metadata.name, such as my-operator.v1.0.0", "the ClusterServiceVersion has no name")
	}
	annotations := yamledit.Strings(yamledit.Get(meta, "annotations"))
	p.csv.SuggestedNamespace = annotations["operatorframework.io/suggested-namespace"]
	var template metav1.PartialObjectMetadata
	if p.csv.SuggestedNamespace == "" &&
		json.Unmarshal([]byte(annotations["operatorframework.io/suggested-namespace-template"]), &template) == nil {
		p.csv.SuggestedNamespace = template.Name
	}
}

func (p *parser) installModes(spec *yaml.Node) {
	for _, n := range p.list(spec, "installModes") {
		m, _ := decode[v1alpha1.InstallMode](p, n, "installModes[]")
		if m.Supported && !slices.Contains(p.csv.InstallModes, m.Type) {
			p.csv.InstallModes = append(p.csv.InstallModes, m.Type)
		}
	}
}

func (p *parser) install(spec *yaml.Node) {
	install := yamledit.Get(spec, "install", "spec")
	if !yamledit.IsMap(install) {
		p.fail(spec, "add spec.install.spec with the operator's deployments",
			"the ClusterServiceVersion has no install strategy")
		return
	}
	p.misplaced(yamledit.Get(spec, "install"), "labels", "spec.install.spec.labels")
	p.misplaced(install, "label", "labels")
	p.annotationsOf(install, "annotations")
	p.misplaced(install, "podLabels", "deployments[].podLabels")
	p.csv.Labels = p.declared(yamledit.Get(install, "labels"), "install.spec.labels", false)
	// In AllNamespaces mode a Role's labels reach a ClusterRole, so only clusterPermissions may aggregate.
	p.csv.Permissions = p.permissions(install, "permissions", false)
	p.csv.ClusterPermissions = p.permissions(install, "clusterPermissions", true)
	for i, n := range p.list(install, "deployments") {
		p.csv.Deployments = append(p.csv.Deployments, p.deployment(n, fmt.Sprintf("deployments[%d]", i)))
	}
}

func (p *parser) permissions(install *yaml.Node, field string, mayAggregate bool) []Permission {
	var out []Permission
	seen := map[string]int{}
	for i, n := range p.list(install, field) {
		at := fmt.Sprintf("%s[%d]", field, i)
		entry := Permission{
			Field:          at,
			ServiceAccount: yamledit.Text(yamledit.Get(n, "serviceAccountName")),
			Labels:         p.declared(yamledit.Get(n, "labels"), at+".labels", mayAggregate),
		}
		entry.Index = seen[entry.ServiceAccount]
		seen[entry.ServiceAccount]++
		if entry.ServiceAccount == "" {
			p.fail(n, "set serviceAccountName", "%s names no service account", at)
		}
		p.misplaced(n, "label", "labels")
		p.annotationsOf(n, "annotations")
		if !yamledit.IsNull(yamledit.Get(n, "rules")) {
			entry.Rules = []rbacv1.PolicyRule{}
		}
		for j, r := range p.list(n, "rules") {
			rule, _ := decode[rbacv1.PolicyRule](p, r, fmt.Sprintf("%s.rules[%d]", at, j))
			entry.Rules = append(entry.Rules, rule)
		}
		out = append(out, entry)
	}
	return out
}

func (p *parser) deployment(n *yaml.Node, at string) Deployment {
	d := Deployment{
		Name:           yamledit.Text(yamledit.Get(n, "name")),
		Line:           n.Line,
		ServiceAccount: yamledit.Text(yamledit.Get(n, "spec", "template", "spec", "serviceAccountName")),
		Labels:         p.deploymentLabels(n, at),
		PodLabels:      p.declared(yamledit.Get(n, "podLabels"), at+".podLabels", true),
	}
	if d.Name == "" {
		p.fail(n, "set its name", "%s has no name", at)
		return d
	}
	d.Line = yamledit.Get(n, "name").Line
	if slices.ContainsFunc(p.csv.Deployments, func(other Deployment) bool { return other.Name == d.Name }) {
		p.fail(yamledit.Get(n, "name"), "rename or remove one of them", "two deployments are named %q", d.Name)
	}
	p.annotationsOf(n, "annotations", "podAnnotations")
	d.Selector = selector.Read(yamledit.Get(n, "spec", "selector"))
	p.misplaced(yamledit.Get(n, "metadata"), "labels", at+".label")
	return d
}

func (p *parser) apis(spec *yaml.Node) {
	for i, n := range p.list(spec, "webhookdefinitions") {
		at := fmt.Sprintf("webhookdefinitions[%d]", i)
		if w, ok := decode[Webhook](p, n, at); ok {
			w.Line = n.Line
			p.requireDeployment(n, at, w.Deployment)
			p.csv.Webhooks = append(p.csv.Webhooks, w)
		}
	}
	for i, n := range p.list(spec, "apiservicedefinitions", "owned") {
		at := fmt.Sprintf("apiservicedefinitions.owned[%d]", i)
		if api, ok := decode[API](p, n, at); ok {
			api.Line = n.Line
			p.requireDeployment(n, at, api.Deployment)
			p.csv.APIServices = append(p.csv.APIServices, api)
		}
	}
	for i, n := range p.list(spec, "customresourcedefinitions", "owned") {
		api, _ := decode[API](p, n, fmt.Sprintf("customresourcedefinitions.owned[%d]", i))
		api.Line = n.Line
		p.csv.CRDs = append(p.csv.CRDs, api)
	}
}

func (p *parser) requireDeployment(n *yaml.Node, at, name string) {
	var names []string
	for _, d := range p.csv.Deployments {
		names = append(names, d.Name)
	}
	if slices.Contains(names, name) {
		return
	}
	if field := yamledit.Get(n, "deploymentName"); field != nil {
		n = field
	}
	p.fail(n, fmt.Sprintf("set deploymentName to one of %q", names),
		"%s names no deployment of this CSV: deploymentName is %q", at, name)
}
