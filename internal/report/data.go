package report

import (
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/findings"
)

type document struct {
	Bundles []*bundle.Plan `json:"bundles"`
}

// JSON renders plans for machines.
func JSON(plans []*bundle.Plan) (string, error) { return findings.Indented(document{plans}) }

// YAML renders the same data as JSON.
func YAML(plans []*bundle.Plan) (string, error) {
	data, err := yaml.Marshal(document{plans})
	return string(data), err
}
