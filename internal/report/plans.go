package report

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/plan/view"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

type document struct {
	Bundles []*view.Plan `json:"bundles"`
}

// Plans renders plans as json, as yaml, or else as a table.
func Plans(all []*plan.Plan, format string) (string, error) {
	var plans []*view.Plan
	for _, p := range all {
		plans = append(plans, view.Of(p))
	}
	switch format {
	case "json":
		return output.JSON(document{plans})
	case "yaml":
		data, err := yamledit.Marshal(document{plans})
		if text := string(data); finding.Printable(text) == text {
			return text, err
		}
		// A bundle's text would steer a terminal or a CI log. JSON is YAML too, and escapes such text.
		return output.JSON(document{plans})
	}
	return finding.Printable(Table(plans)), nil
}
