package main

import (
	"io"
	"testing"

	"github.com/olmlabel/olmlabel/internal/testutil"
)

// BenchmarkExpandPublicBundles is for profiles. "make bench" has the comparisons.
func BenchmarkExpandPublicBundles(b *testing.B) {
	root, _ := testutil.PublicBundles(b)
	for b.Loop() {
		cmd := rootCommand()
		cmd.SetArgs([]string{"expand", "--namespace=my-ns", "--label=example.com/team=payments", "--output-dir", b.TempDir(), root})
		cmd.SetErr(io.Discard)
		testutil.Check(b, cmd.Execute())
	}
}
