package risks

import (
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	psapi "k8s.io/pod-security-admission/api"
	pspolicy "k8s.io/pod-security-admission/policy"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var podSecurityRaised = rule.ForDiff(rule.Doc{
	Name:     "pod-security-raised",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds: "A release's pods need a laxer Pod Security level, or more privileges. \"diff\" shows it, and " +
		"\"check\" only if check.severity names it.",
	Why: "A namespace that enforces the earlier level refuses the new pods.",
	Fix: "Have someone look at it, and accept it for that release.",
	Example: example.Of(
		example.Config("check: {severity: {pod-security-raised: error}}"),
		example.Container("securityContext: {privileged: true}")),
}, checkPodSecurityRaised)

// checkPodSecurityRaised compares a deployment with the earlier release's, and a new one with the laxest of those.
func checkPodSecurityRaised(d *diff.Diff, report rule.Report) {
	laxest := podSecurity{level: psapi.LevelRestricted}
	earlier := map[string]podSecurity{}
	for _, deployment := range d.Old.Deployments() {
		earlier[deployment.Key] = podSecurityOf(deployment.Content)
		if psapi.CompareLevels(earlier[deployment.Key].level, laxest.level) < 0 {
			laxest = earlier[deployment.Key]
		}
	}
	for _, deployment := range d.New.Deployments() {
		was, existed := earlier[deployment.Key]
		if !existed {
			was = laxest
		}
		now := podSecurityOf(deployment.Content)
		further := sets.List(now.reasons.Difference(was.reasons))
		if psapi.CompareLevels(now.level, was.level) < 0 {
			reasons := sets.List(now.reasons)
			report.Add(risk(d, report, "%s needs the Pod Security level %s, where %s was enough: %s",
				deployment.Name, now.level, was.level, strings.Join(reasons, ", ")).In(deployment.Key).OfEach(reasons))
		} else if now.level == psapi.LevelPrivileged && len(further) > 0 {
			report.Add(risk(d, report, "%s needs more privileges: %s", deployment.Name, strings.Join(further, ", ")).
				In(deployment.Key).OfEach(further))
		}
	}
}

// podSecurity is the strictest Pod Security level that admits a pod, and why the next stricter one does not.
type podSecurity struct {
	level   psapi.Level
	reasons sets.Set[string]
}

var evaluator = sync.OnceValue(func() pspolicy.Evaluator {
	e, err := pspolicy.NewEvaluator(pspolicy.DefaultChecks(), nil)
	if err != nil {
		panic(err) // the checks are Kubernetes' own, and every test uses them
	}
	return e
})

func podSecurityOf(deployment values.Value) podSecurity {
	template := decode[corev1.PodTemplateSpec](values.Get(deployment, "spec", "template"))
	refusals := func(level psapi.Level) sets.Set[string] {
		latest := psapi.LevelVersion{Level: level, Version: psapi.LatestVersion()}
		results := evaluator().EvaluatePod(latest, &template.ObjectMeta, &template.Spec)
		return sets.New(pspolicy.AggregateCheckResults(results).ForbiddenReasons...)
	}
	if reasons := refusals(psapi.LevelBaseline); len(reasons) > 0 {
		return podSecurity{psapi.LevelPrivileged, reasons}
	}
	if reasons := refusals(psapi.LevelRestricted); len(reasons) > 0 {
		return podSecurity{psapi.LevelBaseline, reasons}
	}
	return podSecurity{level: psapi.LevelRestricted}
}
