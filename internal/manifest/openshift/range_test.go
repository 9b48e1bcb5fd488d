package openshift_test

import (
	"math"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
)

func TestParseRange(t *testing.T) {
	for text, want := range map[string]openshift.Range{
		"v4.12-v4.16": {Oldest: 12, Newest: 16},
		"4.10 - 4.17": {Oldest: 10, Newest: 17},
		"=v4.9":       {Oldest: 9, Newest: 9},
		"'v4.12'":     {Oldest: 12, Newest: math.MaxInt},
		"v4.5,v4.6":   {Oldest: 5, Newest: math.MaxInt},
		"latest":      {Newest: math.MaxInt},
	} {
		got, isStated := openshift.ParseRange(text)
		testutil.Same(t, text, want, got)
		testutil.Same(t, text+" is stated", text != "latest", isStated)
	}
}
