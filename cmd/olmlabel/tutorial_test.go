package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestTheTutorial(t *testing.T) {
	dir := t.TempDir()
	testutil.ReadTree(t, fixturePath("shop")).Write(t, filepath.Join(dir, "shop"))
	steps := testutil.StepsOf(readDocs(t, "author/tutorial.md"))
	same(t, "commands", 14, len(steps))
	for _, s := range steps {
		s.Run(t, dir)
	}
}

// The cluster is a recording of what the real OLMs made.
func TestTheREADME(t *testing.T) {
	cluster := serveRecording(t, replay.Plain)
	t.Setenv("KUBECONFIG", cluster.Kubeconfig)
	clone := t.TempDir()
	testutil.ReadTree(t, fixturePath("shop")).Write(t, filepath.Join(clone, "testdata", "shop"))
	testutil.ReadTree(t, filepath.Join("..", "..", "examples")).Write(t, filepath.Join(clone, "examples"))

	steps := testutil.StepsOf(strings.ReplaceAll(readDocs(t, "../README.md"), "/tmp/try",
		filepath.Join(t.TempDir(), "try")))
	same(t, "commands", 10, len(steps))
	dir := clone
	for _, s := range steps {
		if file, isApply := strings.CutPrefix(s.Command, "kubectl apply -f "); isApply {
			cluster.Add(testutil.ReadTree(t, dir)[file])
			continue
		}
		if s.Command == "cd -" {
			dir = clone
			continue
		}
		s.Run(t, dir)
		if _, to, changes := strings.Cut(s.Command, "&& cd "); changes {
			dir = to
		}
	}
}

func TestTheGuidesOnUpgradesAndCatalogs(t *testing.T) {
	steps := testutil.StepsOf(readDocs(t, "author/upgrades.md", "catalog/check.md"))
	same(t, "commands", 7, len(steps))
	for _, s := range steps {
		s.Run(t, filepath.Join("..", ".."))
	}
}

func TestThePictureInTheREADME(t *testing.T) {
	examples := filepath.Join("..", "..", "examples")
	picture := mustRun(t, "graph", "-omermaid", "--bundles", filepath.Join(examples, "lamp"),
		filepath.Join(examples, "catalog"))
	testutil.Matches(t, "the README", regexp.QuoteMeta("```mermaid\n"+picture+"```"), readDocs(t, "../README.md"))
}
