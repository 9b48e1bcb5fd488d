package report

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
)

type document struct {
	Bundles []*bundle.Plan `json:"bundles"`
}

// JSON renders plans for machines.
func JSON(plans []*bundle.Plan) (string, error) {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false) // keeps "<namespace>" readable
	err := enc.Encode(document{plans})
	return out.String(), err
}

// YAML renders the same data as JSON.
func YAML(plans []*bundle.Plan) (string, error) {
	data, err := yaml.Marshal(document{plans})
	return string(data), err
}
