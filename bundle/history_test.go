package bundle_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/blang/semver/v4"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite/fsedit"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// history is a bundle's life in a repository. sources is what its author would have without olmlabel.
type history struct {
	t       *testing.T
	r       *rand.Rand
	dir     string
	sources testutil.Tree
	version string
	edits   int
	olms    []bundle.OLM
	// formatted is set once a formatter has run. Results then agree in meaning, and no longer byte for byte.
	formatted bool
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

func (h *history) options() bundle.Options {
	opts := bundle.Options{
		Namespace: "ns",
		Pods:      h.r.IntN(2) == 0,
		OLM:       pick(h.r, h.olms...),
		Labels:    map[string]string{"release": "v{{.Version}}", pick(h.r, "a", "b"): pick(h.r, "x", "y")},
	}
	if h.r.IntN(2) == 0 {
		opts.Annotations = map[string]string{"notes": pick(h.r, "", "{{.Name}}\nis out\n", strings.Repeat("long ", 80))}
	}
	if h.r.IntN(2) == 0 {
		secrets := bundle.ForObjects{Kind: "ServiceAccount", ImagePullSecrets: []string{pick(h.r, "pull", "mirror")}}
		opts.Declarations.Objects = []bundle.ForObjects{secrets}
	}
	if h.r.IntN(2) == 0 {
		const config = "labels: {app.kubernetes.io/part-of: ours, built: 'for-{{.Version}}'}\n" +
			"overwrite: [app.kubernetes.io/part-of, built]"
		opts = configured(h.t, load(h.t, h.dir), opts, config)
	}
	return opts
}

func (h *history) requireFiles(what string, want testutil.Tree) {
	got := testutil.ReadTree(h.t, h.dir)
	if !h.formatted {
		same(h.t, what, want, got)
		return
	}
	same(h.t, what, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
	for file := range want {
		if path.Dir(file) == "manifests" && !yamledit.SameMeaning([]byte(want[file]), []byte(got[file])) {
			same(h.t, what+": "+file, want[file], got[file])
		}
	}
}

func (h *history) expand() {
	opts := h.options()
	h.run(func(dir string) { expandDir(h.t, dir, opts) })
	h.requireFiles("against a first run", expand(h.t, h.sources, opts))
}

// kill ends an expansion or a revert at some step, and then lets another run finish the job.
func (h *history) kill() {
	for range 1 + h.r.IntN(2) {
		b := load(h.t, h.dir)
		r, err := b.Expand(h.options())
		if h.r.IntN(3) == 0 {
			r, err = b.Revert()
		}
		testutil.Check(h.t, err)
		// Each file is first staged and then renamed, and only the renames change the bundle.
		changes := len(r.Changes()) + 1
		step := changes/2 + h.r.IntN(2*changes)
		interrupt(h.t, h.dir, step, true, func(d fsedit.Disk) error { return bundle.WriteInPlace(r, d) })
	}
	pick(h.r, h.expand, h.revert)()
}

// format rewrites the Service as JSON, or gives some of its lines other ends.
func (h *history) format() {
	h.formatted = true
	asJSON := h.r.IntN(2) == 0
	h.change(func(tree testutil.Tree) {
		if !asJSON {
			tree[shopService] = strings.Replace(strings.ReplaceAll(tree[shopService], "\r", ""), "\n", "\r\n", 5)
			return
		}
		data, err := yaml.YAMLToJSON([]byte(tree[shopService]))
		testutil.Check(h.t, err)
		tree[shopService] = string(data)
	})
}

func (h *history) revert() {
	h.run(func(dir string) { revertDir(h.t, dir) })
	h.requireFiles("reverted", h.sources)
}

func (h *history) edit() {
	h.edits++
	h.change(func(tree testutil.Tree) {
		if !h.formatted {
			mine := fmt.Sprintf("  labels:\n    A%d: mine\n", h.edits)
			tree[shopService] = strings.Replace(tree[shopService], "  labels:\n", mine, 1)
		}
		tree[shopCSV] = strings.Replace(tree[shopCSV], "verbs: [get,", fmt.Sprintf("verbs: [get, verb%d,", h.edits), 1)
	})
}

func (h *history) nextVersion() string {
	v := semver.MustParse(h.version)
	if len(v.Pre) > 0 {
		return v.FinalizeVersion()
	}
	return pick(h.r,
		fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch+1),
		fmt.Sprintf("%d.%d.0", v.Major, v.Minor+77),
		fmt.Sprintf("%d.0.0-beta", v.Major+1),
		fmt.Sprintf("%d.12.26", v.Major+2000))
}

// sed bumps the version once or more: in the CSV alone, in manifests/, or everywhere.
func (h *history) sed() {
	prefixes := []string{"", "manifests/", shopCSV}
	for range 1 + h.r.IntN(3) {
		prefixes = prefixes[h.r.IntN(len(prefixes)):] // a file that one bump left out has nothing for the next to find
		next := h.nextVersion()
		h.change(func(tree testutil.Tree) {
			for file := range tree {
				if strings.HasPrefix(file, prefixes[0]) {
					tree[file] = strings.ReplaceAll(tree[file], h.version, next)
				}
			}
		})
		h.version = next
	}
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
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{t: t, r: rand.New(rand.NewPCG(seed, 2)), sources: fixture(t, "shop"), version: "1.0.0"}
			h.olms = []bundle.OLM{bundle.OLMv0}
			if seed%2 == 0 {
				h.olms = append(h.olms, bundle.OLMv1)
				h.sources = forBothOLMs(t)
			}
			// The CSV has a value of the author's that holds the version, for overwrite to replace.
			replace(t, h.sources, shopCSV, "\nmetadata:\n", "\nmetadata:\n  labels: {built: at-1.0.0}\n")
			h.dir = h.sources.Write(t, t.TempDir())
			for range 8 {
				pick(h.r, h.expand, h.expand, h.edit, h.sed, h.sed, h.format, h.regenerate, h.copy, h.kill, h.revert)()
			}
			h.revert()
		})
	}
}
