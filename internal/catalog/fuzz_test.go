package catalog_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

func FuzzCatalog(f *testing.F) {
	f.Add("schema: olm.package\nname: a\ndefaultChannel: s\n---\nschema: olm.channel\npackage: a\nname: " +
		"s\nentries: [{name: b}]")
	f.Add(`{"schema": "olm.bundle", "package": "a", "name": "b", "properties": [{"type": "olm.package", "value": {}}]}`)
	f.Add("schema: olm.template.basic\nentries: [{schema: olm.package, name: a}]")
	f.Add("Schema: olm.semver\nStable: {Bundles: [{Image: ''}]}")
	offline := func(context.Context, *catalog.Template) error {
		return finding.Errorf(finding.Pos{}, "none", "no registry")
	}
	f.Fuzz(func(t *testing.T, text string) {
		dir := testutil.Tree{"index.yaml": text}.Write(t, t.TempDir())
		_, err := catalog.Read(t.Context(), tree.Disk{}, dir, catalog.Selection{}, offline)
		testutil.Same(t, fmt.Sprint("the error names its place and a fix: ", err), false, finding.Unexplained(err))
	})
}
