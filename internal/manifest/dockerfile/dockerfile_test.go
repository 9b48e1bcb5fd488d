package dockerfile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/dockerfile"
)

func TestImageLabels(t *testing.T) {
	const own = "bundle/bundle.Dockerfile"
	const start = "FROM scratch\nCOPY bundle/manifests /manifests/\n"
	for _, tt := range []struct{ rule, file, text, labels, warnings string }{
		{"beside the folder", "bundle.Dockerfile", start + `LABEL b="c d" e=f`, "a=own,b=c d,e=f", ""},
		{"that of another bundle", "bundle.Dockerfile", "FROM scratch\nCOPY my-bundle/manifests /\nLABEL b=c", "a=own", ""},
		{"the operator's own", "bundle/Dockerfile", "FROM base\nLABEL b=c", "a=own", ""},
		{"a plain name", "bundle/Dockerfile", "FROM scratch\nADD ./manifests/*.yaml manifests/\nLABEL b c", "a=own,b=c", ""},
		{"CRLF and a BOM", own, "\ufeffFROM scratch\r\nlabel b=c \\\r\n  d=e\r\n", "a=own,b=c,d=e", ""},
		{"defaults", own, "ARG A=1\n" + start + "ARG A\nENV B=2\nLABEL b=$A.${B}.${C:-3}", "a=own,b=1.2.3", ""},
		{"only the last stage", own, "FROM base\nLABEL b=c\n" + start, "a=own", ""},
		{"a build argument", own, start + "ARG A\nLABEL b=$A", "a=own", "lacks the label b, which needs a build argument"},
		{"an annotation wins", own, start + "LABEL a=other", "a=own", `^warning not-carried: a is "other" here`},
		{"a base image", own, "FROM base", "a=own", "lacks the files and labels of base"},
		{"a further file", own, start + "COPY LICENSE /licenses/", "a=own", "lacks the copy of LICENSE in /licenses"},
		{"a broken file", own, start + "LABEL b", "a=own", "lacks this file's labels: the Dockerfile cannot be read"},
	} {
		root := testutil.Tree{"bundle/manifests/a": "", tt.file: tt.text}.Write(t, t.TempDir())
		got, warnings := dockerfile.ImageLabels(filepath.Join(root, "bundle"), map[string]string{"a": "own"})
		testutil.Same(t, tt.rule, tt.labels, labels.Set(got).String())
		testutil.Matches(t, tt.rule, tt.warnings, strings.TrimSpace(fixture.Spell(warnings)))
	}
}
