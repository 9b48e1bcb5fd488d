package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// checkValues refuses what is too large for Kubernetes, and warns of keys that would change the install.
func (p *Plan) checkValues() error {
	var errs []error
	for _, f := range field.All {
		onCSV := f.Read(p.Original.CSV.Doc.Root, field.Manifest, 0)
		for _, o := range p.Everything() {
			if o.Purpose == olm.CSV { // it comes first
				onCSV = o.Fields[f].Values
			}
			if o.CopyOf == nil {
				errs = append(errs, p.checkSize(o, f, o.ID().String(), o.Fields[f].Values, o.Fields[f]))
			}
			if pods := o.Pods[f]; pods != nil { // which get the CSV's annotations too
				errs = append(errs, p.checkSize(o, f, "the pods of "+o.Name, labels.Merge(onCSV, pods.Values), pods))
			}
			p.warnOfObeyed(f, o.Fields[f])
		}
	}
	return cmp.Or(errs...) // one value is often too much for many objects
}

func (p *Plan) checkSize(o *Object, f *field.Field, what string, have map[string]string, out *Outcome) error {
	if f.MaxBytes == 0 || len(out.Added)+len(out.Missing) == 0 {
		return nil
	}
	size := 0
	largest := ""
	all := labels.Merge(have, out.Missing)
	for _, k := range slices.Sorted(maps.Keys(all)) {
		size += len(k) + len(all[k])
		if out.Declares(k) && (largest == "" || len(all[k]) > len(all[largest])) {
			largest = k
		}
	}
	if size <= f.MaxBytes {
		return nil
	}
	return finding.Problemf(o.Pos(p.Snapshot),
		fmt.Sprintf("shorten %s (from %s), or declare it for other objects", largest, out.Sources[largest]),
		"the %s of %s would take %d bytes, and Kubernetes allows %d", f.Name, what, size, f.MaxBytes).
		ForLibrary(finding.Words{Fix: "shorten " + largest + ", or declare it for other objects"})
}

func (p *Plan) warnOfObeyed(f *field.Field, out *Outcome) {
	for _, k := range slices.Sorted(maps.Keys(out.Sources)) {
		if key := p.Target.Marks().Protects(f, k); key != nil {
			p.Warnings.Addf(key.Check, p.NamePos(), key.Fix, "%s %s (from %s): %s", f.Noun, k, out.Sources[k], key.Why)
		}
	}
}
