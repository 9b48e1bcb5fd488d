// Package install holds the rules that ask whether a bundle installs.
package install

import (
	"slices"

	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// Blocks reports whether a finding keeps an OLM from installing the bundle.
func Blocks(f finding.Problem) bool {
	blocking := []*finding.Check{kube.NotInstallable, ObjectRefused, olm.V1Dependency, SelectorMismatch,
		manifest.LabelNotText,
		APIRemoved}
	return f.Level() == finding.Error && slices.Contains(blocking, f.Check)
}

var raised = rule.Fact(func(b *history.Bundle) []finding.Problem { return slices.Concat(b.Raised(), planFaults(b)) })

// isRaisedAt reports whether reading or planning has found a fault at a place already.
func isRaisedAt(b *history.Bundle, pos finding.Pos) bool {
	return slices.ContainsFunc(raised(b), func(f finding.Problem) bool { return f.Pos == pos })
}

// isRefused reports whether reading or planning has found that a manifest cannot be installed.
func isRefused(b *history.Bundle, m *manifest.Manifest) bool {
	return slices.ContainsFunc(raised(b), func(f finding.Problem) bool {
		return f.Pos.File == m.Pos().File && (f.Check == kube.NotInstallable || f.Check == manifest.LabelNotText)
	})
}

// onV0 reports whether the bundle is for an OLM that creates the CSV.
func onV0(b *history.Bundle) bool {
	return slices.ContainsFunc(b.Targets(), func(t olm.Target) bool { return t.Marks().KeepsCSV })
}

// crdsOf returns the shipped CRDs that decode, as far as they are of the current API version.
var crdsOf = rule.Fact(func(b *history.Bundle) (out []shippedCRD) {
	for _, m := range b.Current.All {
		if m.ID.Kind == manifest.CRDKind {
			decoded, err := b.CRDs.Decode(m, b.Tree.Files[m.File].Data)
			if err == nil && decoded.V1 != nil {
				out = append(out, shippedCRD{m, decoded.V1, decoded})
			}
		}
	}
	return out
})

type shippedCRD struct {
	file *manifest.Manifest
	*apiextv1.CustomResourceDefinition
	decoded crd.Decoded
}
