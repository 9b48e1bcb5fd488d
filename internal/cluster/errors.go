package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// ErrDown is the cause of the error for a cluster that does not answer.
var ErrDown = errors.New("the cluster does not answer")

// LacksAccess reports whether RBAC has refused a request, and not admission.
func LacksAccess(err error) bool {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || !apierrors.IsForbidden(status) {
		return false
	}
	return byAuthorizer.MatchString(status.Error()) || strings.Contains(status.Error(), escalation)
}

// The API server gives RBAC's refusals and admission's the same code, so only the words tell them apart.
var byAuthorizer = regexp.MustCompile(`cannot \w+ resource`)

const escalation = "attempting to grant RBAC permissions"

// isDenial reports whether admission or validation has refused a write. A webhook may choose any code below 500.
func isDenial(err error) bool {
	var status *apierrors.StatusError
	if !errors.As(err, &status) || LacksAccess(err) {
		return false
	}
	isOfRequest := apierrors.IsNotFound(err) || apierrors.IsConflict(err) ||
		apierrors.IsUnauthorized(err) || apierrors.IsTooManyRequests(err)
	return !isOfRequest && status.Status().Code < http.StatusInternalServerError
}

func (c *Client) denied(u *olm.Live, err error) error {
	return &finding.Problem{
		Pos: finding.Pos{File: c.Host},
		What: fmt.Sprintf("the cluster denies the write to %s %s: %v", u.GetKind(),
			path.Join(u.GetNamespace(), u.GetName()), err),
		Fix:   "change or remove the admission rule that the message names",
		Cause: err,
	}
}

// explain passes on the server's reason, with what to do about it. The server's error stays as the cause.
func (c *Client) explain(verb string, kind schema.GroupKind, err error) error {
	if err == nil {
		return nil
	}
	name := kind.Kind + " of the API group " + cmp.Or(kind.Group, `""`)
	problem := func(cause error, fix, format string, args ...any) error {
		return &finding.Problem{Pos: finding.Pos{File: c.Host}, What: fmt.Sprintf(format, args...), Fix: fix, Cause: cause}
	}
	reason, _, _ := strings.Cut(err.Error(), "\n") // a list of rules follows
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(reason, escalation):
		return problem(err, `grant the verbs escalate and bind, as "olmlabel verify --fix --print-rbac" does`,
			"escalation prevention refuses the patch of a %s: %s", name, strings.TrimSuffix(reason, ":"))
	case LacksAccess(err):
		return problem(err, "add --print-rbac to see the access that this call needs, or pick another --context",
			"you may not %s the kind %s: %s", verb, name, reason)
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		return problem(err, "ask the cluster's admin about that refusal", "cannot %s the kind %s: %v", verb, name, err)
	case apierrors.IsUnauthorized(err):
		return problem(ErrDown, "log in again", "the cluster refused your credentials")
	case apierrors.ReasonForError(err) == metav1.StatusReasonUnknown:
		return problem(ErrDown, "check the kubeconfig, and that the cluster is up; then run the command again",
			"the cluster cannot be reached: %v", err)
	}
	return problem(err, "run the command again", "cannot %s the kind %s: %v", verb, name, err)
}
