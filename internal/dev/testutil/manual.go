package testutil

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Step is a command of a page, with the lines that the page shows for it.
type Step struct{ Command, Output string }

// StepsOf returns the commands in the console blocks of a page.
func StepsOf(page string) (steps []Step) {
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for _, text := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, output, _ := strings.Cut(text, "\n")
			steps = append(steps, Step{command, output})
		}
	}
	return steps
}

// Run requires that the command prints those lines in order, and fails only if they show an error. The caller
// puts olmlabel on the PATH.
func (s Step) Run(t *testing.T, dir string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", s.Command)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if (err != nil) != strings.Contains(s.Output, "error: ") {
		t.Fatalf("%s: %v\n%s", s.Command, err, out)
	}
	rest := string(out)
	for line := range strings.Lines(s.Output) {
		for part := range strings.SplitSeq(line, "...") {
			_, after, found := strings.Cut(rest, strings.TrimSpace(part))
			if !found {
				t.Fatalf("%s does not print %q:\n%s", s.Command, line, out)
			}
			rest = after
		}
	}
}
