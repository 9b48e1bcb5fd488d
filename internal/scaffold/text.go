package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

const schemaURL = "https://raw.githubusercontent.com/olmlabel/olmlabel/main/olmlabel.schema.json"

// Text returns the file's content.
func (d Draft) Text() string {
	head := "# yaml-language-server: $schema=" + schemaURL + "\nformatVersion: 1\n"
	parts := []string{head, d.route() + d.options(), d.inPlace(), d.installLevel(), d.components(), d.overwriteHint()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func (d Draft) route() string {
	switch {
	case config.IsOn(d.choices.EditOnly):
		return "# Add no manifests, so that the bundle stays right in any namespace and on both OLMs.\neditOnly: true\n"
	case config.IsOn(d.choices.AnyNamespace):
		return "# Add only the manifests that are right in every namespace.\nanyNamespace: true\n"
	}
	return "# The bundle will be installed in this namespace, and nowhere else.\n" +
		"namespace: " + yamledit.Scalar(d.choices.Namespace.Value) + "\n"
}

func (d Draft) options() (text string) {
	for _, w := range config.Words {
		if value := w.Of(d.choices); value != nil {
			text += w.Key + ": " + yamledit.Scalar(value.Value) + "\n"
		}
	}
	for _, s := range config.Switches {
		if value := s.Of(d.choices); value != nil {
			text += fmt.Sprintf("%s: %v\n", s.Key, *value)
		}
	}
	return text
}

func (d Draft) inPlace() string {
	if d.StaysPlain {
		return "# The bundle in git stays plain. \"olmlabel expand --push\" labels it as it is published.\ninPlace: false\n"
	}
	return "# To keep the bundle in git plain, and label only what you publish:\n# inPlace: false\n"
}

func (d Draft) installLevel() string {
	text := "# Kubernetes' recommended labels, for every object. One that has a key already keeps its value.\nlabels:\n"
	for _, o := range d.labels {
		if o.key != componentKey {
			text += "  " + o.key + ": " + yamledit.Scalar(o.text) + "\n"
		}
	}
	for _, o := range d.leftOut {
		text += "  # Not " + o.key + ": " + finding.Printable(finding.OneLine(o.text)) + "\n"
	}
	return text
}

// components leaves a deployment's own component where it is declared, so that it stays true through releases.
func (d Draft) components() string {
	if !slices.Contains(d.labels, offer{key: componentKey}) {
		return ""
	}
	text := "# A deployment's component also goes to its account, roles and webhooks. Its other labels stay on it.\n"
	if d.choices.Spread == nil {
		text += "spread: rbac\n"
	}
	text += "spreadKeys: [" + componentKey + "]\n"

	var ofPods string
	for i, deployment := range d.bundle.CSV.Deployments {
		component := d.labelsOf(field.Pods, i)[componentKey]
		if _, has := deployment.Labels[componentKey]; !has && component != "" {
			ofPods += fmt.Sprintf("- {name: %s, labels: {%s: %s}}\n",
				yamledit.Scalar(deployment.Name), componentKey, yamledit.Scalar(component))
		}
	}
	if ofPods != "" {
		text += "deployments: # as their pods have it\n" + ofPods
	}
	return text
}

// overwriteHint offers to replace the value that operator-sdk scaffolds, which is untrue once OLM installs the object.
func (d Draft) overwriteHint() string {
	if d.Plan == nil || d.Plan.Selects(managedByKey) {
		return ""
	}
	saysKustomize := func(o *plan.Object) bool {
		return o.Labels().Values[managedByKey] == "kustomize" && o.Labels().Overridden[managedByKey] != ""
	}
	if !slices.ContainsFunc(d.Plan.Objects, saysKustomize) {
		return ""
	}
	return "# Some objects say that kustomize manages them. To replace that value:\n# overwrite: [" + managedByKey + "]\n"
}
