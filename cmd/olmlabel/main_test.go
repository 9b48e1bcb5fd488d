package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestMain(m *testing.M) {
	retryPause = time.Millisecond
	testscript.Main(m, map[string]func(){"olmlabel": main})
}

// Each script starts with the bundles of testdata in its folder, the expected output in golden/, and an
// empty registry at $REGISTRY.
func TestScripts(t *testing.T) {
	runScripts(t, "testdata", os.DirFS(filepath.Join("..", "..", "testdata")))
}

// These scripts hold what the first release wrote and printed. Never record them again.
func TestWhatWasReleased(t *testing.T) {
	runScripts(t, filepath.Join("testdata", "released"), fstest.MapFS{})
}

func runScripts(t *testing.T, dir string, fixtures fs.FS) {
	tree := func(ts *testscript.TestScript, dir string) testutil.Tree { return testutil.ReadTree(t, ts.MkAbs(dir)) }
	exits := func(ts *testscript.TestScript, _ bool, args []string) {
		before := tree(ts, ".")
		code := 0
		if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("olmlabel", args[1:]...)); ok {
			code = exit.ExitCode()
		}
		if strconv.Itoa(code) != args[0] {
			ts.Fatalf("want exit code %s, got %d", args[0], code)
		}
		if diff := cmp.Diff(before, tree(ts, ".")); diff != "" {
			ts.Fatalf("files changed:\n%s", diff)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REGISTRY", testutil.NewRegistry(t, httptest.NewServer).Host)
			return os.CopyFS(env.WorkDir, fixtures)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARG...: olmlabel exits with that code, and changes no file.
			"exits": exits,
			// refuses ARG...: the same for 2, with an error that names a fix.
			"refuses": func(ts *testscript.TestScript, _ bool, args []string) {
				exits(ts, false, append([]string{"2"}, args...))
				if stderr := ts.ReadFile("stderr"); !strings.Contains(stderr, "fix: ") {
					ts.Fatalf("the error names no fix: %s", stderr)
				}
			},
			// replace FILE OLD NEW: replaces the first OLD; \n is a line break.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				unescape := strings.NewReplacer(`\n`, "\n").Replace
				content := ts.ReadFile(args[0])
				old := unescape(args[1])
				if !strings.Contains(content, old) {
					ts.Fatalf("%s does not hold %q", args[0], old)
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, old, unescape(args[2]), 1)), 0o644))
			},
			// findings FILE: stdout has those of that JSON report. Their fixes may differ, and there may be more notes.
			"findings": func(ts *testscript.TestScript, _ bool, args []string) {
				want := findingsIn(t, ts.ReadFile(args[0]))
				got := findingsIn(t, ts.ReadFile("stdout"))
				got = slices.DeleteFunc(got, func(f reported) bool { return f.Severity == "note" && !slices.Contains(want, f) })
				if diff := cmp.Diff(want, got); diff != "" {
					ts.Fatalf("(-released +now):\n%s", diff)
				}
			},
			// reset BUNDLE: puts the fixture back.
			"reset": func(ts *testscript.TestScript, _ bool, args []string) {
				fixture, err := fs.Sub(fixtures, args[0])
				ts.Check(errors.Join(err, os.RemoveAll(ts.MkAbs(args[0])), os.CopyFS(ts.MkAbs(args[0]), fixture)))
			},
			// cmpdir DIR DIR: both hold the same files, a golden plan.txt aside.
			"cmpdir": func(ts *testscript.TestScript, _ bool, args []string) {
				want := tree(ts, args[1])
				delete(want, "plan.txt")
				if diff := cmp.Diff(want, tree(ts, args[0])); diff != "" {
					ts.Fatalf("(-%s +%s):\n%s", args[1], args[0], diff)
				}
			},
		},
	})
}

type reported struct {
	Check, Severity, File, Message, Detail string
	Line                                   int
}

func findingsIn(t *testing.T, report string) (all []reported) {
	var parsed struct {
		Bundles []struct{ Findings []reported }
	}
	testutil.Check(t, json.Unmarshal([]byte(report), &parsed))
	for _, b := range parsed.Bundles {
		all = append(all, b.Findings...)
	}
	return all
}
