package findings

import (
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

type jsonReport struct {
	Bundles  []jsonBundle `json:"bundles"`
	Errors   int          `json:"errors"`
	Warnings int          `json:"warnings"`
}

type jsonBundle struct {
	Path     string        `json:"path"`
	Findings []jsonFinding `json:"findings"`
}

type jsonFinding struct {
	Check    string        `json:"check"`
	Severity diag.Severity `json:"severity"`
	File     string        `json:"file"`
	Line     int           `json:"line,omitempty"`
	Message  string        `json:"message"`
	Fix      string        `json:"fix"`
	Detail   string        `json:"detail,omitempty"`
}

func asJSON(r Report) (string, error) {
	out := jsonReport{[]jsonBundle{}, r.count(diag.Error), r.count(diag.Warning)}
	for _, b := range r.Bundles {
		found := []jsonFinding{}
		for _, f := range b.Findings {
			found = append(found, jsonFinding{f.Name, f.Level(), f.Pos.File, f.Pos.Line, f.What, f.Fix, f.Detail})
		}
		out.Bundles = append(out.Bundles, jsonBundle{b.Path, found})
	}
	return output.JSON(out)
}
