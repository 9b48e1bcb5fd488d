package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// publisher is a repository as docs/author/publish.md describes it.
type publisher struct {
	*testing.T
	dir, page string
	// setup starts each command. It puts both programs on the PATH.
	setup string
}

func newPublisher(t *testing.T) publisher {
	page, err := os.ReadFile(filepath.Join("..", "docs", "author", "publish.md"))
	testutil.Check(t, err)
	host := testutil.NewRegistry(t, httptest.NewServer).Host
	home := homeForOPM(t)
	p := publisher{T: t, dir: t.TempDir(), page: strings.ReplaceAll(string(page), "example.com", host)}
	p.setup = fmt.Sprintf(`export HOME=%q XDG_CONFIG_HOME=%q PATH=%q:"$PATH"; opm() { %q --use-http "$@"; }; `,
		home, filepath.Join(home, ".config"), filepath.Dir(*olmlabel), opm())

	testutil.Tree{
		"olmlabel.yaml": "formatVersion: 1\ninPlace: false\neditOnly: true\nlabels: {" + teamKey + ": payments}\n",
		"template.yaml": regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(p.page)[1],
	}.Write(t, p.dir)
	p.setBundle(testutil.Lamp())
	p.run(testutil.Step{Command: "olmlabel expand --push " + host + "/lamp-bundle:v1.0.0 bundle && mkdir catalog && " +
		"opm alpha render-template semver -o yaml template.yaml > catalog/index.yaml"})
	return p
}

func (p publisher) setBundle(files testutil.Tree) { files.Write(p, filepath.Join(p.dir, "bundle")) }

func (p publisher) run(steps ...testutil.Step) {
	for _, s := range steps {
		s.Command = p.setup + s.Command
		s.Run(p.T, p.dir)
	}
}

func TestFromATagToACatalog(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	next := testutil.LampRelease(t, "1.1.0", "")
	p.setBundle(next)
	steps := testutil.StepsOf(p.page)
	testutil.Same(t, "commands", 6, len(steps))
	p.run(steps...)
	testutil.Same(t, "the bundle stays plain", next, testutil.ReadTree(t, filepath.Join(p.dir, "bundle")))
	runProgram(t, opm(), "validate", filepath.Join(p.dir, "catalog"))
	p.run(testutil.Step{
		Command: "olmlabel check --package lamp --require " + teamKey + " catalog",
		Output:  "0 errors",
	})

	// The same recipe stops a release that would not upgrade.
	p.setBundle(testutil.LampRelease(t, "1.1.1", "").Replacing(t, "scope: Namespaced", "scope: Cluster"))
	for i := range steps {
		steps[i].Output = ""
	}
	steps[4].Output = "error: ...[crd-scope-changed]"
	p.run(steps[:5]...)
}
