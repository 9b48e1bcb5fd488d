//go:build unix

package interrupt_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/interrupt"
)

// interrupted plays a program that gets a signal while it has a file half written.
func interrupted(t *testing.T) {
	interrupt.Watch()
	staged := filepath.Join(os.TempDir(), "staged")
	resume := interrupt.Postpone()
	testutil.Check(t, os.WriteFile(staged, nil, 0o600))
	testutil.Check(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	time.Sleep(100 * time.Millisecond) // time to die too early
	testutil.Check(t, os.Rename(staged, filepath.Join(os.TempDir(), "whole")))
	resume()
	time.Sleep(time.Minute)
}

func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	if os.Getenv("BE_INTERRUPTED") != "" {
		interrupted(t)
		return
	}
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	cmd.Env = append(os.Environ(), "BE_INTERRUPTED=1", "TMPDIR="+dir)
	_ = cmd.Run() // its state tells
	testutil.Same(t, "the cause of its end", syscall.SIGTERM, cmd.ProcessState.Sys().(syscall.WaitStatus).Signal())
	left, err := filepath.Glob(filepath.Join(dir, "*"))
	testutil.Check(t, err)
	testutil.Same(t, "what is left", []string{filepath.Join(dir, "whole")}, left)
}
