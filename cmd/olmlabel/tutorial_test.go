package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// Each command of the tutorial runs in a shell, and must print the lines that the page shows for it.
func TestTheTutorial(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	page := readDocs(t, "tutorial.md")
	dir := testutil.Tree{
		"olmlabel.yaml": regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(page)[1],
	}.Write(t, t.TempDir())
	testutil.ReadTree(t, fixturePath("shop")).Write(t, filepath.Join(dir, "shop"))
	commands := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(page, -1)
	same(t, "commands", 11, len(commands))
	for _, command := range commands {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", command[1]) // TestMain has put olmlabel on the PATH
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if (err != nil) != strings.Contains(command[2], "error: ") {
			t.Fatalf("%s: %v\n%s", command[1], err, out)
		}
		for line := range strings.Lines(command[2]) {
			if !strings.Contains(string(out), strings.TrimSpace(line)) {
				t.Errorf("%s does not print %q:\n%s", command[1], line, out)
			}
		}
	}
}

func TestTheREADMEShowsARealDiff(t *testing.T) {
	shown := regexp.MustCompile("(?s)```diff\n(.*?)```").FindStringSubmatch(readDocs(t, "../README.md"))[1]
	diff := mustRun(t, "expand", "--namespace", "shop-system", "--label", "example.com/team=payments",
		"--dry-run", fixturePath("shop"))
	for line := range strings.Lines(shown) {
		if !strings.Contains(diff, strings.TrimPrefix(line, "+++ testdata")) && line != "...\n" {
			t.Errorf("the diff has no line %q", line)
		}
	}
}
