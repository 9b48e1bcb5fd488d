package review

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/rules/risks"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

type reportJSON struct {
	Old          sideJSON        `json:"old"`
	New          sideJSON        `json:"new"`
	OLM          string          `json:"olm"`
	Findings     []findings.JSON `json:"findings"`
	Faults       []findings.JSON `json:"faults"`
	Risks        []riskJSON      `json:"risks"`
	Access       []access.Right  `json:"access"`
	APIs         []diff.Change   `json:"apis"`
	Webhooks     []diff.Change   `json:"webhooks"`
	InstallModes []diff.Change   `json:"installModes"`
	Objects      []diff.Change   `json:"objects"`
	Labels       []diff.Change   `json:"labels"`
	Bundle       []diff.Change   `json:"bundle"`
	DisplayOnly  []string        `json:"displayOnly"`
}

type sideJSON struct {
	Path    string `json:"path"`
	CSV     string `json:"csv"`
	Version string `json:"version"`
	Profile string `json:"profile,omitempty"`
}

type riskJSON struct {
	Topic    string           `json:"topic"`
	Message  string           `json:"message"`
	Check    string           `json:"check"`
	Severity finding.Severity `json:"severity"`
}

func risksAsJSON(found []finding.Problem) []riskJSON {
	out := []riskJSON{}
	for _, f := range found {
		out = append(out, riskJSON{risks.Topics[f.Check], f.What, f.Name(), f.Level()})
	}
	return out
}

func jsonOf(d *check.Review) reportJSON {
	side := func(s diff.Side) sideJSON {
		return sideJSON{s.Path, s.Name, s.Plan.CSV.Version, s.Plan.Settings.Profile}
	}
	return reportJSON{
		Old:          side(d.Old),
		New:          side(d.New),
		OLM:          d.New.Plan.Target.Traits().Name,
		Findings:     findings.AsJSON(slices.Concat(d.Problems, d.Unchecked)),
		Faults:       findings.AsJSON(d.Faults),
		Risks:        risksAsJSON(d.Risks),
		Access:       output.List(d.Access),
		APIs:         output.List(d.APIs),
		Webhooks:     output.List(d.Webhooks),
		InstallModes: output.List(d.InstallModes),
		Objects:      output.List(d.Objects),
		Labels:       output.List(d.Labels),
		Bundle:       output.List(d.Bundle),
		DisplayOnly:  output.List(d.DisplayOnly),
	}
}
