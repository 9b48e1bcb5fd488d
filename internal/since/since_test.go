package since_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/lineage"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/since"
)

// clone makes the working directory a repository with two releases of the lamp, and one of another package.
func clone(t *testing.T) (dir string) {
	dir = t.TempDir()
	t.Chdir(dir)
	testutil.LampRelease(t, "1.0.0", "").Write(t, "lamp/1.0.0")
	testutil.LampRelease(t, "1.1.0", "1.0.0").Write(t, "lamp/1.1.0")
	testutil.Lamp().Replacing(t, "lamp", "torch").Write(t, "torch/1.0.0")
	testutil.Commit(t, ".")
	return dir
}

func open(t *testing.T, ref string, args ...string) (*since.Work, error) {
	work, err := since.Open(t.Context(), ref, args, &lineage.Reader{CRDs: &crd.Cache{Outlines: true}})
	if err == nil {
		t.Cleanup(work.Close)
	}
	return work, err
}

// pairsSinceMain spells each changed bundle after the release that it follows.
func pairsSinceMain(t *testing.T) string {
	t.Helper()
	work, err := open(t, "main", ".")
	testutil.Check(t, err)
	var words []string
	pairs, alone := work.Pairs()
	for _, pair := range pairs {
		words = append(words, work.Shown(pair[0].Name)+">"+pair[1].Name)
	}
	for _, ref := range alone {
		words = append(words, ref.Name)
	}
	return filepath.ToSlash(strings.Join(words, " "))
}

func TestWorkCountsWhetherOrNotItIsCommitted(t *testing.T) {
	clone(t)
	testutil.Same(t, "no work", "", pairsSinceMain(t))
	testutil.Git(t, ".", "switch", "--quiet", "--create", "work")
	testutil.LampRelease(t, "1.2.0", "1.1.0").Write(t, "lamp/1.2.0")
	const want = "lamp/1.1.0>lamp/1.2.0"
	testutil.Same(t, "untracked", want, pairsSinceMain(t))
	testutil.Git(t, ".", "add", ".")
	testutil.Same(t, "staged", want, pairsSinceMain(t))
	testutil.Commit(t, ".")
	testutil.Same(t, "committed", want, pairsSinceMain(t))
}

func TestABranchThatIsBehindIsNotBlamed(t *testing.T) {
	clone(t)
	testutil.Git(t, ".", "branch", "work")
	testutil.Lamp().Replacing(t, "lamp", "torch", "watts", "volts").Write(t, "torch/1.0.0")
	testutil.Commit(t, ".")
	testutil.Git(t, ".", "switch", "--quiet", "work")
	testutil.Same(t, "the work of main", "", pairsSinceMain(t))
}

func TestAChangedBundleIsPairedWithItsFormerSelf(t *testing.T) {
	clone(t)
	testutil.Lamp().Replacing(t, "lamp", "torch", "1.0.0", "2.0.0").Write(t, "torch/1.0.0")
	testutil.Lamp().Replacing(t, "lamp", "candle").Write(t, "candle/1.0.0")
	testutil.Same(t, "the pairs", "main:torch/1.0.0>torch/1.0.0 candle/1.0.0", pairsSinceMain(t))
}

func TestOnlyChangedPackagesAreRead(t *testing.T) {
	clone(t)
	testutil.Tree{"torch/1.0.0/" + testutil.LampCSV: "{"}.Write(t, ".")
	testutil.Commit(t, ".")
	testutil.LampRelease(t, "1.2.0", "1.1.0").Write(t, "lamp/1.2.0")
	testutil.Tree{"README.md": "text"}.Write(t, ".")
	work, err := open(t, "main", ".")
	testutil.Check(t, err)
	testutil.Same(t, "unread bundles", 0, len(work.Unread)+len(work.Broken))
	testutil.Matches(t, "the scope", `1 changed bundle and 2 others as history.*1 changed file.*README.md`, work.Scope())
}

func TestWhatCannotBeComparedIsAnError(t *testing.T) {
	origin := clone(t)
	testutil.Git(t, ".", "tag", "old")
	testutil.Tree{".gitignore": "out/", "out/a.yaml": "{}"}.Write(t, ".")
	testutil.Commit(t, ".")
	shallow := filepath.Join(t.TempDir(), "shallow")
	testutil.Git(t, ".", "clone", "--quiet", "--depth=1", "file://"+filepath.ToSlash(origin), shallow)
	outside := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(outside))

	for _, tt := range []struct{ ref, path, want string }{
		{"mian", ".", `no commit "mian"\n  fix: fetch it`},
		{"--output=x", ".", `no commit "--output=x"`},
		{"old", shallow, `shallow clone\n  fix: run "git fetch --unshallow"`},
		{"main", outside, `no work tree here.*\n  fix: `},
		{"main", "out", `git ignores this path`},
		{"main", "absent", `absent.*\n  fix: `},
	} {
		_, err := open(t, tt.ref, tt.path)
		if err == nil {
			t.Fatalf("%s since %s is no error", tt.path, tt.ref)
		}
		testutil.Matches(t, tt.path, tt.want, err.Error())
	}
	t.Setenv("PATH", outside)
	_, err := open(t, "main", ".")
	testutil.Matches(t, "without git", `git is not on the PATH\n  fix: install git`, err.Error())
}

func TestNothingIsWrittenOrRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the programs here are for a Unix shell")
	}
	dir := clone(t)
	ran := filepath.Join(t.TempDir(), "ran")
	testutil.Tree{".gitattributes": "*.yaml filter=mine diff=mine"}.Write(t, ".")
	for _, key := range []string{"core.fsmonitor", "filter.mine.clean", "filter.mine.smudge", "diff.mine.textconv"} {
		testutil.Git(t, ".", "config", key, "touch "+ran+"; cat")
	}
	testutil.LampRelease(t, "1.1.0", "1.0.0").Replacing(t, "watts", "volts").Write(t, "lamp/1.1.0")
	before := testutil.ReadTree(t, dir)
	testutil.Same(t, "the pair", "main:lamp/1.1.0>lamp/1.1.0", pairsSinceMain(t))
	testutil.Same(t, "the files, .git included", before, testutil.ReadTree(t, dir))
	_, err := os.Stat(ran)
	testutil.Same(t, "no program ran", true, os.IsNotExist(err))
}
