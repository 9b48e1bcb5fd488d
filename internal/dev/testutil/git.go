package testutil

import (
	"os"
	"os/exec"
	"testing"
)

// Git runs git in a folder, without the machine's own configuration. The test is skipped if there is no git.
func Git(t testing.TB, dir string, args ...string) {
	t.Helper()
	if out, err := TryGit(t, dir, args...); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// TryGit is Git for a command that may fail, such as a merge.
func TryGit(t testing.TB, dir string, args ...string) ([]byte, error) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("there is no git")
	}
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(t.Context(), "git", append(identity, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return cmd.CombinedOutput()
}

// Commit commits all files of a folder. It makes the folder a repository with the branch main, if it is none.
func Commit(t testing.TB, dir string) {
	t.Helper()
	Git(t, dir, "init", "--quiet", "--initial-branch=main")
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--quiet", "--allow-empty", "--message=work")
}

// LampRelease returns the lamp at a version. Its CSV replaces another version, unless that is empty.
func LampRelease(t testing.TB, version, replaces string) Tree {
	t.Helper()
	files := Lamp().Replacing(t, "1.0.0", version)
	if replaces == "" {
		return files
	}
	return files.Replacing(t, "  displayName:", "  replaces: lamp.v"+replaces+"\n  displayName:")
}
