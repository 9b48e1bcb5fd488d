package view_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/plan/view"
)

func TestTheViewHasTheReleasedFields(t *testing.T) {
	p := fixture.Plan(t, testutil.Lamp(), "namespace: ns\nlabels: {team: a}")
	v := view.Of(p)
	testutil.Same(t, "objects", len(p.Objects), len(v.Objects))
	data, err := json.Marshal(v)
	testutil.Check(t, err)
	for _, field := range []string{`"csv":"lamp.v1.0.0"`, `"pinnedTo":"ns"`, `"labels":{"team":"a"}`, `"kind":"Role"`} {
		testutil.Matches(t, "the JSON", regexp.QuoteMeta(field), string(data))
	}
}
