package checks

import (
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestEveryCheckIsExplainedWhole(t *testing.T) {
	for name, c := range finding.Checks {
		testutil.Matches(t, "a name", `^[a-z0-9]+(-[a-z0-9]+)*$`, name)
		testutil.Same(t, name+" says why on every OLM", true, (c.Why != "" && c.OnV0+c.OnV1 == "") ||
			(c.OnV0 != "" && c.OnV1 != ""))
		testutil.Matches(t, name, `(?s)^`+name+` \((error|warning|note), .*\nFinds\n  \S.*\nFix\n  \S`, Explain(c))
		testutil.Matches(t, "the list", `\n  `+regexp.QuoteMeta(name)+` +`+string(c.Severity), List())
	}
}

func TestTheListFitsATerminal(t *testing.T) {
	for line := range strings.Lines(List()) {
		testutil.Same(t, line, true, len(line) <= 121)
	}
}
