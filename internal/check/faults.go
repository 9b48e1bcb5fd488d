package check

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// Faults returns what a reviewer of a release must know about its files: the errors that keep it from being installed,
// and the other errors and warnings of the family install that the earlier release did not have.
func Faults(was, now *inspect.Bundle, crds *crd.Cache) []finding.Problem {
	found := now.Checks.Judged(installFaults(now, crds))
	if len(found) == 0 {
		return nil
	}
	known := installFaults(was, crds)
	return slices.DeleteFunc(found, func(f finding.Problem) bool {
		isKnown := slices.ContainsFunc(known, func(old finding.Problem) bool { return old.What == f.What })
		return f.Level() == finding.Note || (isKnown && !slices.Contains(blocking, f.Check))
	})
}

func installFaults(b *inspect.Bundle, crds *crd.Cache) []finding.Problem {
	c := &checker{Bundle: b, Request: &Request{crds: crds}}
	c.checkFiles()
	slices.SortStableFunc(c.found, byPlace)
	return slices.DeleteFunc(c.found, func(f finding.Problem) bool {
		return f.Check.Family != finding.OfInstall || f.Level() == finding.Note
	})
}
