package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/olmlabel/olmlabel/internal/testutil"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"olmlabel": main})
}

// Each script starts with the bundles of testdata in its folder, and the expected output in golden/.
func TestScripts(t *testing.T) {
	fixtures := os.DirFS(filepath.Join("..", "..", "testdata"))
	tree := func(ts *testscript.TestScript, dir string) testutil.Tree { return testutil.ReadTree(t, ts.MkAbs(dir)) }
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, fixtures) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// refuses ARG...: olmlabel exits with 2, and changes no file.
			"refuses": func(ts *testscript.TestScript, _ bool, args []string) {
				before := tree(ts, ".")
				var exit *exec.ExitError
				if err := ts.Exec("olmlabel", args...); !errors.As(err, &exit) || exit.ExitCode() != exitFailed {
					ts.Fatalf("want exit code %d, got %v", exitFailed, err)
				}
				if stderr := ts.ReadFile("stderr"); !strings.Contains(stderr, "fix: ") {
					ts.Fatalf("the error names no fix: %s", stderr)
				}
				if diff := cmp.Diff(before, tree(ts, ".")); diff != "" {
					ts.Fatalf("files changed:\n%s", diff)
				}
			},
			// replace FILE OLD NEW: replaces the first OLD; \n is a line break.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				unescape := strings.NewReplacer(`\n`, "\n").Replace
				content, old := ts.ReadFile(args[0]), unescape(args[1])
				if !strings.Contains(content, old) {
					ts.Fatalf("%s does not hold %q", args[0], old)
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, old, unescape(args[2]), 1)), 0o644))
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
