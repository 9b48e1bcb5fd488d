package selector_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func TestASelectorAsItWasTyped(t *testing.T) {
	text := "{matchLabels: {version: 1.10}, matchExpressions: [{key: team, operator: DoesNotExist}]}"
	doc, err := yamledit.ParseInput("f", []byte(text))
	testutil.Check(t, err)
	s := selector.Selector{LabelSelector: selector.Read(doc.Root)}
	plain := labels.Set{"version": "1.10"}

	testutil.Same(t, "a number keeps its digits", true, s.Matches(plain))
	testutil.Same(t, "an expression uses its key", true, s.Uses("team"))
	testutil.Same(t, "adding that key flips it", true, s.Flips(plain, labels.Merge(plain, labels.Set{"team": "a"})))
	testutil.Same(t, "adding another does not", false, s.Flips(plain, labels.Merge(plain, labels.Set{"other": "a"})))

	s.MatchExpressions[0].Operator = "Unknown"
	testutil.Same(t, "one that is not valid selects nothing", false, s.Matches(plain))
}
