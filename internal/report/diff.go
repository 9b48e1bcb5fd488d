package report

import (
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
)

// Diff renders the changes to a bundle as a unified diff, which "patch -p0" applies.
func Diff(path string, changes []fsedit.Change) string {
	var out strings.Builder
	for _, c := range changes {
		name := filepath.ToSlash(tree.Join(path, c.Path))
		if strings.Contains(name, " ") {
			name += "\t" // tells patch where the name ends
		}
		from := name
		to := name
		if c.Before == nil {
			from = "/dev/null"
		}
		if c.After == nil {
			to = "/dev/null"
		}
		out.WriteString(udiff.Unified(from, to, string(tree.Data(c.Before)), string(tree.Data(c.After))))
	}
	return diag.Printable(out.String())
}
