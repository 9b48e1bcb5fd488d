package main

import (
	"errors"
	"io"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// These are for profiles. "make bench" has the comparisons.
func BenchmarkPublicBundles(b *testing.B) {
	root, _ := testutil.PublicBundles(b)
	expand := []string{"expand", "--namespace=my-ns", "--label=example.com/team=payments"}
	run := func(b *testing.B, args ...string) {
		cmd := rootCommand()
		cmd.SetArgs(args)
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		if err := cmd.Execute(); err != nil && !errors.Is(err, exitCode(exitFindings)) {
			b.Fatal(err)
		}
	}
	b.Run("expand", func(b *testing.B) {
		for b.Loop() {
			run(b, append(expand, "--output-dir", b.TempDir(), root)...)
		}
	})
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			run(b, "check", root)
		}
	})
	b.Run("again", func(b *testing.B) {
		run(b, append(expand, root)...)
		for b.Loop() {
			run(b, append(expand, root)...)
		}
	})
}
