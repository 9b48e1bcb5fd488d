package check

import (
	"slices"
	"strconv"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// checkStrategy finds what keeps OLM from creating the objects that the CSV asks for.
func (c *checker) checkStrategy() {
	file := c.Current.CSV
	if name := file.Text("spec", "install", "strategy"); name != v1alpha1.InstallStrategyNameDeployment && !c.settings.IsV1() {
		c.found.Addf(notInstallable, file.Pos("spec", "install", "strategy"), "set it to deployment", "OLM knows no install strategy %q", name)
	}
	if c.CSV.Version == "" {
		c.found.Addf(notInstallable, file.Pos("spec"), "set spec.version", "the CSV has no version, so no catalog can hold it")
	}
	for _, entries := range olm.Accounts(c.CSV) {
		c.checkName(c.InstallPos(string(entries[0].List), strconv.Itoa(entries[0].Position)), "ServiceAccount", entries[0].ServiceAccount, false)
	}
	for i, d := range c.CSV.Deployments {
		c.checkName(diag.Pos{File: c.CSV.File, Line: d.Line}, "Deployment", d.Name, false)
		c.checkLabels(file, field.Labels.Path(field.Deployment, i))
		c.checkMetadata(file, slices.Concat(field.Deployments, []string{strconv.Itoa(i), "spec", "template", "metadata"})...)
	}
	if !c.settings.IsV1() { // which refuses what it cannot render when it plans
		c.checkWebhooks()
	}
}

// checkWebhooks mirrors what OLM v0 asks of webhooks, in operators/olm/operator.go and install/webhook.go.
func (c *checker) checkWebhooks() {
	file, seen := c.Current.CSV, map[string]bool{}
	for i, n := range yamledit.Items(yamledit.Get(file.Doc.Root, "spec", "webhookdefinitions")) {
		var w v1alpha1.WebhookDescription
		if yamledit.Decode(n, &w) != nil { // the CSV then does not decode, which is reported
			continue
		}
		refuse := func(key, fix, format string, args ...any) {
			c.found.Addf(notInstallable, file.Pos("spec", "webhookdefinitions", strconv.Itoa(i), key), fix, format, args...)
		}
		if w.Type != v1alpha1.ConversionWebhook && len(validation.IsValidLabelValue(w.GenerateName)) > 0 {
			refuse("generateName", "use at most 63 letters, digits, '-' or '.', with a letter or digit at each end", "OLM makes a label's value of %q, which it cannot be", w.GenerateName)
		}
		if seen[w.GenerateName] {
			refuse("generateName", "rename one of them", "two webhooks have the generateName %q", w.GenerateName)
		}
		if w.SideEffects == nil || w.AdmissionReviewVersions == nil {
			refuse("type", "add both", "OLM needs sideEffects and admissionReviewVersions in the webhook %s", w.GenerateName)
		}
		if slices.ContainsFunc(w.Rules, interceptsOLM) {
			refuse("rules", "name only the groups that the operator needs", "OLM refuses a webhook for all groups, for its own, or for webhook configurations")
		}
		seen[w.GenerateName] = true
	}
}

func interceptsOLM(rule admissionv1.RuleWithOperations) bool {
	hasAny := func(list []string, names ...string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(names, item) })
	}
	return hasAny(rule.APIGroups, "*", v1alpha1.GroupName) ||
		hasAny(rule.APIGroups, admissionv1.GroupName) && hasAny(rule.Resources, "*", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
}
