package install

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

var _ = rule.ForBundle(rule.Doc{
	Name:     "cluster-refuses",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds: "With --cluster: the API server refuses a dry run of an object, or of a Deployment's pod, or does not " +
		"serve its kind.",
	Why: "The install fails on that cluster, by its version, its Pod Security or its admission rules.",
	Fix: "Correct the bundle, or the cluster's rule.",
}, checkClusterRefuses)

func checkClusterRefuses(b *history.Bundle, report rule.Report) {
	if b.Cluster == nil || installation(b) == nil {
		return
	}
	in := installation(b)
	if err := in.RequireNamespace(b.Cluster.InstallNamespace); err != nil {
		report.CannotRun(b.Tree.Name, err)
		return
	}
	a := asker{b, report}
	for _, o := range in.Objects {
		w, err := in.Whole(o)
		if err != nil { // the validators report that
			continue
		}
		isAccepted, err := a.ask(w, w.Content)
		if isAccepted && o.Purpose == olm.Workload { // Pod Security and most other rules refuse only the pods
			_, err = a.ask(w, a.podOf(w))
		}
		report.CannotRun(b.Tree.Name, err)
		if errors.Is(err, cluster.ErrDown) {
			return
		}
	}
}

type asker struct {
	*history.Bundle
	report rule.Report
}

// ask sends an object, or the pod of one.
func (a asker) ask(w *olm.Whole, sent *unstructured.Unstructured) (isAccepted bool, _ error) {
	answer, err := a.Cluster.DryRun(sent)
	name := w.ID().String()
	if sent != w.Content {
		name = "a pod of " + name
	}
	group := sent.GroupVersionKind().Group
	isOwnKind := slices.ContainsFunc(crdsOf(a.Bundle), func(c shippedCRD) bool {
		return c.Spec.Group == group && c.Spec.Names.Kind == w.Kind
	})
	notAsked := func(fix, why string) finding.Problem {
		return NotAsked.At(w.Pos(a.Snapshot), fix, "the cluster cannot judge %s: %s", name, why).In(name)
	}
	const none = "none is needed: the install creates it first"
	switch {
	case answer.IsUnserved && isOwnKind:
		a.report.Add(notAsked(none, "its CRD is in this bundle").Quietly())
	case answer.IsUnserved && group == v1alpha1.GroupName:
		a.report.Add(notAsked("ask a cluster that has OLM v0, or pass --olm v1", "it has no OLM v0"))
	case answer.IsUnserved:
		a.report.Add(a.report.At(placeOf(a.Bundle, w, "apiVersion"), "install what provides the kind, or do not ship it",
			"the cluster does not serve %s in %s", w.Kind, w.APIVersion).In(name))
	case answer.Lacks != "":
		a.report.Add(notAsked("ask with an account that has the verb bind", "its role does not exist yet").AsNote())
	case answer.Refusal != nil && strings.Contains(answer.Refusal.Message, "error looking up service account"):
		a.report.Add(notAsked("create any ServiceAccount in the namespace", "the namespace has no account yet"))
	case answer.Refusal != nil:
		a.refused(w, name, answer.Refusal, sent != w.Content)
	default:
		return err == nil, err
	}
	return false, nil
}

func (a asker) refused(w *olm.Whole, name string, status *metav1.Status, isPod bool) {
	path := ""
	if status.Details != nil && len(status.Details.Causes) > 0 {
		path = status.Details.Causes[0].Field
	}
	if isPod {
		path = "spec.template." + cmp.Or(path, "spec")
	} else if w.Kind == manifest.CRDKind {
		path = strings.Join(stepsInCRD(path), ".")
	}
	pos := w.Pos(a.Snapshot)
	if path != "" {
		pos = placeOf(a.Bundle, w, path)
	}
	isKnown := slices.ContainsFunc(refusals(a.Bundle), func(r refusal) bool { return r.pos == pos })
	if isKnown && a.Checks.IsOn(ObjectRefused) {
		return
	}
	message := status.Message
	if w.Kind == "Secret" && w.File != nil {
		message = secret.Words(errors.New(message), a.Tree.Files[w.File.File].Data)
	}
	a.report.Add(a.report.At(pos, "correct the bundle, or the cluster's rule that the message names",
		"the cluster refuses %s: %.600s", name, message).In(name))
}

// podOf returns a pod of a Deployment. It does without what the install would create first.
func (a asker) podOf(w *olm.Whole) *unstructured.Unstructured {
	template, _, _ := unstructured.NestedMap(w.Content.Object, "spec", "template")
	pod := &olm.Whole{Content: &unstructured.Unstructured{Object: template}}
	pod.Content.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.Content.SetNamespace(w.Namespace)
	pod.Content.SetName("")
	pod.Content.SetGenerateName(w.Name + "-")
	unstructured.RemoveNestedField(template, "spec", "serviceAccount")
	pod.Set(a.Cluster.AccountFor(w.Namespace, w.Deployment.ServiceAccount), "spec", "serviceAccountName")
	class := manifest.Identify("scheduling.k8s.io/v1", "PriorityClass", values.Text(template, "spec", "priorityClassName"))
	if a.Current.Find(class) != nil {
		unstructured.RemoveNestedField(template, "spec", "priorityClassName")
	}
	return pod.Content
}
