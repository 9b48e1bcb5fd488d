package report

import (
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/findings"
)

type document struct {
	Bundles []*bundle.Plan `json:"bundles"`
}

// Plans renders plans as json, as yaml, or else as a table.
func Plans(plans []*bundle.Plan, format string) (string, error) {
	switch format {
	case "json":
		return findings.Indented(document{plans})
	case "yaml":
		data, err := yaml.Marshal(document{plans})
		return string(data), err
	}
	return table(plans), nil
}
