package check

import (
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/inspect"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
)

// Faults returns what a reviewer of a release must know about its files: the errors that keep it from being installed,
// and the other errors and warnings of the family install that the earlier release did not have.
func Faults(was, now *inspect.Bundle, crds *crd.Cache) []diag.Problem {
	found := now.Checks.Judged(installFaults(now, crds))
	if len(found) == 0 {
		return nil
	}
	known := installFaults(was, crds)
	return slices.DeleteFunc(found, func(f diag.Problem) bool {
		isKnown := slices.ContainsFunc(known, func(old diag.Problem) bool { return old.What == f.What })
		return f.Level() == diag.Note || (isKnown && !slices.Contains(blocking, f.Check))
	})
}

func installFaults(b *inspect.Bundle, crds *crd.Cache) []diag.Problem {
	c := &checker{Bundle: b, Request: &Request{crds: crds}}
	c.checkFiles()
	slices.SortStableFunc(c.found, byPlace)
	return slices.DeleteFunc(c.found, func(f diag.Problem) bool {
		return f.Check.Family != diag.OfInstall || f.Level() == diag.Note
	})
}
