package cluster

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Answer is what the API server says of an object that it would be asked to create.
type Answer struct {
	// IsUnserved is set if the server does not have the object's kind in its API version.
	IsUnserved bool
	// Refusal is set if validation or admission refuses the object.
	Refusal *metav1.Status
	// Lacks names the role that must exist before this account may bind it.
	Lacks string
}

// DryRun asks whether the server would create an object. It writes nothing, and is safe for concurrent use. An error
// says why there is no answer, and nothing about the object.
func (c *Client) DryRun(u *olm.Live) (Answer, error) {
	gvk := u.GroupVersionKind()
	c.dryRuns.Lock()
	r, err := c.Serves(gvk.GroupKind())
	c.dryRuns.Unlock()
	if r == nil {
		return Answer{IsUnserved: err == nil}, err
	}
	client := c.whole.Resource(gvk.GroupVersion().WithResource(r.Resource)).Namespace(u.GetNamespace())
	_, err = client.Create(c.ctx, u, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if isDenial(err) && u.GetName() != "" {
		// An installed operator's object holds its own ports and its share of a quota, and the OLM would update it.
		if live, getErr := client.Get(c.ctx, u.GetName(), metav1.GetOptions{}); getErr == nil {
			u = u.DeepCopy()
			u.SetResourceVersion(live.GetResourceVersion())
			_, updateErr := client.Update(c.ctx, u, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
			if updateErr == nil {
				return Answer{}, nil
			}
		}
	}
	return c.answerOf(u, err)
}

func (c *Client) answerOf(u *olm.Live, err error) (Answer, error) {
	status := cmp.Or(statusOf(err), &metav1.Status{})
	details := cmp.Or(status.Details, &metav1.StatusDetails{})
	place := finding.Pos{File: c.Host}
	switch {
	case err == nil || apierrors.IsAlreadyExists(err): // storage comes after validation and admission
		return Answer{}, nil
	case isDenial(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return Answer{Refusal: status}, nil
	case details.Kind == "namespaces" || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return Answer{}, finding.Errorf(place, "create it, or name another with --install-namespace",
			"the cluster has no namespace %q that takes objects", u.GetNamespace())
	case apierrors.IsNotFound(err) && details.Name != "":
		return Answer{Lacks: details.Name}, nil
	case apierrors.IsNotFound(err):
		return Answer{IsUnserved: true}, nil
	case LacksAccess(err):
		return Answer{}, finding.Errorf(place, "use an account with the rights of the OLM: a dry run needs those of a write",
			"you may not create the kind %s, or not with these rules, so it was not asked about", u.GetKind())
	}
	return Answer{}, c.explain("create", u.GroupVersionKind().GroupKind(), err)
}

func statusOf(err error) *metav1.Status {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return &status.ErrStatus
	}
	return nil
}

// AccountFor returns the ServiceAccount for a dry run of a pod, which admission looks up: the pod's own if the
// namespace has it already, or else the default one, or else any.
func (c *Client) AccountFor(namespace, own string) string {
	resource := corev1.SchemeGroupVersion.WithResource("serviceaccounts")
	list, err := c.metadata.Resource(resource).Namespace(namespace).List(c.ctx, metav1.ListOptions{})
	if err != nil { // the dry run then says what it lacks
		return own
	}
	var names []string
	for _, account := range list.Items {
		names = append(names, account.Name)
	}
	for _, name := range slices.Concat([]string{own, "default"}, names) {
		if slices.Contains(names, name) {
			return name
		}
	}
	return own
}
