package risks

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

var accessGained = rule.ForDiff(rule.Doc{
	Name:     "access-gained",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds: "A release gains access to Secrets, to RBAC, to other pods or by a wildcard. \"diff\" shows it, and " +
		"\"check\" only if check.severity names it.",
	Why: "An automatic upgrade grants that access, and nobody is asked.",
	Fix: "Have someone look at it, and accept it for that release.",
	Example: example.Of(
		example.Config("check: {severity: {access-gained: error}}"),
		example.CSV("resources: [nodes]", "resources: [nodes, secrets]")),
}, checkAccessGained)

func checkAccessGained(d *diff.Diff, report rule.Report) {
	gains := map[string]sets.Set[string]{}
	for _, right := range d.Access {
		if concerns := concernsOf(right); right.Change == access.Gained && len(concerns) > 0 {
			holder := fmt.Sprintf("%s (%s)", right.Subject, right.Scope)
			gains[holder] = sets.New(concerns...).Union(gains[holder])
		}
	}
	for _, holder := range sets.List(sets.KeySet(gains)) {
		f := finding.Listing(sets.List(gains[holder]), func(concerns []string) finding.Problem {
			return risk(d, report, "%s gains %s", holder, strings.Join(concerns, ", "))
		})
		report.Add(f.In(holder))
	}
}

// sensitive names what some resources give access to.
var sensitive = map[string]string{
	"/secrets":               "Secrets",
	"/pods/exec":             "pods/exec",
	"/pods/attach":           "pods/attach",
	"/serviceaccounts/token": "the tokens of accounts",

	"rbac.authorization.k8s.io/roles":               "RBAC",
	"rbac.authorization.k8s.io/rolebindings":        "RBAC",
	"rbac.authorization.k8s.io/clusterroles":        "RBAC",
	"rbac.authorization.k8s.io/clusterrolebindings": "RBAC",

	"admissionregistration.k8s.io/mutatingwebhookconfigurations":   "webhook configurations",
	"admissionregistration.k8s.io/validatingwebhookconfigurations": "webhook configurations",
}

// concernsOf says why a right deserves a second look.
func concernsOf(right access.Right) (out []string) {
	if slices.Contains([]string{"ClusterRole cluster-admin", "ClusterRole admin", "ClusterRole edit"}, right.Role) {
		out = append(out, "the "+right.Role)
	}
	for group := range strings.SplitSeq(right.APIGroup, ",") {
		for resource := range strings.SplitSeq(right.Resource, ",") {
			if what := sensitive[group+"/"+resource]; what != "" {
				out = append(out, "access to "+what)
			}
		}
	}
	if strings.Contains(right.Target(), "*") || slices.Contains(right.Verbs, "*") {
		out = append(out, "access by wildcard")
	}
	for _, verb := range right.Verbs {
		if slices.Contains([]string{"escalate", "bind", "impersonate"}, verb) {
			out = append(out, "the verb "+verb)
		}
	}
	return out
}
