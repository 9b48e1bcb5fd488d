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
	p := &diag.Problem{Pos: diag.Pos{File: c.Host}, Cause: err}
	p.What = fmt.Sprintf("cannot %s the kind %s: %v", verb, name, err)
	p.Fix = "run the command again"
	reason, _, _ := strings.Cut(err.Error(), "\n") // a list of rules follows
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(reason, "attempting to grant RBAC permissions"):
		p.What = fmt.Sprintf("escalation prevention refuses the patch of a %s: %s", name, strings.TrimSuffix(reason, ":"))
		p.Fix = `grant the verbs escalate and bind, as "olmlabel verify --fix --print-rbac" does`
	case apierrors.IsForbidden(err) && strings.Contains(reason, "cannot "+verb+" resource"):
		p.What = fmt.Sprintf("you may not %s the kind %s: %s", verb, name, reason)
		p.Fix = "add --print-rbac to see the access that this call needs, or pick another --context"
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		p.Fix = "ask the cluster's admin about that refusal"
	case apierrors.IsUnauthorized(err):
		p.What = "the cluster refused your credentials"
		p.Fix = "log in again"
		p.Cause = ErrDown
	case apierrors.ReasonForError(err) == metav1.StatusReasonUnknown:
		p.What = fmt.Sprintf("the cluster cannot be reached: %v", err)
		p.Fix = "check the kubeconfig, and that the cluster is up; then run the command again"
		p.Cause = ErrDown
	}
	return p
}
