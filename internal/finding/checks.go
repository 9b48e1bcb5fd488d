package finding

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding/example"
)

// Check declares the findings of one name. "olmlabel explain", the manual's reference, the config file's schema and
// SARIF's rules all come from these declarations.
type Check struct {
	// Name never changes, since users' config files hold it.
	Name   string
	Family Family
	// Severity is the highest. A single finding may have a lower one.
	Severity Severity
	// Finds says what the check finds. Its first sentence can stand alone.
	Finds string
	// Why says why that matters on every OLM. Where the OLMs differ, OnV0 and OnV1 say it for each.
	Why, OnV0, OnV1 string
	// Fix is the usual fix. Each finding has its own, which is more exact.
	Fix string
	// Example has no steps if the check needs a cluster or a registry.
	Example example.Example
	// IsMandatory is set if a run could pass without the check though it has looked at nothing. No config changes it.
	IsMandatory bool
	// IsOnRequest is set if check runs it only where the config file gives it a severity.
	IsOnRequest bool
	// IsHarmless is set on a warning for which nothing fails. A gate reports it only where it is new.
	IsHarmless bool
	// IsOfContents is set on an upgrade check that finds changes. A change that a published release has made is old
	// in every step that spans that release.
	IsOfContents bool
}

// Summary returns the first sentence of Finds, without its full stop.
func (c *Check) Summary() string {
	first, _, _ := strings.Cut(c.Finds, ". ")
	return strings.TrimSuffix(first, ".")
}

// Family is a group of checks.
type Family string

// The families.
const (
	OfLabels  Family = "labels"
	OfInstall Family = "install"
	OfUpgrade Family = "upgrade"
	OfCatalog Family = "catalog"
	OfCluster Family = "cluster"
)

// Families lists the families in the order of the manual.
var Families = []Family{OfLabels, OfInstall, OfUpgrade, OfCatalog, OfCluster}

// Question returns what the family's checks answer.
func (f Family) Question() string {
	return map[Family]string{
		OfLabels:  "Does the bundle deliver your labels, and change nothing else?",
		OfInstall: "Does the bundle install?",
		OfUpgrade: "Does the step from an earlier release work?",
		OfCatalog: "Does every release reach the head of its channel?",
		OfCluster: "Does a policy deliver your labels, and does the cluster have them?",
	}[f]
}

// Command returns the arguments that the family's examples run olmlabel with, unless they name others.
func (f Family) Command() string {
	return map[Family]string{
		OfLabels:  "check bundle",
		OfInstall: "check bundle",
		OfUpgrade: "check --previous old bundle",
		OfCatalog: "check catalog",
		OfCluster: "policy --all --label team=a",
	}[f]
}

// Checks returns the family's checks, by name.
func (f Family) Checks() (out []*Check) {
	for _, name := range slices.Sorted(maps.Keys(Checks)) {
		if Checks[name].Family == f {
			out = append(out, Checks[name])
		}
	}
	return out
}

// Checks holds every check by its name.
var Checks = map[string]*Check{}

// Declare adds a check to the family.
func (f Family) Declare(c Check) *Check {
	c.Family = f
	Checks[c.Name] = &c
	return &c
}

// CannotRun stands for every error, where a report has only findings.
var CannotRun = OfInstall.Declare(Check{
	Name:        "cannot-run",
	Severity:    Error,
	Finds:       "An input or the cluster could not be read. The exit code is 2.",
	Why:         "The run did not look at everything, so it must not pass.",
	Fix:         "Do what the finding says, and run the command again.",
	Example:     example.Of(example.Manifest("kind: [")),
	IsMandatory: true,
})
