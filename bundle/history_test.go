package bundle_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/testutil"
)

// history is a bundle's life in a repository. sources is what its author would have without olmlabel.
type history struct {
	t       *testing.T
	r       *rand.Rand
	dir     string
	sources testutil.Tree
	version string
	edits   int
}

// change applies an author's change to the sources and to the working folder.
func (h *history) change(apply func(testutil.Tree)) {
	working := testutil.ReadTree(h.t, h.dir)
	apply(working)
	apply(h.sources)
	working.Write(h.t, h.dir)
}

// run runs a command on the folder and on a copy, whose files have other times.
func (h *history) run(command func(dir string)) {
	twin := testutil.ReadTree(h.t, h.dir).Write(h.t, h.t.TempDir())
	for _, file := range slices.Sorted(maps.Keys(h.sources)) {
		at := time.Now().Add(time.Duration(h.r.IntN(3)-1) * time.Hour)
		testutil.Check(h.t, os.Chtimes(filepath.Join(twin, file), at, at))
	}
	command(h.dir)
	command(twin)
	same(h.t, "a copy", testutil.ReadTree(h.t, h.dir), testutil.ReadTree(h.t, twin))
}

func (h *history) expand() {
	opts := bundle.Options{Namespace: "ns", Pods: h.r.IntN(2) == 0, Labels: map[string]string{"release": "v{{.Version}}", pick(h.r, "a", "b"): pick(h.r, "x", "y")}}
	h.run(func(dir string) { expandDir(h.t, dir, opts) })
	same(h.t, "against a first run", expand(h.t, h.sources, opts), testutil.ReadTree(h.t, h.dir))
}

func (h *history) revert() {
	h.run(func(dir string) { revertDir(h.t, dir) })
	same(h.t, "reverted", h.sources, testutil.ReadTree(h.t, h.dir))
}

func (h *history) edit() {
	h.edits++
	h.change(func(tree testutil.Tree) {
		tree[shopService] = strings.Replace(tree[shopService], "  labels:\n", fmt.Sprintf("  labels:\n    A%d: mine\n", h.edits), 1)
		tree[shopCSV] = strings.Replace(tree[shopCSV], "verbs: [get,", fmt.Sprintf("verbs: [get, verb%d,", h.edits), 1)
	})
}

// sed bumps the version in the CSV alone, in manifests/, or everywhere.
func (h *history) sed() {
	var major, minor, patch int
	_, err := fmt.Sscanf(h.version, "%d.%d.%d", &major, &minor, &patch)
	testutil.Check(h.t, err)
	next := pick(h.r, fmt.Sprintf("%d.%d.%d", major, minor, patch+1), fmt.Sprintf("%d.%d.0", major, minor+1), fmt.Sprintf("%d.0.0", major+1))
	prefix := pick(h.r, shopCSV, "manifests/", "")
	h.change(func(tree testutil.Tree) {
		for file := range tree {
			if strings.HasPrefix(file, prefix) {
				tree[file] = strings.ReplaceAll(tree[file], h.version, next)
			}
		}
	})
	h.version = next
	if h.r.IntN(2) == 0 {
		h.edit()
	}
	h.expand()
}

func (h *history) regenerate() {
	file := pick(h.r, shopCSV, shopService, "")
	fresh := maps.Clone(h.sources)
	maps.DeleteFunc(fresh, func(name, _ string) bool { return !strings.HasPrefix(name, file) })
	fresh.Write(h.t, h.dir)
}

func (h *history) copy() { h.dir = testutil.ReadTree(h.t, h.dir).Write(h.t, h.t.TempDir()) }

func TestRandomHistoriesLoseNothing(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{t: t, r: rand.New(rand.NewPCG(seed, 2)), sources: fixture(t, "shop"), version: "1.0.0"}
			h.dir = h.sources.Write(t, t.TempDir())
			for range 8 {
				pick(h.r, h.expand, h.expand, h.edit, h.sed, h.regenerate, h.copy, h.revert)()
			}
			h.revert()
		})
	}
}
