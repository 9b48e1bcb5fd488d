// Package catalogs holds the rules that ask whether every release reaches the head of its channel, and whether
// packages fit together.
package catalogs

import (
	"iter"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// allWays yields the ways through each channel, on each OLM that the package is for.
func allWays(p *history.Package) iter.Seq2[olm.Target, *graph.Ways] {
	return func(yield func(olm.Target, *graph.Ways) bool) {
		for _, target := range p.Targets() {
			for _, w := range p.Walk(target).Ways {
				if !yield(target, w) {
					return
				}
			}
		}
	}
}

// onWays returns the subject of a finding about one release of a channel, on one OLM.
func onWays(p *history.Package, w *graph.Ways, r *graph.Release) finding.Subject {
	subject := p.Subject(w.Channel, r)
	subject.OLM = w.OLM
	return subject
}
