package main

import (
	"errors"
	"io"
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// These are for profiles. "make bench" has the comparisons.
func BenchmarkPublicBundles(b *testing.B) {
	root, dirs := testutil.PublicBundles(b)
	tuneCollector()
	expand := []string{"expand", "--namespace=my-ns", "--label=example.com/team=payments"}
	run := func(b *testing.B, args ...string) {
		cmd := rootCommand()
		cmd.SetArgs(args)
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		// opm refuses a few.
		if err := cmd.Execute(); err != nil && !errors.Is(err, exitCode(exitFindings)) && args[0] != "render" {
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
	b.Run("histories", func(b *testing.B) {
		operators := filepath.Join(testutil.PublicRepository(b), "operators")
		for b.Loop() {
			run(b, "check", operators)
		}
	})
	b.Run("render", func(b *testing.B) {
		for b.Loop() {
			run(b, append([]string{"render", "--edit-only", "--label=a=b"}, dirs...)...)
		}
	})
	b.Run("again", func(b *testing.B) {
		run(b, append(expand, root)...)
		for b.Loop() {
			run(b, append(expand, root)...)
		}
	})
}
