// Package apitest compares the public packages with their released API, which testdata declares.
package apitest

import (
	"go/types"
	"path"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestThePublicPackagesStayCompatible(t *testing.T) {
	const module = "github.com/olmlabel/olmlabel"
	const released = module + "/internal/dev/apitest/testdata"
	public := []string{"bundle", "csv", "rbac", "webhooks"}
	var patterns []string
	for _, name := range public {
		patterns = append(patterns, path.Join(released, name), path.Join(module, name))
	}
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes},
		patterns...)
	testutil.Check(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.FailNow()
	}
	byPath := map[string]*types.Package{}
	for _, p := range loaded {
		byPath[p.PkgPath] = p.Types
	}
	for _, name := range public {
		for _, change := range apidiff.Changes(byPath[path.Join(released, name)], byPath[path.Join(module, name)]).Changes {
			if !change.Compatible {
				t.Errorf("package %s: %s", name, change.Message)
			}
		}
	}
}
