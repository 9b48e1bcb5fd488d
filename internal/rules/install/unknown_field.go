package install

import (
	"encoding/json"
	"errors"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	goyaml "go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

var _ = rule.ForBundle(rule.Doc{
	Name:       "unknown-field",
	Family:     finding.OfInstall,
	Severity:   finding.Warning,
	Finds:      "A deployment or a webhook in the CSV has a field that its type does not have.",
	Why:        "OLM drops the field without a word, so the setting has no effect.",
	Fix:        "Correct the field's name or its indentation, or remove it.",
	Example:    example.Of(example.Container("limits: {cpu: 1}")),
	IsHarmless: true,
}, checkFields)

// checkFields decodes each deployment and each webhook into its Go type, as OLM does.
func checkFields(b *history.Bundle, report rule.Report) {
	for _, d := range olm.Deployments(b.CSV) {
		at := slices.Concat(field.Deployments, []string{strconv.Itoa(d.Position), "spec"})
		checkFieldsOf[appsv1.DeploymentSpec](b, report, at, "Deployment "+d.Name)
	}
	for i, w := range b.CSV.Webhooks {
		at := []string{"spec", "webhookdefinitions", strconv.Itoa(i)}
		checkFieldsOf[v1alpha1.WebhookDescription](b, report, at, "the webhook "+w.GenerateName)
	}
}

func checkFieldsOf[T any](b *history.Bundle, report rule.Report, at []string, owner string) {
	node := yamledit.Get(b.Current.CSV.Doc.Root, at...)
	data, _ := json.Marshal(yamledit.Tree(node)) // the tree holds only what JSON can
	unknown, err := strictjson.UnmarshalStrict(data, new(T))
	// The validators report the other wrong types, but they turn a number or a boolean into the text that a field needs.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.String {
		for _, n := range unquoted(node, strings.Split(wrong.Field, ".")) {
			if pos := b.Current.CSV.Doc.Pos(n); !isRaisedAt(b, pos) {
				report.Add(kube.NotInstallable.At(pos, "put it in quotes",
					"%s has the %s %s where Kubernetes needs text, so the CSV cannot be decoded", owner, wrong.Value, n.Value))
			}
		}
	}
	for _, err := range unknown {
		fieldErr, ok := errors.AsType[strictjson.FieldError](err)
		if !ok {
			continue
		}
		steps := stepsTo(node, fieldErr.FieldPath())
		pos := b.Current.CSV.Pos(slices.Concat(at, steps)...)
		if isEmpty(yamledit.Get(node, steps...)) || survives[T](data, steps) || isRaisedAt(b, pos) {
			continue
		}
		report.Addf(pos, "correct its name or its indentation, or remove it",
			"%s has the unknown field %s, which OLM drops", owner, fieldErr.FieldPath())
	}
}

// unquoted returns the numbers and booleans at a decoder's path. That path has no list index and no key of a map, but
// it has the names of embedded Go structs.
func unquoted(n *goyaml.Node, path []string) (out []*goyaml.Node) {
	for _, item := range yamledit.Items(n) {
		out = append(out, unquoted(item, path)...)
	}
	for _, e := range yamledit.Entries(n) {
		if len(path) == 0 {
			out = append(out, unquoted(e.Value, nil)...)
		} else if i := slices.Index(path, e.Key.Value); i >= 0 && !slices.ContainsFunc(path[:i], isKey) {
			out = append(out, unquoted(e.Value, path[i+1:])...)
		}
	}
	if len(path) == 0 && !yamledit.IsNull(n) && yamledit.Resolve(n).Kind == goyaml.ScalarNode && !yamledit.IsText(n) {
		out = append(out, yamledit.Resolve(n))
	}
	return out
}

// isKey is false for the name of a Go struct.
func isKey(step string) bool { return !token.IsExported(step) }

// stepsTo splits a path such as a.b[0].c. Its last key may hold dots, as a label in the wrong place does.
func stepsTo(node *goyaml.Node, path string) (steps []string) {
	for path != "" {
		path = strings.TrimLeft(path, ".[]")
		if yamledit.Get(node, append(steps, path)...) != nil {
			return append(steps, path)
		}
		step := fieldStep.FindString(path)
		steps = append(steps, step)
		path = path[len(step):]
	}
	return steps
}

func isEmpty(n *goyaml.Node) bool {
	return yamledit.IsNull(n) || (len(yamledit.Resolve(n).Content) == 0 && yamledit.Text(n) == "")
}

// survives reports whether OLM's decoder, which ignores the case of keys, keeps a field all the same.
func survives[T any](data []byte, steps []string) bool {
	var decoded T
	_ = json.Unmarshal(data, &decoded)
	kept, _ := json.Marshal(decoded)
	doc, err := yamledit.Parse("", []byte(strings.ToLower(string(kept))))
	lowered := strings.Split(strings.ToLower(strings.Join(steps, "\n")), "\n")
	return err == nil && yamledit.Get(doc.Root, lowered...) != nil
}
