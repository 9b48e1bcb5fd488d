package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// ErrDown is the cause of the error for a cluster that does not answer.
var ErrDown = errors.New("the cluster does not answer")

// explain passes on the server's reason, with what to do about it. The server's error stays as the cause.
func (c *Client) explain(verb string, kind schema.GroupKind, err error) error {
	if err == nil {
		return nil
	}
	name := kind.Kind + " of the API group " + cmp.Or(kind.Group, `""`)
	problem := func(cause error, fix, format string, args ...any) error {
		return &diag.Problem{Pos: diag.Pos{File: c.Host}, What: fmt.Sprintf(format, args...), Fix: fix, Cause: cause}
	}
	reason, _, _ := strings.Cut(err.Error(), "\n") // a list of rules follows
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(reason, "attempting to grant RBAC permissions"):
		return problem(err, `grant the verbs escalate and bind, as "olmlabel verify --fix --print-rbac" does`,
			"escalation prevention refuses the patch of a %s: %s", name, strings.TrimSuffix(reason, ":"))
	case apierrors.IsForbidden(err) && strings.Contains(reason, "cannot "+verb+" resource"):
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
