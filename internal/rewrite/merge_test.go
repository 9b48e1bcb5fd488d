package rewrite_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/rewrite"
	"github.com/olmlabel/olmlabel/internal/rewrite/lock"
)

const metrics = "manifests/metrics.yaml"

// with returns the project with each pair of texts replaced, in its config file or else in its bundle.
func (p project) with(t *testing.T, pairs ...string) project {
	for pair := range slices.Chunk(pairs, 2) {
		if strings.Contains(p.config, pair[0]) {
			p.config = strings.Replace(p.config, pair[0], pair[1], 1)
		} else {
			p.bundle = p.bundle.Replacing(t, pair...)
		}
	}
	return p
}

// conflicting returns a clone whose merge has stopped.
func conflicting(t *testing.T, ours, theirs []string) clone {
	t.Helper()
	base := newProject("namespace: ns")
	c, isClean := merged(t, true, base, base.with(t, ours...), base.with(t, theirs...), "merge")
	testutil.Same(t, "the merge is clean", false, isClean)
	return c
}

// withoutGit returns a copy that has only the files.
func (c clone) withoutGit() clone {
	out := clone{c.t, c.t.TempDir(), true}
	c.files().Write(c.t, out.bundleDir())
	testutil.Tree{"config": c.config()}.Write(c.t, out.dir)
	return out
}

func (c clone) edit(file string, change func(string) string) {
	testutil.Tree{file: change(c.files()[file])}.Write(c.t, c.bundleDir())
}

func (c clone) mustStop(rule, pattern string) {
	c.t.Helper()
	before := c.files()
	testutil.Matches(c.t, rule, pattern, fmt.Sprint(c.expand()))
	testutil.Same(c.t, "nothing changes", before, c.files())
}

func (c clone) mustGive(want project) {
	c.t.Helper()
	testutil.Check(c.t, c.expand())
	testutil.Same(c.t, "the expansion of the plain merge", expand(c.t, want.bundle, want.config), c.files())
}

var (
	moreVerbs = []string{"verbs: [list, watch]", "verbs: [get, list, watch]"}
	otherTeam = []string{"team: a", "team: b"}
	raise     = []string{"1.0.0", "1.1.0"}
)

func TestTheFilesAloneSettleWhatOnlyOlmlabelWrote(t *testing.T) {
	for _, sides := range [][2][]string{
		{moreVerbs, raise},
		{moreVerbs, otherTeam},
		{{"  first: a\n", "  first: b\n"}, {"release: '", "release: 'v"}},
	} {
		c := conflicting(t, sides[0], sides[1])
		c.withoutGit().mustGive(newProject("namespace: ns").with(t, slices.Concat(sides[0], sides[1])...))
	}
}

func TestOnlyGitTellsWhoChangedTheLineBesideALabel(t *testing.T) {
	c := conflicting(t, raise, otherTeam)
	c.withoutGit().mustStop("the CSV's name is in the conflict",
		`clusterserviceversion.yaml:\d+: a merge conflict in your own`)
	c.mustGive(newProject("namespace: ns").with(t, slices.Concat(raise, otherTeam)...))
}

func TestACheckoutWithCRLFStaysSo(t *testing.T) {
	c := conflicting(t, raise, otherTeam)
	toCRLF := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for file := range c.files() {
		c.edit(file, toCRLF)
	}
	testutil.Check(t, c.expand())
	want := newProject("namespace: ns").with(t, slices.Concat(raise, otherTeam)...)
	testutil.Same(t, "the result", expand(t, want.bundle, want.config).Replacing(t, "\n", "\r\n"), c.files())
}

func TestTheAuthorsOwnConflictIsTheAuthorsToResolve(t *testing.T) {
	ours := []string{"{name: metrics, port: 80}", "{name: metrics, port: 81}", "first: a", "first: b"}
	c := conflicting(t, ours,
		[]string{"{name: metrics, port: 80}", "{name: metrics, port: 82}", "release: '", "release: 'v"})
	text := c.files()[metrics]
	start := strings.LastIndex(text, "<<<<<<<")
	c.mustStop("the error has the line", fmt.Sprintf(`^\S+metrics.yaml:%d: a merge conflict in your own text.*\n.*$`,
		1+strings.Count(text[:start], "\n")))

	c.edit(metrics, func(string) string { return text[:start] + "  - {name: metrics, port: 81}\n" })
	c.mustGive(newProject("namespace: ns").with(t, append(ours, "release: '", "release: 'v")...))
}

func TestTwoOriginalsOfOneKeyStopTheRun(t *testing.T) {
	c := conflicting(t, []string{"owner: light", "owner: east"}, []string{"owner: light", "owner: west"})
	const want = `metrics.yaml:\d+: overwrite replaced your value of owner, which is "east" on one side .* "west"`
	c.withoutGit().mustStop("by the files", want)
	c.mustStop("by git", want)

	for _, file := range []string{metrics, "manifests/web.yaml"} {
		c.edit(file, func(text string) string { return strings.Replace(text, "owner: us", "owner: west", 1) })
	}
	c.mustGive(newProject("namespace: ns").with(t, "owner: light", "owner: west"))
}

func TestAnEditToAStandInSurvivesAMerge(t *testing.T) {
	const role = "manifests/olmlabel_lamp_2-role.yaml"
	for _, edit := range [][2]string{{"  - leases\n", "  - leases\n  - secrets\n"},
		{"  labels:\n", "  labels:\n    by: hand\n"}} {
		c := conflicting(t, moreVerbs, raise)
		c.git("merge", "--abort")
		c.edit(role, func(text string) string { return strings.Replace(text, edit[0], edit[1], 1) })
		c.git("commit", "--quiet", "--all", "--message=by hand")
		_, _ = testutil.TryGit(t, c.dir, "merge", "theirs") // it conflicts as before
		c.withoutGit().mustStop("by the files", `2-role.yaml:\d+: olmlabel wrote this file and it was edited since`)
		c.mustStop("by git", `2-role.yaml:\d+: olmlabel wrote this file and it was edited since`)
	}
}

func TestAKeyThatBothHaveAddedStopsTheRun(t *testing.T) {
	for _, tt := range []struct{ rule, old, with string }{
		{"the author's entry is first", "    app: lamp\n", "    team: mine\n    app: lamp\n"},
		{"olmlabel's is first", "  name: web\n", "    team: mine\n  name: web\n"},
		{"each has made the map", "  name: bulbs.lamp.example.com\n", "  name: bulbs.lamp.example.com\n  labels: {a: b}\n"},
	} {
		p := newProject("editOnly: true")
		files := expand(t, p.bundle, p.config).Replacing(t, tt.old, tt.with)
		_, err := rewrite.Origin{Name: "b", Files: files.FS()}.Load()
		testutil.Matches(t, tt.rule, `yaml:\d+: (team|labels) is given twice, once by olmlabel`, fmt.Sprint(err))
	}
}

func TestALockInAnEarlierFormatMergesWithTodays(t *testing.T) {
	p := newProject("editOnly: true")
	files := expand(t, p.bundle, p.config).Replacing(t, "  name: web\n", "    zone: north\n  name: web\n")
	files[lock.Path] = "<<<<<<< ours\n" + files[lock.Path] + `=======
edits:
- added:
    zone: north
  file: manifests/web.yaml
  kind: Service
  name: web
  path: metadata.labels
formatVersion: 3
>>>>>>> theirs
`
	testutil.Same(t, "both sides are undone", p.bundle, filesOf(t)(load(t, files).Revert()))
}

// In a lock with several lines for each record, git gave the raised version to the new Service's record.
func TestGitMovesNoValueToAnotherObjectsRecord(t *testing.T) {
	base := project{config: "editOnly: true\nlabels: {release: '{{.Version}}', team: a}\n", bundle: testutil.Lamp()}
	for _, file := range []string{"manifests/api.yaml", "manifests/cache.yaml", metrics} {
		added := base
		added.bundle = maps.Clone(base.bundle)
		added.bundle[file] = service("metrics")
		c, _ := merged(t, true, base, added, base.with(t, raise...), "merge")
		c.withoutGit().mustGive(added.with(t, raise...))
	}
}

// operator-sdk writes the time into every CSV, so that is the usual merge.
func TestALabelBesideTheNameIsSettledAfterTheAuthorsOwnConflict(t *testing.T) {
	for _, sides := range [][2][]string{{raise, otherTeam}, {otherTeam, raise}} {
		c := conflicting(t,
			append(slices.Clone(sides[0]), "verbs: [get]", "verbs: [list]"),
			append(slices.Clone(sides[1]), "verbs: [get]", "verbs: [watch]"))
		c.mustStop("only the author's conflict is named", `^\S+: a merge conflict in your own text.*\n.*$`)

		own := regexp.MustCompile(`<<<<<<< .*\n(.*verbs.*\n)=======\n.*\n>>>>>>> .*\n`)
		c.edit(testutil.LampCSV, func(text string) string { return own.ReplaceAllString(text, "$1") })
		c.mustGive(newProject("namespace: ns").with(t, slices.Concat(raise, otherTeam)...).with(t, "verbs: [get]",
			"verbs: [list]"))
	}
}

func TestARefOfAnotherMergeIsNotTrusted(t *testing.T) {
	base := newProject("namespace: ns")
	theirs := base.with(t, "first: a", "first: b", "{name: web, port: 80}", "{name: web, port: 81}")
	theirs.bundle["manifests/new.yaml"] = service("new")
	ours := base.with(t, "release: '", "release: 'v")
	for _, isRebasing := range []bool{false, true} {
		c, _ := merged(t, true, base, ours, theirs, "merge", "--squash")
		c.git("update-ref", "REBASE_HEAD", "HEAD")
		if isRebasing {
			testutil.Check(t, os.Mkdir(filepath.Join(c.dir, ".git", "rebase-merge"), 0o755))
		}
		c.mustGive(theirs.with(t, "release: '", "release: 'v"))
	}
}

func TestAFileThatOneSideHasDeletedGoesByName(t *testing.T) {
	base := newProject("editOnly: true")
	ours := base
	ours.bundle = maps.Clone(base.bundle)
	delete(ours.bundle, metrics)
	c, _ := merged(t, true, base, ours, base.with(t, raise...), "merge")
	b, err := rewrite.Origin{Name: "b", Files: os.DirFS(c.bundleDir()), Dir: c.bundleDir()}.Load()
	testutil.Check(t, err)
	r, err := b.Revert()
	testutil.Check(t, err)
	testutil.Same(t, "the result names it", []string{metrics}, r.Deleted())
	c.mustGive(ours.with(t, raise...))
}
