package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
)

const lampIndex = `schema: olm.package
name: lamp
defaultChannel: stable
---
schema: olm.channel
package: lamp
name: stable
entries:
- {name: lamp.v1.0.0}
- {name: lamp.v1.1.0, replaces: lamp.v1.0.0}
`

const lampEntry = `---
schema: olm.bundle
package: lamp
name: lamp.v%[1]s
image: example.com/lamp-bundle:%[1]s
properties:
- {type: olm.package, value: {packageName: lamp, version: %[1]s}}
`

// workspace is a folder as example.Setting describes it.
type workspace struct {
	*testing.T
	dir string
}

func newWorkspace(t *testing.T) workspace {
	w := workspace{t, t.TempDir()}
	testutil.Lamp().Write(t, filepath.Join(w.dir, "old"))
	testutil.LampRelease(t, "1.1.0", "1.0.0").Write(t, filepath.Join(w.dir, "bundle"))
	index := lampIndex + fmt.Sprintf(lampEntry, "1.0.0") + fmt.Sprintf(lampEntry, "1.1.0")
	testutil.Tree{example.CatalogFile: index}.Write(t, w.dir)
	return w
}

func (w workspace) olmlabel(line string) (output string, err error) {
	cmd := exec.CommandContext(w.Context(), "olmlabel", append(strings.Fields(line), "--verbose")...)
	cmd.Dir = w.dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// outputOf runs a command on a copy, since it may change files.
func (w workspace) outputOf(line string) string {
	copied := workspace{w.T, w.TempDir()}
	testutil.Check(w, os.CopyFS(copied.dir, os.DirFS(w.dir)))
	output, _ := copied.olmlabel(line) // most examples fail
	return output
}

func (w workspace) path(glob string) string {
	matches, _ := filepath.Glob(filepath.Join(w.dir, glob))
	if len(matches) != 1 {
		w.Fatalf("%s matches %d files", glob, len(matches))
	}
	return matches[0]
}

func (w workspace) take(s example.Step) {
	switch s.Action {
	case example.Replaces, example.Inserts:
		data, err := os.ReadFile(w.path(s.File))
		testutil.Check(w, err)
		before, after, found := strings.Cut(string(data), s.Old)
		testutil.Same(w, s.File+" holds "+s.Old, true, found)
		text := before + s.New + after
		if s.Action == example.Inserts {
			text = before + s.Old + strings.Replace(after, "\n", "\n"+s.New+"\n", 1)
		}
		testutil.Check(w, os.WriteFile(w.path(s.File), []byte(text), 0o644))
	case example.Writes:
		testutil.Tree{s.File: s.New + "\n"}.Write(w, w.dir)
	case example.Deletes:
		testutil.Check(w, os.RemoveAll(w.path(s.File)))
	case example.Runs:
		if output, err := w.olmlabel(s.New); err != nil {
			w.Fatalf("olmlabel %s: %v\n%s", s.New, err, output)
		}
	case example.Commits:
		testutil.Commit(w, w.dir)
	}
}

func TestTheSettingOfTheExamplesIsSound(t *testing.T) {
	w := newWorkspace(t)
	for _, line := range []string{"check .", "check --previous old bundle", "check --bundles . catalog"} {
		testutil.Matches(t, line, `^1 upgrade checked.*\n.*: 0 errors, 0 warnings\n$`, w.outputOf(line))
	}
}

func TestEachCheckFiresOnItsExampleAndNotWithoutIt(t *testing.T) {
	for name, c := range finding.Checks {
		steps := c.Example.Steps
		if len(steps) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			last := len(steps) - 1
			for _, s := range steps[:last] {
				w.take(s)
			}
			if output := w.outputOf(c.Example.Line(c.Family.Command(), last)); strings.Contains(output, "["+name+"]") {
				t.Errorf("it fires without the last step:\n%s", output)
			}
			w.take(steps[last])
			if output := w.outputOf(c.Example.Line(c.Family.Command(), last+1)); !strings.Contains(output, "["+name+"]") {
				t.Errorf("it does not fire:\n%.1500s", output)
			}
		})
	}
}

// A check that needs a cluster, a registry or a large input has no example.
func TestEachCheckWithoutAnExampleIsNamedByATest(t *testing.T) {
	var tests strings.Builder
	for _, dir := range []string{"cmd", "internal", "bundle", "e2e"} {
		for name, text := range testutil.ReadTree(t, filepath.Join("..", "..", dir)) {
			if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".txtar") {
				tests.WriteString(text)
			}
		}
	}
	for name, c := range finding.Checks {
		if len(c.Example.Steps) == 0 && !strings.Contains(tests.String(), name) {
			t.Errorf("%s has no example, and no test names it", name)
		}
	}
}
