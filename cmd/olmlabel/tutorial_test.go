package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// step is a command of a page, with the lines that the page shows for it.
type step struct{ command, output string }

func stepsOf(page string) (steps []step) {
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for _, text := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, output, _ := strings.Cut(text, "\n")
			steps = append(steps, step{command, output})
		}
	}
	return steps
}

// run requires that the command prints those lines in order, and fails only if they show an error.
func (s step) run(t *testing.T, dir string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", s.command) // TestMain has put olmlabel on the PATH
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if (err != nil) != strings.Contains(s.output, "error: ") {
		t.Fatalf("%s: %v\n%s", s.command, err, out)
	}
	rest := string(out)
	for line := range strings.Lines(s.output) {
		for part := range strings.SplitSeq(line, "...") {
			_, after, found := strings.Cut(rest, strings.TrimSpace(part))
			if !found {
				t.Fatalf("%s does not print %q:\n%s", s.command, line, out)
			}
			rest = after
		}
	}
}

func TestTheTutorial(t *testing.T) {
	dir := t.TempDir()
	testutil.ReadTree(t, fixturePath("shop")).Write(t, filepath.Join(dir, "shop"))
	steps := stepsOf(readDocs(t, "tutorial.md"))
	same(t, "commands", 14, len(steps))
	for _, s := range steps {
		s.run(t, dir)
	}
}

// The cluster is a recording of what the real OLMs made.
func TestTheREADME(t *testing.T) {
	cluster := serveRecording(t, replay.Plain)
	t.Setenv("KUBECONFIG", cluster.Kubeconfig)
	clone := t.TempDir()
	testutil.ReadTree(t, fixturePath("shop")).Write(t, filepath.Join(clone, "testdata", "shop"))
	testutil.ReadTree(t, filepath.Join("..", "..", "examples")).Write(t, filepath.Join(clone, "examples"))

	steps := stepsOf(strings.ReplaceAll(readDocs(t, "../README.md"), "/tmp/try", filepath.Join(t.TempDir(), "try")))
	same(t, "commands", 12, len(steps))
	dir := clone
	for _, s := range steps {
		if file, isApply := strings.CutPrefix(s.command, "kubectl apply -f "); isApply {
			cluster.Add(testutil.ReadTree(t, dir)[file])
			continue
		}
		if s.command == "cd -" {
			dir = clone
			continue
		}
		s.run(t, dir)
		if _, to, changes := strings.Cut(s.command, "&& cd "); changes {
			dir = to
		}
	}
}
