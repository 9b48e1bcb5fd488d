package kube

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Webhook is an entry of the CSV's webhookdefinitions.
type Webhook struct {
	v1alpha1.WebhookDescription
	// Err is why it does not decode.
	Err error

	csv   *manifest.Manifest
	index int
}

// Webhooks returns the CSV's webhook definitions.
func Webhooks(b *manifest.Snapshot) (out []Webhook) {
	for i, n := range yamledit.Items(yamledit.Get(b.Original.CSV.Doc.Root, "spec", "webhookdefinitions")) {
		w := Webhook{csv: b.Original.CSV, index: i}
		w.Err = yamledit.Decode(n, &w.WebhookDescription)
		out = append(out, w)
	}
	return out
}

// IsConverted reports whether one of the CSV's webhooks converts a CRD.
func IsConverted(b *manifest.Snapshot, crd string) bool {
	return slices.ContainsFunc(Webhooks(b), func(w Webhook) bool {
		return w.Type == v1alpha1.ConversionWebhook && slices.Contains(w.ConversionCRDs, crd)
	})
}

// Pos returns where the CSV has the webhook, or one of its keys.
func (w Webhook) Pos(key ...string) finding.Pos {
	return w.csv.Pos(append([]string{"spec", "webhookdefinitions", strconv.Itoa(w.index)}, key...)...)
}

// CheckWebhook follows pkg/apis/admissionregistration/validation. The API server will know the webhook by name.
// Of a conversion webhook it sees only how to call it.
func (r *Refusals) CheckWebhook(w Webhook, name string) {
	refuse := func(key, fix string) {
		r.Add(w.Pos(key), fix, "Kubernetes refuses the %s of the webhook %s", key, w.GenerateName)
	}
	if w.WebhookPath != nil && !isServicePath(*w.WebhookPath) {
		refuse("webhookPath", "start it with a slash, and use lower-case letters, digits, '-' and '.' between slashes")
	}
	if w.ContainerPort != 0 && len(validation.IsValidPortNum(int(w.ContainerPort))) > 0 {
		refuse("containerPort", "use a port from 1 to 65535")
	}
	if !areReviewVersions(w.AdmissionReviewVersions) {
		refuse("admissionReviewVersions", "list v1 or v1beta1, and each version once")
	}
	if w.Type == v1alpha1.ConversionWebhook {
		return
	}

	if len(validation.IsFullyQualifiedName(nil, name)) > 0 {
		refuse("generateName", "use a lower-case DNS name of at least three parts, such as validate.shop.example.com")
	}
	if w.SideEffects == nil || !unsetOr(w.SideEffects, "None", "NoneOnDryRun") {
		refuse("sideEffects", "set it to None or NoneOnDryRun")
	}
	if !unsetOr(w.FailurePolicy, "Ignore", "Fail") {
		refuse("failurePolicy", "set it to Ignore or Fail")
	}
	if !unsetOr(w.MatchPolicy, "Exact", "Equivalent") {
		refuse("matchPolicy", "set it to Exact or Equivalent")
	}
	if w.Type == v1alpha1.MutatingAdmissionWebhook && !unsetOr(w.ReinvocationPolicy, "Never", "IfNeeded") {
		refuse("reinvocationPolicy", "set it to Never or IfNeeded")
	}
	if t := w.TimeoutSeconds; t != nil && (*t < 1 || *t > 30) {
		refuse("timeoutSeconds", "use 1 to 30")
	}
	errs := metavalidation.ValidateLabelSelector(w.ObjectSelector, metavalidation.LabelSelectorValidationOptions{}, nil)
	if len(errs) > 0 {
		refuse("objectSelector", "correct it: "+firstOf(errs).ErrorBody())
	}
	for _, rule := range w.Rules {
		if fix := faultOfWebhookRule(rule); fix != "" {
			refuse("rules", fix)
		}
	}
}

func unsetOr[T ~string](value *T, allowed ...T) bool {
	return value == nil || slices.Contains(allowed, *value)
}

func isServicePath(path string) bool {
	if path == "" || path == "/" {
		return true
	}
	steps, rooted := strings.CutPrefix(strings.TrimSuffix(path, "/"), "/")
	isBad := func(step string) bool { return len(validation.IsDNS1123Subdomain(step)) > 0 }
	return rooted && !slices.ContainsFunc(strings.Split(steps, "/"), isBad)
}

func areReviewVersions(versions []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(versions)))
	isBad := func(version string) bool { return len(validation.IsDNS1035Label(version)) > 0 }
	hasKnown := slices.Contains(versions, "v1") || slices.Contains(versions, "v1beta1")
	return hasKnown && len(distinct) == len(versions) && !slices.ContainsFunc(versions, isBad)
}

func faultOfWebhookRule(rule admissionv1.RuleWithOperations) (fix string) {
	isUnknown := func(op admissionv1.OperationType) bool {
		return !unsetOr(&op, "*", "CREATE", "UPDATE", "DELETE", "CONNECT")
	}
	switch {
	case min(len(rule.Operations), len(rule.APIGroups), len(rule.APIVersions), len(rule.Resources)) == 0:
		return "give each rule operations, apiGroups, apiVersions and resources"
	case slices.Contains(rule.APIVersions, "") || slices.Contains(rule.Resources, ""):
		return "remove the empty version or resource"
	case slices.ContainsFunc(rule.Operations, isUnknown):
		return "use the operations CREATE, UPDATE, DELETE and CONNECT, or *"
	case hasMoreThanAll(rule.Operations) || hasMoreThanAll(rule.APIGroups) || hasMoreThanAll(rule.APIVersions):
		return "list nothing beside a *"
	case overlap(rule.Resources):
		return "remove the resources that a * in the same list covers"
	case !unsetOr(rule.Scope, "Cluster", "Namespaced", "*"):
		return "set scope to Cluster, Namespaced or *"
	}
	return ""
}

func hasMoreThanAll[T ~string](list []T) bool { return len(list) > 1 && slices.Contains(list, "*") }

// overlap goes by the order of the list, as Kubernetes does.
func overlap(resources []string) bool {
	lastPlain := "*"
	for i, item := range resources {
		resource, sub, hasSub := strings.Cut(item, "/")
		if !hasSub {
			lastPlain = item
		} else if slices.Contains(resources[:i], resource+"/*") || slices.Contains(resources[:i], "*/"+sub) {
			return true
		}
	}
	if len(resources) > 1 && slices.Contains(resources, "*/*") {
		return true
	}
	return lastPlain != "*" && slices.Contains(resources, "*")
}

// PreservesUnknownFields reports whether a CRD's file sets that field, which rules out a conversion webhook.
func PreservesUnknownFields(data []byte) bool {
	if !bytes.Contains(data, []byte("preserveUnknownFields")) { // parsing a CRD takes time
		return false
	}
	doc, err := yamledit.Parse("", data)
	return err == nil && yamledit.Text(yamledit.Get(doc.Root, "spec", "preserveUnknownFields")) == "true"
}
