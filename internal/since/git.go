package since

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/interrupt"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// repository is a git work tree, and the commit that it is compared with.
type repository struct {
	root, base string
}

var flag = finding.Pos{File: "--since"}

// git runs a command that writes nothing to the repository. A file system monitor would be a program of the
// repository's choice, and so would a filter.
func git(ctx context.Context, dir string, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-C", dir}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	cmd.Stdin = stdin
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return out, errors.New(strings.TrimPrefix(first, "fatal: "))
	}
	return out, err
}

func gitLine(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := git(ctx, dir, nil, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// openRepository finds the work tree around a folder, and the merge base of its HEAD and a ref.
func openRepository(ctx context.Context, dir, ref string) (*repository, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, finding.Errorf(flag, "install git, or leave out --since", "the program git is not on the PATH")
	}
	root, err := gitLine(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, finding.Errorf(finding.Pos{File: dir}, "run it in a clone that you own, or leave out --since",
			"git finds no work tree here: %v", err)
	}
	commit, err := gitLine(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, explain(ctx, root, `fetch it, and name it as git does, such as "origin/main"`,
			fmt.Sprintf("git knows no commit %q", ref))
	}
	base, err := gitLine(ctx, root, "merge-base", commit, "HEAD")
	if err != nil {
		return nil, explain(ctx, root, "name a commit that this branch comes from",
			fmt.Sprintf("%q and HEAD have no commit in common", ref))
	}
	return &repository{tree.RealPath(root), base}, nil
}

// explain names a shallow clone as the cause, if this is one.
func explain(ctx context.Context, root, fix, what string) error {
	if isShallow, _ := gitLine(ctx, root, "rev-parse", "--is-shallow-repository"); isShallow == "true" {
		return finding.Errorf(flag, `run "git fetch --unshallow", or set fetch-depth: 0 for actions/checkout`,
			"%s in this shallow clone", what)
	}
	return finding.Errorf(flag, fix, "%s", what)
}

func fields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

// withoutFilters returns the options that switch off each filter that git's configuration defines.
func (r *repository) withoutFilters(ctx context.Context) (options []string) {
	keys, _ := git(ctx, r.root, nil, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`)
	for _, key := range fields(keys) {
		options = append(options, "-c", key+"=", "-c", key[:strings.LastIndex(key, ".")]+".required=false")
	}
	return options
}

// changed lists the files that were added, changed or deleted since the base, committed or not.
func (r *repository) changed(ctx context.Context) ([]string, error) {
	committed, err := git(ctx, r.root, nil, "diff-tree", "-r", "-z", "--name-only", "--no-renames", r.base, "HEAD")
	status, statusErr := git(ctx, r.root, nil, append(r.withoutFilters(ctx),
		"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")...)
	if err := errors.Join(err, statusErr); err != nil {
		return nil, finding.Errorf(flag, `repair the clone until "git status" works`, "git cannot list the changes: %v", err)
	}
	files := sets.New(fields(committed)...)
	for _, entry := range fields(status) {
		files.Insert(entry[len("XY "):])
	}
	return sets.List(files), nil
}

// filesWith lists the tracked files below a path that hold one of some words.
func (r *repository) filesWith(ctx context.Context, words []string, rel string) []string {
	patterns := strings.NewReader(strings.Join(words, "\n"))
	// git grep fails if nothing matches.
	out, _ := git(ctx, r.root, patterns, "grep", "-z", "--files-with-matches", "--fixed-strings", "-f", "-", "--", rel)
	return fields(out)
}

// isIgnored reports whether git tracks nothing of a path, and never would.
func (r *repository) isIgnored(ctx context.Context, rel string) bool {
	if tracked, _ := git(ctx, r.root, nil, "ls-tree", "-z", "HEAD", "--", rel); len(tracked) > 0 {
		return false // without a walk over a large tree
	}
	cmd := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", rel}
	ignored, _ := git(ctx, r.root, nil, cmd...)
	return len(ignored) > 0
}

// export writes some paths as they were at the base into a folder. It leaves out links and submodules.
func (r *repository) export(ctx context.Context, into string, paths ...string) error {
	listing, err := git(ctx, r.root, nil, append([]string{"ls-tree", "-r", "-z", r.base, "--"}, paths...)...)
	var ids bytes.Buffer
	var files []string
	for _, entry := range fields(listing) {
		about, file, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(about, "100") && filepath.IsLocal(file) {
			ids.WriteString(about[strings.LastIndex(about, " ")+1:] + "\n")
			files = append(files, file)
		}
	}
	var blobs []byte
	if err == nil && len(files) > 0 {
		blobs, err = git(ctx, r.root, &ids, "cat-file", "--batch=%(objectsize)")
	}
	if err == nil {
		err = writeBlobs(into, files, bufio.NewReader(bytes.NewReader(blobs)))
	}
	if err != nil {
		return finding.Errorf(flag, `run "git fetch", so that the clone has that commit's files`,
			"cannot read the files of %.12s: %v", r.base, err)
	}
	return nil
}

func writeBlobs(into string, files []string, blobs *bufio.Reader) error {
	defer interrupt.Postpone()()
	for _, file := range files {
		var size int
		if _, err := fmt.Fscanf(blobs, "%d\n", &size); err != nil {
			return fmt.Errorf("git lacks %s", file)
		}
		data := make([]byte, size+len("\n"))
		_, readErr := io.ReadFull(blobs, data)
		name := filepath.Join(into, file)
		err := errors.Join(readErr, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data[:size], 0o600))
		if err != nil {
			return err
		}
	}
	return nil
}
