package git_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/git"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

var committed = testutil.Tree{".gitignore": "/out/", "a/one": "1", "a/b/two": "2", "a.txt": "3", "c/three": "4"}

func clone(t *testing.T) {
	t.Chdir(committed.Write(t, t.TempDir()))
	testutil.Commit(t, ".")
}

// open returns HEAD and the work tree.
func open(t *testing.T) (repo *git.Repository, head, work *git.Tree) {
	repo, err := git.Open(t.Context(), ".", "--since")
	testutil.Check(t, err)
	t.Cleanup(func() { _ = repo.Close() })
	commit, err := repo.Resolve("HEAD")
	testutil.Check(t, err)
	work, err = repo.Work()
	testutil.Check(t, err)
	return repo, repo.At(commit), work
}

func filesOf(t *testing.T, view *git.Tree) testutil.Tree {
	files := testutil.Tree{}
	testutil.Check(t, fs.WalkDir(view.Dir("."), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			var data []byte
			data, err = tree.Disk{View: view}.ReadFile(name)
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func TestTheWorkTreeIsWhatACommitWouldHold(t *testing.T) {
	clone(t)
	testutil.Check(t, os.RemoveAll("c"))
	testutil.Check(t, os.RemoveAll("a/b"))
	testutil.Check(t, os.Remove("a.txt"))
	testutil.Tree{"a/one": "changed", "a/b": "now a file", "a.txt/x": "now a folder", "out/x": "ignored"}.Write(t, ".")
	testutil.Git(t, ".", "add", "a/one")
	_, head, work := open(t)
	testutil.Same(t, "the commit", committed, filesOf(t, head))
	want := testutil.Tree{".gitignore": "/out/", "a/one": "changed", "a/b": "now a file", "a.txt/x": "now a folder"}
	testutil.Same(t, "the work", want, filesOf(t, work))
	testutil.Same(t, "what changed", filepath.FromSlash("[a/b a/b/two a/one]"), fmt.Sprint(work.Changed(head, "a")))
	testutil.Same(t, "the id of a changed folder", false, head.ID("a") == work.ID("a"))
	testutil.Same(t, "the id of an unchanged file", head.ID(".gitignore"), work.ID(".gitignore"))
}

func TestASparseCheckoutIsWhole(t *testing.T) {
	clone(t)
	testutil.Git(t, ".", "sparse-checkout", "set", "c")
	_, _, work := open(t)
	testutil.Same(t, "the files", committed, filesOf(t, work))
}

func TestALinkCountsWithItsTarget(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a right that tests lack")
	}
	clone(t)
	testutil.Check(t, os.Symlink("../a/one", "c/link"))
	testutil.Check(t, os.Symlink("loop", "c/loop"))
	testutil.Commit(t, ".")
	testutil.Tree{"a/one": "changed"}.Write(t, ".")
	_, head, work := open(t)
	testutil.Same(t, "the folder is the same", false, head.ID("c") == work.ID("c"))
	data, err := tree.Disk{View: head}.ReadFile("c/link")
	testutil.Check(t, err)
	testutil.Same(t, "the commit's target", "1", string(data))
}

func TestAChangedCloneWithinIsAnError(t *testing.T) {
	clone(t)
	testutil.Commit(t, testutil.Tree{"x": "1"}.Write(t, "inner"))
	testutil.Commit(t, ".")
	for content, want := range map[string]string{"1": "^<nil>$", "2": "inner: this folder is another git clone"} {
		testutil.Tree{"inner/x": content}.Write(t, ".")
		repo, _, work := open(t)
		work.ID("inner/x")
		testutil.Matches(t, "with "+content, want, fmt.Sprint(repo.Close()))
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	clone(t)
	testutil.Git(t, ".", "config", "uploadpack.allowFilter", "true")
	testutil.Tree{"a/one": "changed"}.Write(t, ".")
	testutil.Commit(t, ".")
	partial := filepath.Join(t.TempDir(), "partial")
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	testutil.Git(t, ".", "clone", "--quiet", "--filter=blob:none", "file://"+filepath.ToSlash(tree.RealPath(".")), partial)
	t.Chdir(partial)
	before := testutil.ReadTree(t, ".git")
	repo, _, _ := open(t)
	earlier, err := repo.Resolve("HEAD~")
	testutil.Check(t, err)
	_, err = tree.Disk{View: repo.At(earlier)}.ReadFile("a/one")
	testutil.Same(t, "reading fails", true, err != nil)
	testutil.Matches(t, "the cause", "lacks an earlier a/one, as a partial clone may", fmt.Sprint(repo.Close()))
	testutil.Same(t, "the repository", before, testutil.ReadTree(t, ".git"))
}

func TestAHooksVariablesAreIgnored(t *testing.T) {
	clone(t)
	t.Setenv("GIT_DIR", tree.RealPath(".git"))
	repo, err := git.Open(t.Context(), "a", "--since")
	testutil.Check(t, err)
	testutil.Same(t, "the root", tree.RealPath("."), repo.Root)
}

func TestNothingIsWrittenOrRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the programs here are for a Unix shell")
	}
	clone(t)
	ran := filepath.Join(t.TempDir(), "ran")
	testutil.Tree{".gitattributes": "* filter=mine diff=mine", "a/one": "2"}.Write(t, ".")
	for _, key := range []string{"core.fsmonitor", "filter.mine.clean", "filter.mine.smudge", "diff.mine.textconv"} {
		testutil.Git(t, ".", "config", key, "touch "+ran+"; cat")
	}
	before := testutil.ReadTree(t, ".")
	_, head, work := open(t)
	testutil.Same(t, "the commit", committed, filesOf(t, head))
	testutil.Same(t, "the work", "2", filesOf(t, work)["a/one"])
	testutil.Same(t, "the files, .git included", before, testutil.ReadTree(t, "."))
	_, err := os.Stat(ran)
	testutil.Same(t, "no program ran", true, os.IsNotExist(err))
}
