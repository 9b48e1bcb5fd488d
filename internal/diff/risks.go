package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/blang/semver/v4"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	psapi "k8s.io/pod-security-admission/api"
	pspolicy "k8s.io/pod-security-admission/policy"

	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Risk is a change that deserves a second look.
type Risk struct {
	Topic   Topic  `json:"topic"`
	Message string `json:"message"`
}

// Topic is the sort of a risk.
type Topic string

// The topics.
const (
	OfAccess      Topic = "access"
	OfPodSecurity Topic = "pod-security"
	OfWebhook     Topic = "webhook"
	OfImage       Topic = "image"
	OfRequirement Topic = "requirement"
)

type risks []Risk

func (r *risks) add(topic Topic, format string, args ...any) {
	if risk := (Risk{topic, fmt.Sprintf(format, args...)}); !slices.Contains(*r, risk) {
		*r = append(*r, risk)
	}
}

func risksOf(d *Diff, before, after *parts) []Risk {
	var r risks
	r.access(d.Access)
	r.podSecurity(before, after)
	r.webhooks(before.webhooks, after.webhooks)
	r.images(d.Old, d.New)
	r.requirements(d)
	return r
}

func decode[T any](v values.Value) (out T) {
	data, _ := json.Marshal(v)     // it was decoded from JSON
	_ = json.Unmarshal(data, &out) // check reports what does not decode
	return out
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

func (r *risks) access(rights []access.Right) {
	gains := map[string]sets.Set[string]{}
	for _, right := range rights {
		if concerns := concernsOf(right); right.Change == access.Gained && len(concerns) > 0 {
			holder := fmt.Sprintf("%s (%s)", right.Subject, right.Scope)
			gains[holder] = sets.New(concerns...).Union(gains[holder])
		}
	}
	for _, holder := range sets.List(sets.KeySet(gains)) {
		r.add(OfAccess, "%s gains %s", holder, strings.Join(sets.List(gains[holder]), ", "))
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

func podSecurityOf(deployment thing) podSecurity {
	template := decode[corev1.PodTemplateSpec](values.Get(deployment.content, "spec", "template"))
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

func isDeployment(t thing) bool { return strings.HasPrefix(t.name, "Deployment ") }

// podSecurity compares a deployment with its former self, and a new one with the laxest of the earlier release.
func (r *risks) podSecurity(before, after *parts) {
	laxest := podSecurity{level: psapi.LevelRestricted}
	earlier := map[string]podSecurity{}
	for _, key := range sortedKeys(before.objects, nil) {
		if isDeployment(before.objects[key]) {
			earlier[key] = podSecurityOf(before.objects[key])
			if psapi.CompareLevels(earlier[key].level, laxest.level) < 0 {
				laxest = earlier[key]
			}
		}
	}
	for _, key := range sortedKeys(after.objects, nil) {
		deployment := after.objects[key]
		if !isDeployment(deployment) {
			continue
		}
		was, existed := earlier[key]
		if !existed {
			was = laxest
		}
		now := podSecurityOf(deployment)
		further := sets.List(now.reasons.Difference(was.reasons))
		if psapi.CompareLevels(now.level, was.level) < 0 {
			r.add(OfPodSecurity, "%s needs the Pod Security level %s, where %s was enough: %s",
				deployment.name, now.level, was.level, strings.Join(sets.List(now.reasons), ", "))
		} else if now.level == psapi.LevelPrivileged && len(further) > 0 {
			r.add(OfPodSecurity, "%s needs more privileges: %s", deployment.name, strings.Join(further, ", "))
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

func (r *risks) webhooks(before, after map[string]thing) {
	for _, key := range sortedKeys(after, nil) {
		old, existed := before[key]
		was := decode[v1alpha1.WebhookDescription](old.content)
		now := decode[v1alpha1.WebhookDescription](after[key].content)
		if now.Type == v1alpha1.ConversionWebhook {
			continue
		}
		more := access.Uncovered(requestsOf(now), requestsOf(was))
		if !existed {
			r.add(OfWebhook, "the webhook %s is new, and matches %s", now.GenerateName, spellRequests(more))
			continue
		}
		if len(more) > 0 {
			r.add(OfWebhook, "the webhook %s also matches %s", now.GenerateName, spellRequests(more))
		}
		if was.ObjectSelector != nil && !equality.Semantic.DeepEqual(was.ObjectSelector, now.ObjectSelector) {
			r.add(OfWebhook, "the webhook %s has another objectSelector, and may match more objects", now.GenerateName)
		}
		if failsClosed(now) && !failsClosed(was) {
			r.add(OfWebhook, "the webhook %s now fails closed", now.GenerateName)
		}
	}
}

// repositoriesOf returns those of the containers' images and of the related images.
func repositoriesOf(s Side) sets.Set[string] {
	csv := yamledit.Tree(s.Plan.Original.CSV.Doc.Root)
	holders := values.Items(csv, "spec", "relatedImages")
	for _, d := range values.Items(csv, field.Deployments...) {
		pod := values.Get(d, "spec", "template", "spec")
		holders = slices.Concat(holders, values.Items(pod, "containers"), values.Items(pod, "initContainers"))
	}
	out := sets.New[string]()
	for _, holder := range holders {
		repository := values.Text(holder, "image")
		if ref, err := name.ParseReference(repository); err == nil {
			repository = ref.Context().Name()
		}
		out.Insert(repository)
	}
	return out.Delete("")
}

func (r *risks) images(was, now Side) {
	if further := sets.List(repositoriesOf(now).Difference(repositoriesOf(was))); len(further) > 0 {
		r.add(OfImage, "images come from a new repository: %s", strings.Join(further, ", "))
	}
}

// demands are the starts of the paths that say what a cluster must have.
var demands = []string{
	"spec.nativeAPIs", "spec.customresourcedefinitions.required", "spec.apiservicedefinitions.required",
	"dependencies",
}

// demandingProperty matches the properties that say the same.
var demandingProperty = regexp.MustCompile(`olm\.(maxOpenShiftVersion|constraint|\w+\.required)`)

func (r *risks) requirements(d *Diff) {
	for _, c := range d.Bundle {
		isDemand := slices.ContainsFunc(demands, func(start string) bool { return strings.HasPrefix(c.Path, start) }) ||
			demandingProperty.MatchString(c.Path+values.Spell(c.New))
		if c.Path == "spec.minKubeVersion" {
			was, _ := semver.ParseTolerant(fmt.Sprint(cmp.Or(c.Old, "0.0.0")))
			now, err := semver.ParseTolerant(fmt.Sprint(c.New))
			isDemand = err != nil || now.GT(was)
		}
		if c.Path == values.Child("annotations", manifest.OpenShiftKey) {
			was, _ := manifest.ParseOpenShiftRange(fmt.Sprint(c.Old))
			now, _ := manifest.ParseOpenShiftRange(fmt.Sprint(c.New))
			isDemand = !now.Covers(was)
		}
		if isDemand && c.New != nil && c.Words == "" {
			r.add(OfRequirement, "a new demand on the cluster: %s", c.Detail)
		}
	}
	kindsOf := func(s Side) sets.Set[string] {
		out := sets.New[string]()
		for _, o := range s.Plan.Objects {
			if manifest.Kinds[o.Kind].NeedsCRD() {
				out.Insert(o.Kind)
			}
		}
		return out
	}
	for _, kind := range sets.List(kindsOf(d.New).Difference(kindsOf(d.Old))) {
		r.add(OfRequirement, "a new demand on the cluster: it must serve the kind %s", kind)
	}
}
