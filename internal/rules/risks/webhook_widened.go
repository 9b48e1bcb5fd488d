package risks

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/olmlabel/olmlabel/internal/diff"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

var webhookWidened = rule.ForDiff(rule.Doc{
	Name:     "webhook-widened",
	Family:   finding.OfUpgrade,
	Severity: finding.Note,
	Finds: "A release has a new admission webhook, or one that matches more or now fails closed. \"diff\" shows " +
		"it, and \"check\" only if check.severity names it.",
	Why: "While the operator is down, the API server refuses the requests that such a webhook matches.",
	Fix: "Have someone look at it, and accept it for that release.",
	Example: example.Of(
		example.Config("check: {severity: {webhook-widened: error}}"),
		example.CSV("[CREATE]", "[CREATE, UPDATE]")),
}, checkWebhookWidened)

func checkWebhookWidened(d *diff.Diff, report rule.Report) {
	before := map[string]v1alpha1.WebhookDescription{}
	for _, w := range d.Old.Webhooks() {
		before[w.Key] = decode[v1alpha1.WebhookDescription](w.Content)
	}
	for _, w := range d.New.Webhooks() {
		was, existed := before[w.Key]
		now := decode[v1alpha1.WebhookDescription](w.Content)
		if now.Type == v1alpha1.ConversionWebhook {
			continue
		}
		add := func(field, words string) {
			report.Add(risk(d, report, "the webhook %s %s", now.GenerateName, words).In(w.Key + " " + field))
		}
		more := access.Uncovered(requestsOf(now), requestsOf(was))
		if !existed {
			add("rules", "is new, and matches "+spellRequests(more))
			continue
		}
		if len(more) > 0 {
			add("rules", "also matches "+spellRequests(more))
		}
		if was.ObjectSelector != nil && !equality.Semantic.DeepEqual(was.ObjectSelector, now.ObjectSelector) {
			add("objectSelector", "has another objectSelector, and may match more objects")
		}
		if failsClosed(now) && !failsClosed(was) {
			add("failurePolicy", "now fails closed")
		}
	}
}

// requestsOf spells what a webhook matches as RBAC rules, which have the same wildcards.
func requestsOf(w v1alpha1.WebhookDescription) (out []rbacv1.PolicyRule) {
	for _, rule := range w.Rules {
		asRBAC := rbacv1.PolicyRule{APIGroups: rule.APIGroups, Resources: rule.Resources}
		if !slices.Contains(rule.APIVersions, "*") {
			asRBAC.ResourceNames = rule.APIVersions
		}
		for _, operation := range rule.Operations {
			asRBAC.Verbs = append(asRBAC.Verbs, string(operation))
		}
		out = append(out, asRBAC)
	}
	return out
}

func spellRequests(rules []rbacv1.PolicyRule) string {
	var parts []string
	for _, rule := range rules {
		parts = append(parts, strings.Join(rule.Verbs, ",")+" "+strings.Join(rule.Resources, ","))
	}
	return finding.Some(parts)
}

func failsClosed(w v1alpha1.WebhookDescription) bool {
	return w.FailurePolicy == nil || *w.FailurePolicy == admissionv1.Fail
}
