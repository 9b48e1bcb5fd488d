package install

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// NotAsked is raised by the dry runs of cluster-refuses.
var NotAsked = finding.OfInstall.Declare(rule.Doc{
	Name:     "not-asked",
	Severity: finding.Warning,
	Finds: "With --cluster: the cluster cannot judge an object before the install has begun, or without OLM. It " +
		"is a note if the bundle itself creates what is missing.",
	Why: "The cluster's admission rules have not seen that object.",
	Fix: "Give the cluster what the finding names.",
})
