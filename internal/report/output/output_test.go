package output

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestTextStaysTextInMarkdown(t *testing.T) {
	testutil.Same(t, "a span", "`` a`b\\n ``", Code("a`b\n"))
	testutil.Same(t, "a block", "````diff\n```\\n# a\n````\n", CodeBlock("diff", []string{"```\n# a"}))
}
