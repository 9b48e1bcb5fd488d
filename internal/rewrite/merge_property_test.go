package rewrite_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

var merges = flag.Int("merges", 60, "how many random merges to try")

// project is what an author keeps: the config file, and the bundle without olmlabel's edits.
type project struct {
	config  string
	bundle  testutil.Tree
	version string
}

func service(name string) string {
	return "apiVersion: v1\nkind: Service\nmetadata:\n  labels:\n    app: lamp\n    owner: light\n  name: " + name +
		"\nspec:\n  ports:\n  - {name: " + name + ", port: 80}\n"
}

func newProject(route string) project {
	bundle := testutil.Lamp()
	bundle["manifests/metrics.yaml"] = service("metrics")
	bundle["manifests/web.yaml"] = service("web")
	config := route + "\noverwrite: [owner]\nlabels:\n  first: a\n  owner: us\n  release: '{{.Version}}'\n  team: a\n"
	return project{config, bundle, "1.0.0"}
}

var routes = []string{"namespace: ns", "editOnly: true", "anyNamespace: true\npods: true", "namespace: ns\nolm: v1"}

// change makes one random edit. The word tells the edits of two branches apart.
func (p *project) change(r *rand.Rand, word string) {
	in := func(file, old, with string) {
		if text, exists := p.bundle[file]; exists {
			p.bundle[file] = strings.Replace(text, old, with, 1)
		}
	}
	below := func(file, line, added string) {
		if !strings.Contains(p.bundle[file], added) {
			in(file, line, line+added)
		}
	}
	configure := func(old, with string) {
		if !strings.Contains(p.config, with) || with == "" {
			p.config = strings.Replace(p.config, old, with, 1)
		}
	}
	rule := "        - {verbs: [get], apiGroups: [''], resources: [" + word + "s]}\n"
	account := "      - serviceAccountName: " + word + "\n        rules:\n" + rule
	shipped := []string{"manifests/metrics.yaml", "manifests/web.yaml"}[r.IntN(2)]
	edits := []func(){
		func() {
			next := fmt.Sprintf("1.%d.0", 1+r.IntN(9))
			p.bundle[testutil.LampCSV] = strings.ReplaceAll(p.bundle[testutil.LampCSV], p.version, next)
			p.version = next
		},
		func() { below(testutil.LampCSV, "resources: [nodes]}\n", rule) },
		func() { below(testutil.LampCSV, "resources: [leases]}\n", rule) },
		func() { below(testutil.LampCSV, "      clusterPermissions:\n", account) },
		func() { in(testutil.LampCSV, "verbs: [list, watch]", "verbs: [list, "+word+"]") },
		func() { in(testutil.LampCSV, "{tier: control}", "{tier: "+word+"}") },
		func() {
			below("manifests/bulbs.yaml", "name: bulbs.lamp.example.com\n", "  labels: {mine: "+word+"}\n")
		},
		func() { p.bundle["manifests/api-"+word+".yaml"] = service("api-" + word) },
		func() { p.bundle["manifests/queue-"+word+".yaml"] = service("queue-" + word) },
		func() { delete(p.bundle, shipped) },
		func() { in(shipped, "owner: light", "owner: "+word) },
		func() { in(shipped, "app: lamp", "app: "+word) },
		func() { below(shipped, "  labels:\n", "    team: a\n") },
		func() { below(shipped, "  labels:\n", "    zone: own\n") },
		func() { in(shipped, "port: 80", "port: 81") },
		func() { configure("  team: a\n", "  team: "+word+"\n") },
		func() { configure("  first: a\n", "") },
		func() { configure("  release: '{{.Version}}'\n", "  release: '{{.Version}}'\n  zone: north\n") },
		func() { configure("labels:\n", "labels:\n  about-"+word+": b\n") },
	}
	edits[r.IntN(len(edits))]()
}

// clone is a git repository with a project in it, expanded or plain.
type clone struct {
	t        *testing.T
	dir      string
	expanded bool
}

func (c clone) bundleDir() string { return filepath.Join(c.dir, "bundle") }

func (c clone) files() testutil.Tree { return testutil.ReadTree(c.t, c.bundleDir()) }

func (c clone) git(args ...string) { testutil.Git(c.t, c.dir, args...) }

func (c clone) commit(p project) {
	files := p.bundle
	if c.expanded {
		files = expand(c.t, files, p.config)
	}
	testutil.Check(c.t, os.RemoveAll(c.bundleDir()))
	files.Write(c.t, c.bundleDir())
	testutil.Tree{"config": p.config}.Write(c.t, c.dir)
	c.git("add", "--all")
	c.git("commit", "--quiet", "--allow-empty", "--message=work")
}

// merged returns a clone in which a git command has brought two branches together, and whether that had no conflict.
func merged(t *testing.T, expanded bool, base, ours, theirs project, command ...string) (c clone, isClean bool) {
	c = clone{t, t.TempDir(), expanded}
	c.git("init", "--quiet", "--initial-branch=main")
	c.commit(base)
	c.git("checkout", "--quiet", "-b", "theirs")
	c.commit(theirs)
	c.git("checkout", "--quiet", "main")
	c.commit(ours)
	_, err := testutil.TryGit(t, c.dir, append(command, "theirs")...)
	return c, err == nil
}

func (c clone) config() string {
	text, err := os.ReadFile(filepath.Join(c.dir, "config"))
	testutil.Check(c.t, err)
	return string(text)
}

func (c clone) expand() error {
	b, err := rewrite.Origin{Name: "bundle", Files: os.DirFS(c.bundleDir()), Dir: c.bundleDir()}.Load()
	if err != nil {
		return err
	}
	r, err := b.Expand(fixture.Settings(c.t, c.config()))
	if err != nil {
		return err
	}
	return r.Write()
}

func (p project) changed(r *rand.Rand, word string) project {
	p.bundle = maps.Clone(p.bundle)
	for range 1 + r.IntN(3) {
		p.change(r, word)
	}
	return p
}

func TestAMergeThenExpandEqualsTheExpandedPlainMerge(t *testing.T) {
	commands := [][]string{{"merge"}, {"rebase"}, {"cherry-pick"}, {"-c", "merge.conflictStyle=diff3", "merge"}}
	var settled, stopped atomic.Int32
	t.Run("seed", func(t *testing.T) {
		for seed := range *merges {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				r := rand.New(rand.NewPCG(uint64(seed), 0))
				base := newProject(routes[r.IntN(len(routes))])
				ours := base.changed(r, "east")
				theirs := base.changed(r, "west")
				command := commands[r.IntN(len(commands))]
				plain, plainIsClean := merged(t, false, base, ours, theirs, command...)
				if !plainIsClean {
					return // the author has a conflict with or without olmlabel
				}
				expanded, _ := merged(t, true, base, ours, theirs, command...)
				before := expanded.files()

				if err := expanded.expand(); err != nil {
					t.Log(err)
					stopped.Add(1)
					testutil.Same(t, "a run that stops changes nothing", before, expanded.files())
					return
				}
				settled.Add(1)
				got := expanded.files()
				if diff := cmp.Diff(expand(t, plain.files(), plain.config()), got); diff != "" {
					t.Errorf("(-the plain merge, expanded +the merge):\n%s", diff)
				}
				if diff := cmp.Diff(plain.files(), filesOf(t)(load(t, got).Revert())); diff != "" {
					t.Errorf("(-the plain merge +the merge, reverted):\n%s", diff)
				}
			})
		}
	})
	t.Logf("%d merges settled, %d stopped", settled.Load(), stopped.Load())
	testutil.Same(t, "nine in ten need one run", true, settled.Load() > 9*stopped.Load())
}
