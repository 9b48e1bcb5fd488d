// Package upgrade holds the rules that ask whether the step from an earlier release works.
package upgrade

import (
	"iter"
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
)

var severities = map[olm.Outcome]finding.Severity{
	olm.Succeeds: finding.Note,
	olm.Depends:  finding.Warning,
	olm.Fails:    finding.Error,
}

// judged returns a change with the OLM's verdict, or nothing if the OLM has none.
func judged(change finding.Problem, verdict olm.Verdict) []finding.Problem {
	if verdict.Sees == "" {
		return nil
	}
	change.What += ". " + verdict.Sees
	return []finding.Problem{change.As(severities[verdict.Outcome])}
}

func verdictOn(s *history.Step, change olm.Change) olm.Verdict {
	return s.Target.Upgrade(olm.Step{Change: change})
}

func about(object finding.Object) finding.Subject { return finding.Subject{Object: object} }

// changedCRDs yields the old outline and the new manifest of each CRD that both releases ship, unless the cluster gets
// the same.
func changedCRDs(s *history.Step) iter.Seq2[*crd.Outline, *history.Shipped] {
	return func(yield func(*crd.Outline, *history.Shipped) bool) {
		for _, now := range s.Now.Sorted() {
			was := s.Was.Outline(now.ID)
			isSame := was == now.CRD && !s.Was.Installs[s.Target].Converted.Has(now.ID)
			if was != nil && now.CRD != nil && !isSame && !yield(was, now) {
				return
			}
		}
	}
}

// dropped returns the objects that the new release neither ships nor has the OLM generate.
func dropped(s *history.Step) []*history.Shipped {
	return slices.DeleteFunc(s.Was.Sorted(), func(was *history.Shipped) bool {
		return s.Now.Shipped[was.ID] != nil || s.Now.Installs[s.Target].Generated.Has(was.ID)
	})
}

func verdictOnDropping(s *history.Step, was *history.Shipped) olm.Verdict {
	return s.Target.Upgrade(olm.Step{Change: olm.ObjectDropped, Object: was.ID, KeptBy: was.KeptBy[s.Target]})
}
