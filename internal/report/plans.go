package report

import (
	"github.com/olmlabel/olmlabel/internal/diag"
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
		return string(data), err
	}
	return diag.Printable(Table(plans)), nil
}
