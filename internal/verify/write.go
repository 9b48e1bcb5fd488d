package verify

import (
	"time"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/olm"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// OLM writes the status of some objects many times a second while it installs.
var onConflict = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

// write patches an object, and leaves in it what the cluster made of that. It returns the object as it was before,
// or nil if next had nothing to write. next is asked again whenever the object has changed meanwhile.
func (a *audit) write(u *olm.Live, next func() (cluster.Patch, bool)) (before *olm.Live, err error) {
	err = retry.RetryOnConflict(onConflict, func() error {
		patch, isNeeded := next()
		if !isNeeded {
			return nil
		}
		after, err := a.send(u, patch)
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
	return before, err
}

func (a *audit) send(u *olm.Live, patch cluster.Patch) (*olm.Live, error) {
	if !a.DryRun {
		return a.client.Patch(u, patch)
	}
	after := u.DeepCopy()
	after.SetLabels(patched(u.GetLabels(), patch.Labels))
	after.SetAnnotations(patched(u.GetAnnotations(), patch.Annotations))
	if patch.ManagedFields != nil {
		after.SetManagedFields(patch.ManagedFields)
	}
	return after, nil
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
