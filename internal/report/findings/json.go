package findings

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

type jsonReport struct {
	Bundles   []jsonBundle `json:"bundles"`
	Errors    int          `json:"errors"`
	Warnings  int          `json:"warnings"`
	Upgrades  int          `json:"upgrades,omitempty"`
	Unseen    int          `json:"notLookedInto,omitempty"`
	Scope     string       `json:"scope,omitempty"`
	Published []string     `json:"published,omitempty"`
	Excluded  int          `json:"excluded,omitempty"`
}

type jsonBundle struct {
	Path string `json:"path"`
	finding.Subject
	Findings []JSON `json:"findings"`
	*finding.Counts
	Verdict *finding.Verdict `json:"verdict,omitempty"`
}

// JSON is a finding as -o json prints it.
type JSON struct {
	Check    string           `json:"check"`
	Severity finding.Severity `json:"severity"`
	File     string           `json:"file"`
	Line     int              `json:"line,omitempty"`
	Message  string           `json:"message"`
	Fix      string           `json:"fix"`
	Detail   string           `json:"detail,omitempty"`
	finding.Subject
}

// AsJSON converts findings for -o json.
func AsJSON(found []finding.Problem) []JSON {
	out := []JSON{}
	for _, f := range found {
		out = append(out, JSON{f.Name(), f.Level(), f.Pos.File, f.Pos.Line, f.What, f.Fix, f.Detail, f.Subject})
	}
	return out
}

func asJSON(r Report) (string, error) {
	out := jsonReport{
		Bundles:   []jsonBundle{},
		Errors:    r.count(finding.Error),
		Warnings:  r.count(finding.Warning),
		Upgrades:  r.upgrades(),
		Unseen:    r.unseen(),
		Scope:     r.Scope,
		Published: r.Published,
		Excluded:  r.Excluded,
	}
	if r.Since != "" {
		out.Scope = r.ScopeText()
	}
	for _, b := range r.Entries {
		out.Bundles = append(out.Bundles, jsonBundle{b.Path, b.Subject, AsJSON(b.Findings), b.Counts, b.Verdict})
	}
	return output.JSON(out)
}
