package verify

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// OLM writes the status of some objects many times a second while it installs.
var onConflict = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

// beforeWriting titles what is said before the first write.
const beforeWriting = "before writing"

// writer holds how a run writes, and what came of that.
type writer struct {
	// isRehearsal makes each write a dry run, to learn whether the cluster would accept them all.
	isRehearsal bool
	// ignoresServer makes --dry-run work out the result by itself.
	ignoresServer bool
	sent          int
	denials       []error
}

// refusal returns why a rehearsal has failed.
func (w *writer) refusal() error {
	summary := finding.Errorf(finding.Pos{File: beforeWriting},
		"remove the causes, or narrow the run with --package or --namespace; then run the command again",
		"nothing was written, because the cluster would not accept %d of %s", len(w.denials), finding.Count(w.sent, "write"))
	return errors.Join(append(w.denials, summary)...)
}

// write patches an object, and leaves in it what the cluster made of that. It returns the object as it was before,
// or nil if next had nothing to write. next is asked again whenever the object has changed meanwhile.
func (a *audit) write(u *olm.Live, next func() (cluster.Patch, bool)) (before *olm.Live, err error) {
	err = retry.RetryOnConflict(onConflict, func() error {
		patch, isNeeded := next()
		if !isNeeded {
			return nil
		}
		after, err := a.send(u, patch)
		if apierrors.IsNotFound(err) { // OLM has deleted it meanwhile, as it does with a finished Job
			return nil
		}
		if err == nil {
			before = &olm.Live{Object: u.Object}
			u.Object = after.Object
		}
		if apierrors.IsConflict(err) {
			fresh, getErr := a.client.Get(u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName())
			if fresh == nil {
				return getErr
			}
			u.Object = fresh.Object
		}
		return err
	})
	if before != nil || err != nil {
		a.sent++
	}
	if err != nil {
		a.denials = append(a.denials, err)
	}
	return before, err
}

func (a *audit) send(u *olm.Live, patch cluster.Patch) (*olm.Live, error) {
	if a.ignoresServer {
		return preview(u, patch), nil
	}
	patch.DryRun = a.DryRun || a.isRehearsal
	after, err := a.client.Patch(u, patch)
	if a.DryRun && cluster.LacksAccess(err) {
		a.previewedLocally = true
		return preview(u, patch), nil
	}
	return after, err
}

// preview returns what a patch would make of an object if no admission policy had a say.
func preview(u *olm.Live, patch cluster.Patch) *olm.Live {
	after := u.DeepCopy()
	after.SetLabels(patched(u.GetLabels(), patch.Labels))
	after.SetAnnotations(patched(u.GetAnnotations(), patch.Annotations))
	if patch.ManagedFields != nil {
		after.SetManagedFields(patch.ManagedFields)
	}
	return after
}

func patched(values map[string]string, changes map[string]*string) map[string]string {
	out := labels.Merge(values, nil)
	for k, value := range changes {
		delete(out, k)
		if value != nil {
			out[k] = *value
		}
	}
	return out
}
