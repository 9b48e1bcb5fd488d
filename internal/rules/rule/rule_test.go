package rule_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

func TestEachRuleReportsAsItsOwnCheckAndEachFindingOnce(t *testing.T) {
	var rules rule.List[string]
	for _, name := range []string{"a", "b"} {
		rules.Add(&finding.Check{Name: name}, func(unit string, report rule.Report) {
			report.Addf(finding.Pos{}, "mend it", "%s", unit)
			report.Addf(finding.Pos{}, "mend it", "%s", unit)
		})
	}
	testutil.Same(t, "the findings", "warning a: x\nwarning b: x\n", fixture.Spell(rules.Run("x")))
}

func TestAFactIsWorkedOutOnceForEachBundle(t *testing.T) {
	calls := 0
	count := func(*history.Bundle) int {
		calls++
		return calls
	}
	first := rule.Fact(count)
	second := rule.Fact(count)
	a := &history.Bundle{Facts: map[any]any{}}
	b := &history.Bundle{Facts: map[any]any{}}
	testutil.Same(t, "the answers", []int{1, 1, 2, 3}, []int{first(a), first(a), first(b), second(a)})
}
