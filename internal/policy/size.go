package policy

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// maxStored is etcd's default limit for a request, less some room for managedFields.
const maxStored = 1_500_000

// checkSize returns an error if a cluster cannot store one of the policy's objects. It adds a warning if only
// client-side apply cannot, which keeps a copy of the object in an annotation.
func (p *Policy) checkSize(pos finding.Pos, warnings *finding.Problems) error {
	for _, o := range p.Objects {
		data, err := json.Marshal(o)
		switch {
		case err != nil:
			return err
		case len(data) > maxStored:
			return finding.Errorf(pos, "declare fewer or shorter values, or move what many sections repeat to the top level",
				"the policy %s would have %d kB, over etcd's limit of %d kB", o.GetName(), len(data)/1000, maxStored/1000)
		case len(data) > validation.TotalAnnotationSizeLimitB:
			warnings.Addf(PolicyLarge, pos, `use "kubectl apply --server-side"`,
				`the policy %s has %d kB, which is too much for a plain "kubectl apply"`, o.GetName(), len(data)/1000)
		}
	}
	return nil
}
