package install

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm/kube/server"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// ObjectRefused keeps the OLM from installing.
var ObjectRefused = rule.ForBundle(rule.Doc{
	Name:     "object-refused",
	Family:   finding.OfInstall,
	Severity: finding.Error,
	Finds: "The API server would refuse an object that the OLM creates: a CRD, the CSV, a Deployment, a Service " +
		"or a shipped object.",
	OnV0:    "The InstallPlan retries for ever, or the CSV fails.",
	OnV1:    "The ClusterExtension keeps retrying. It creates no CSV, so the CSV's own schema does not count.",
	Fix:     "Correct the field that the finding names.",
	Example: example.Of(example.Container("volumeMounts: [{name: cache, mountPath: /cache}]")),
}, checkObjectRefused)

func checkObjectRefused(b *history.Bundle, report rule.Report) {
	report.Add(refusals(b).findings(report.Check)...)
}

// refusal is one of the API server's, with the place of the author's field.
type refusal struct {
	*k8sfield.Error
	object manifest.ID
	pos    finding.Pos
}

type refusalList []refusal

// mostRefusals bounds those of one object: a slip in an embedded type repeats in many places.
const mostRefusals = 10

var refusals = rule.Fact(func(b *history.Bundle) (list refusalList) {
	add := func(object manifest.ID, errs k8sfield.ErrorList, place func(path string) finding.Pos) {
		for _, e := range errs[:min(len(errs), mostRefusals)] {
			r := refusal{e, object, place(e.Field)}
			if !isRaisedAt(b, r.pos) && !slices.ContainsFunc(list, func(known refusal) bool { return known.pos == r.pos }) {
				list = append(list, r)
			}
		}
	}
	for _, w := range wholes(b) {
		if w.File == nil || !isInvalid(b, w.File) {
			add(w.ID(), server.Object(w.Content), func(path string) finding.Pos { return placeOf(b, w, path) })
		}
	}
	if csv, err := b.TypedCSV(); err == nil && onV0(b) && !isRefused(b, b.Current.CSV) {
		add(b.Current.CSV.ID, server.CSV(csv), func(path string) finding.Pos { return b.Current.CSV.Pos(stepsOf(path)...) })
	}
	for _, c := range crdsOf(b) {
		// The bundle validators report the others.
		errs := slices.DeleteFunc(slices.Clone(b.CRDs.Refusals(c.decoded)), func(e *k8sfield.Error) bool {
			return !strings.Contains(e.Field, "openAPIV3Schema") && !strings.Contains(e.Field, "status")
		})
		doc := sync.OnceValue(func() *yamledit.Doc { return wholeDoc(b, c.file) })
		add(c.file.ID, errs, func(path string) finding.Pos { return doc().PosOf(stepsInCRD(path)...) })
	}
	return list
})

// isInvalid reports whether a file has an error already that stands in the way of judging its object.
func isInvalid(b *history.Bundle, m *manifest.Manifest) bool {
	return isRefused(b, m) || validated(b).undecoded.Has(m.File)
}

// stepsInCRD undoes the API server's moving to the top of what all versions have in common.
func stepsInCRD(path string) []string {
	return stepsOf(strings.NewReplacer(
		"spec.validation.", "spec.versions[0].schema.",
		"spec.subresources.", "spec.versions[0].subresources.",
	).Replace(path))
}

func (list refusalList) findings(check *finding.Check) (found []finding.Problem) {
	for _, r := range list {
		why, _, _ := strings.Cut(r.ErrorBody(), "\n")
		if r.Type == k8sfield.ErrorTypeTypeInvalid || len(why) > len(r.Detail)+100 { // it would print a whole structure
			why, _, _ = strings.Cut(cmp.Or(r.Detail, r.Type.String()), "\n")
		}
		f := check.At(r.pos, "correct that field", "the API server refuses %s: %s: %.400s",
			r.object, r.Field, strings.TrimPrefix(why, "Invalid value: "))
		found = append(found, f.In(r.Field))
	}
	return found
}
