// Package risks holds the rules for changes that deserve a second look. "olmlabel diff" shows them. They fail a build
// only where the config file raises their severity.
package risks

import (
	"encoding/json"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// Topics holds the word that "diff -o json" has for each check.
var Topics = map[*finding.Check]string{
	accessGained:       "access",
	podSecurityRaised:  "pod-security",
	webhookWidened:     "webhook",
	imageRepositoryNew: "image",
	requirementNew:     "requirement",
}

// risk returns a finding whose fix is to look at it.
func risk(d *diff.Diff, report rule.Report, format string, args ...any) finding.Problem {
	return report.At(d.New.NamePos(), "if that is meant, list this release under check.accept", format, args...)
}

func decode[T any](v values.Value) (out T) {
	data, _ := json.Marshal(v)     // it was decoded from JSON
	_ = json.Unmarshal(data, &out) // check reports what does not decode
	return out
}
