package bundle_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

// faultyDisk fails its nth change. After a kill it fails all later ones too, so that nothing is cleaned up.
type faultyDisk struct {
	fsedit.Disk
	left  int
	kills bool
}

func (d *faultyDisk) do(change func() error) error {
	if d.left--; d.left == -1 || (d.left < 0 && d.kills) {
		return syscall.ENOSPC
	}
	return change()
}

func (d *faultyDisk) WriteFile(name string, data []byte, perm fs.FileMode) error {
	if d.left == 0 {
		_ = d.Disk.WriteFile(name, data[:len(data)/2], perm)
	}
	return d.do(func() error { return d.Disk.WriteFile(name, data, perm) })
}

func (d *faultyDisk) Rename(from, to string) error {
	return d.do(func() error { return d.Disk.Rename(from, to) })
}

func (d *faultyDisk) Remove(name string) error {
	return d.do(func() error { return d.Disk.Remove(name) })
}

// interrupt writes with a fault at a step, and reports whether there was such a step.
func interrupt(t *testing.T, dir string, step int, kills bool, write func(fsedit.Disk) error) bool {
	t.Helper()
	disk := &faultyDisk{left: step, kills: kills}
	err := fsedit.In(dir, func(real fsedit.Disk) error {
		disk.Disk = real
		return write(disk)
	})
	if err != nil && !strings.Contains(err.Error(), "free space") {
		t.Fatalf("step %d: %v", step, err)
	}
	return err != nil
}

func requireWhole(t *testing.T, dir string, kills bool, states ...testutil.Tree) {
	t.Helper()
files:
	for file, content := range testutil.ReadTree(t, dir) {
		for _, state := range states {
			if state[file] == content {
				continue files
			}
		}
		if staged := strings.Contains(file, "/.olmlabel-"); file != lock.Path && (!staged || !kills) {
			t.Fatalf("%s is neither old nor new:\n%s", file, content)
		}
	}
}

func TestAFaultAtAnyStep(t *testing.T) {
	first := bundle.Options{
		Labels:          map[string]string{"a": "1", "b": "1"},
		Namespace:       "one",
		ServiceAccounts: true,
		Pods:            true,
	}
	second := bundle.Options{Labels: map[string]string{"b": "1", "c": "2"}, Namespace: "two"}
	original := fixture(t, "backup")
	a := expand(t, original, first)
	b := expand(t, original, second)
	expandSecond := func(b *bundle.Bundle) (*bundle.Result, error) { return b.Expand(second) }

	for name, tt := range map[string]struct {
		from, to testutil.Tree
		compute  func(*bundle.Bundle) (*bundle.Result, error)
	}{
		"first run":  {original, b, expandSecond},
		"second run": {a, b, expandSecond},
		"revert":     {a, original, (*bundle.Bundle).Revert},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			faults := 0
			for _, kills := range []bool{true, false} {
				for step := 0; ; step++ {
					dir := tt.from.Write(t, t.TempDir())
					attempt := func(step int) bool {
						r, err := tt.compute(load(t, dir))
						testutil.Check(t, err)
						return interrupt(t, dir, step, kills, func(d fsedit.Disk) error { return bundle.WriteInPlace(r, d) })
					}
					if !attempt(step) {
						break
					}
					faults++
					requireWhole(t, dir, kills, tt.from, tt.to)
					cut := testutil.ReadTree(t, dir)
					same(t, "after a revert", original, revert(t, cut))
					same(t, "after a run with other labels", a, expand(t, cut, first))
					attempt(step / 2)
					attempt(1 << 20)
					same(t, "after a second fault and the same run", tt.to, testutil.ReadTree(t, dir))
				}
			}
			if faults < 20 {
				t.Errorf("only %d faults were injected", faults)
			}
		})
	}

	t.Run("output folder", func(t *testing.T) {
		t.Parallel()
		r, err := load(t, original.Write(t, t.TempDir())).Expand(second)
		testutil.Check(t, err)
		for _, from := range []testutil.Tree{{}, a} {
			for step, cut := 0, true; cut; step++ {
				dir := from.Write(t, filepath.Join(t.TempDir(), "out"))
				cut = interrupt(t, dir, step, true, func(d fsedit.Disk) error { return bundle.WriteCopy(r, d) })
				requireWhole(t, dir, true, from, b)
				testutil.Check(t, r.WriteCopy(dir))
				same(t, "after the next run", b, testutil.ReadTree(t, dir))
			}
		}
	})
}
