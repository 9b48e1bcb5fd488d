package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

func TestADocumentPastALimitIsCalledTooLarge(t *testing.T) {
	const schema = "schema: olm.bundle\n"
	long := "value: " + strings.Repeat("x", 65<<20) + "\n"
	items := strings.Repeat("1,", 400_000) + "1"
	aliases := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n"
	for _, tt := range []struct{ rule, text, want string }{
		{"the schema first", schema + long, "too large: .* 64 MiB"},
		{"the schema last", long + schema, "too large: .* 64 MiB"},
		{"many items", "value: [" + items + "]\n" + schema, "too large: .* keys and items"},
		{"many items in JSON", `{"schema": "olm.bundle", "value": [` + items + "]}", "too large: .* keys and items"},
		{"a long text behind many aliases", "schema: other\n---\n" + schema + aliases, "alias .* beyond the limit"},
		{"many entries", strings.Repeat("---\nschema: olm.channel\nentries: ["+strings.Repeat("{},", 1e5)+"]\n", 2),
			"the catalog is too large"},
		{"a few aliases", schema + "name: &a a\npackage: *a\n", "^<nil>$"},
	} {
		dir := testutil.Tree{"catalog.yaml": tt.text}.Write(t, t.TempDir())
		testutil.Same(t, tt.rule+": it is a catalog", true, catalog.IsCatalog(tree.Disk{}, dir))
		_, err := catalog.Read(t.Context(), tree.Disk{}, dir, catalog.Selection{}, nil)
		testutil.Matches(t, tt.rule, tt.want, fmt.Sprint(err))
	}
}
