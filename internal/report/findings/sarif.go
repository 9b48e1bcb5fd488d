package findings

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/checks"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   finding.Severity `json:"level"`
	Message sarifText        `json:"message"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	RuleIndex int              `json:"ruleIndex"`
	Level     finding.Severity `json:"level"`
	Message   sarifText        `json:"message"`
	Locations []sarifLocation  `json:"locations"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

// mostResults is how many GitHub takes in one run. It rejects a file with more.
const mostResults = 25_000

func sarif(r Report) (string, error) {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{ExecutionSuccessful: !r.Incomplete()}}}
	found := r.worstFirst()
	if len(found) > mostResults {
		text := fmt.Sprintf("The last %d of %d results are left out, the least severe ones. -o json has all.",
			len(found)-mostResults, len(found))
		run.Invocations[0].Notifications = []sarifNotification{{finding.Warning, sarifText{text}}}
		found = found[:mostResults]
	}
	rules := []sarifRule{}
	var checksSeen []*finding.Check
	for _, f := range found {
		if !slices.Contains(checksSeen, f.Check) {
			checksSeen = append(checksSeen, f.Check)
			rules = append(rules, ruleFor(f.Check))
		}
		var at sarifLocation
		at.PhysicalLocation.ArtifactLocation.URI = uri(f.Pos.File)
		at.PhysicalLocation.Region.StartLine = f.Pos.Line
		run.Results = append(run.Results, sarifResult{
			f.Name(),
			slices.Index(checksSeen, f.Check),
			f.Level(),
			sarifText{body(f)},
			[]sarifLocation{at},
		})
	}
	run.Tool.Driver.Name = "olmlabel"
	run.Tool.Driver.Rules = rules
	return output.JSON(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func ruleFor(c *finding.Check) sarifRule {
	return sarifRule{c.Name, sarifText{c.Summary()}, sarifText{c.Finds}, sarifText{checks.Explain(c)}}
}

func uri(file string) string {
	u := url.URL{Path: fromWorkDir(file)}
	if filepath.IsAbs(filepath.FromSlash(u.Path)) {
		u.Scheme = "file"
		u.Path = "/" + strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}

// fromWorkDir spells a path as CI systems need it to find the file in a checkout.
func fromWorkDir(file string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if rel, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(rel) {
			file = rel
		}
	}
	return filepath.ToSlash(file)
}
