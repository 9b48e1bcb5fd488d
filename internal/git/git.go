// Package git shows the files of any commit and of the work tree, and lists tags and history. It knows no bundle.
// It calls the git program, writes nothing to the repository, and runs nothing from it.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// Repository is one clone. It is safe for concurrent use. Close it.
type Repository struct {
	// Root is the real path of its work tree.
	Root string

	ctx context.Context
	// flag is the option that errors name.
	flag finding.Pos
	// workDir is the real path that relative names start from.
	workDir string

	mu sync.Mutex
	// folders holds the entries of each tree object that has been listed.
	folders map[string][]*entry
	// checked holds the other clones that have been compared with the disk.
	checked      map[*entry]bool
	blobs, sizes batch
	err          error
}

// placeVariables say where the repository is. A hook gets them with paths that hold only in its own directory.
var placeVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}

// command allows no transport, so that a partial clone fetches nothing. A file system monitor would be a program of
// the repository's choice.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-C", dir}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(placeVariables, name)
	})
	cmd.Env = append(cmd.Env,
		"GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	return cmd
}

func (r *Repository) run(args ...string) (string, error) {
	out, err := command(r.ctx, r.Root, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = errors.New(strings.TrimPrefix(first, "fatal: "))
	}
	return strings.TrimRight(string(out), "\r\n"), err
}

// records cuts the output of a command with -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Open finds the clone around a path, which need not exist. Errors name the flag that asked for git.
func Open(ctx context.Context, path, flag string) (*Repository, error) {
	r := &Repository{ctx: ctx, flag: finding.Pos{File: flag}, workDir: tree.RealPath(".")}
	r.folders = map[string][]*entry{}
	r.checked = map[*entry]bool{}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, finding.Errorf(r.flag, "install git, or leave out "+flag, "the program git is not on the PATH")
	}
	r.Root = tree.RealPath(path)
	for !(tree.Disk{}).IsDir(r.Root) && r.Root != filepath.Dir(r.Root) {
		r.Root = filepath.Dir(r.Root)
	}
	root, err := r.run("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: path}, "run it in a clone that you own, or leave out "+flag,
			"git finds no work tree here: %v", err)
	}
	r.Root = tree.RealPath(root)
	return r, nil
}

// Close ends the programs that read objects. It returns what has kept any tree from being read whole, since a file
// system can only say that a file is absent or unreadable.
func (r *Repository) Close() error {
	r.blobs.close()
	r.sizes.close()
	return r.err
}

// fail records the first error. The caller holds the lock.
func (r *Repository) fail(err error) error {
	if r.err == nil {
		r.err = err
	}
	return err
}

func (r *Repository) lacks(what string, cause error) error {
	return r.fail(finding.Errorf(r.flag, `clone without --filter, or run "git fetch --refetch --no-filter"`,
		"this clone lacks %s, as a partial clone may, and olmlabel does not fetch: %v", what, cause))
}

// Resolve returns the commit that a ref names.
func (r *Repository) Resolve(ref string) (string, error) {
	commit, err := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", r.explain(`fetch it, and name it as git does, such as "origin/main"`, "git knows no commit %q", ref)
	}
	return commit, nil
}

// MergeBase returns the last commit that HEAD has in common with a ref.
func (r *Repository) MergeBase(ref string) (string, error) {
	commit, err := r.Resolve(ref)
	if err != nil {
		return "", err
	}
	base, err := r.run("merge-base", commit, "HEAD")
	if err != nil {
		return "", r.explain("name a commit that this branch comes from", "%q and HEAD have no commit in common", ref)
	}
	return base, nil
}

// Unshallow is the fix for a shallow clone.
const Unshallow = `run "git fetch --unshallow --tags", or set fetch-depth: 0 for actions/checkout`

// explain names a shallow clone as the cause, if this is one.
func (r *Repository) explain(fix, format string, args ...any) error {
	if r.IsShallow() {
		return finding.Errorf(r.flag, Unshallow, "%s in this shallow clone", fmt.Sprintf(format, args...))
	}
	return finding.Errorf(r.flag, fix, format, args...)
}

// IsShallow reports whether the clone lacks early commits, and so most likely tags too.
func (r *Repository) IsShallow() bool {
	answer, _ := r.run("rev-parse", "--is-shallow-repository") // then it is not known to be
	return answer == "true"
}

// IsAncestor reports whether a commit is in the history of another, or is that commit.
func (r *Repository) IsAncestor(commit, of string) bool {
	_, err := r.run("merge-base", "--is-ancestor", commit, of)
	return err == nil
}

// Tags returns the names of the tags that match a glob, on any branch.
func (r *Repository) Tags(glob string) []string {
	out, _ := r.run("tag", "--list", "--no-column", "--", glob) // a clone that cannot list them has failed before
	return strings.Fields(out)
}

// TagsAtHead returns the names of those that mark the commit that is checked out.
func (r *Repository) TagsAtHead() []string {
	out, _ := r.run("tag", "--list", "--no-column", "--points-at", "HEAD") // as Tags
	return strings.Fields(out)
}

// Log returns, from a commit back, at most some of the commits that changed a path. A merge stands for its branch.
func (r *Repository) Log(from, path string, most int) []string {
	rel, _ := r.relative(path)
	out, _ := r.run("rev-list", "--first-parent", fmt.Sprint("--max-count=", most), from, "--", rel) // as Tags
	return strings.Fields(out)
}

// IsIgnored reports whether a path holds files that git ignores.
func (r *Repository) IsIgnored(path string) bool {
	rel, _ := r.relative(path)
	out, _ := r.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", rel) // as Tags
	return out != ""
}

// Holds reports whether a path is in the work tree.
func (r *Repository) Holds(path string) bool {
	_, isInside := r.relative(path)
	return isInside
}

// relative returns a path as git names it. It follows links only on the way into the clone: those within differ from
// commit to commit.
func (r *Repository) relative(path string) (rel string, isInside bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.workDir, path)
	}
	if !tree.Within(r.Root, path) {
		path = tree.RealPath(path)
	}
	rel, err := filepath.Rel(r.Root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// onDisk is the reverse of relative.
func (r *Repository) onDisk(rel string) string { return filepath.Join(r.Root, filepath.FromSlash(rel)) }
