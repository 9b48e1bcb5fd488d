package check_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// traits are what the releases of a random history differ in. Each has two spellings, and a change breaks something.
var traits = [][2]string{
	{"app: lamp", "app: light"},
	{"scope: Namespaced", "scope: Cluster"},
	{"watts: {type: integer}", "watts: {type: integer, maximum: 9}"},
	{"colour: {type: string}", "colour: {type: boolean}"},
	{"OwnNamespace, supported: true", "OwnNamespace, supported: false"},
	{`serviceAccountName: "lamp"`, "serviceAccountName: nobody"},
}

// line is a history in which each release replaces the one before. Each has a set of traits, as bits.
type line struct {
	releases []int
	// skipsAll gives each release a skipRange over all earlier ones.
	skipsAll bool
}

func randomLine(random *rand.Rand) (l line) {
	l.releases = []int{0}
	for range 2 + random.IntN(3) {
		l.releases = append(l.releases, mutated(random, l.releases[len(l.releases)-1]))
	}
	return l
}

func mutated(random *rand.Rand, release int) int {
	for range random.IntN(3) {
		release ^= 1 << random.IntN(len(traits))
	}
	return release
}

func version(i int) string { return fmt.Sprintf("1.%d.0", i) }

func (l line) files(t *testing.T, i int) testutil.Tree {
	files := testutil.Lamp()
	if i > 0 {
		files = testutil.LampRelease(t, version(i), version(i-1))
	}
	if l.skipsAll {
		name := "  name: lamp.v" + version(i) + "\n"
		files = files.Replacing(t, name, name+"  annotations: {olm.skipRange: <"+version(i)+"}\n")
	}
	for bit, trait := range traits {
		if l.releases[i]&(1<<bit) != 0 {
			files = files.Replacing(t, trait[0], trait[1])
		}
	}
	return files
}

func (l line) write(t *testing.T, dir string) (folders []string) {
	for i := range l.releases {
		folders = append(folders, l.files(t, i).Write(t, filepath.Join(dir, version(i))))
	}
	return folders
}

// faults spells each key of the errors and warnings that pass a filter.
func faults(found []finding.Problem, keep func(finding.Problem) bool) sets.Set[string] {
	out := sets.New[string]()
	for _, f := range found {
		for _, key := range f.Keys() {
			if f.Level() != finding.Note && keep(f) {
				out.Insert(fmt.Sprintln(f.Level(), f.Name(), key.Subject, key.Field, key.Part))
			}
		}
	}
	return out
}

func all(finding.Problem) bool { return true }

func ofSteps(f finding.Problem) bool { return f.Subject.Earlier != "" }

func TestSinceReportsWhatTwoWholeChecksShowToBeNew(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 1))
	reported := 0
	for range 40 {
		t.Chdir(t.TempDir())
		l := randomLine(random)
		l.write(t, "lamp")
		testutil.Commit(t, ".")
		before := checked.Findings(t, check.Request{}, "", ".")

		changed := random.IntN(len(l.releases) + 2)
		if changed < len(l.releases) {
			l.releases[changed] ^= 1 << random.IntN(len(traits))
		} else {
			changed = len(l.releases)
			l.releases = append(l.releases, mutated(random, l.releases[changed-1]))
		}
		l.write(t, "lamp")
		after := checked.Findings(t, check.Request{}, "", ".")

		isOwn := func(f finding.Problem) bool { return !ofSteps(f) && f.Subject.Version == version(changed) }
		want := faults(after, all).Difference(faults(before, all)).Union(faults(after, isOwn))
		got := faults(checked.Findings(t, check.Request{Since: "main"}, "", "."), all)
		testutil.Same(t, fmt.Sprint(l, " after a change of ", changed), sets.List(want), sets.List(got))
		reported += len(got)
	}
	testutil.Same(t, "enough of the changes break something", true, reported > 20)
}

func TestASkipRangeBringsNoBlameForWhatEarlierReleasesChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 2))
	for range 25 {
		t.Chdir(t.TempDir())
		l := randomLine(random)
		l.skipsAll = true
		l.write(t, "lamp")
		testutil.Commit(t, ".")
		last := len(l.releases) - 1
		l.releases = append(l.releases, mutated(random, l.releases[last]))
		folders := l.write(t, "lamp")

		got := faults(checked.Findings(t, check.Request{Since: "main"}, "", "."), ofSteps)
		direct := faults(checked.Findings(t, check.Request{Previous: folders[last : last+1]}, "", folders[last+1]), ofSteps)
		testutil.Same(t, fmt.Sprint(l, ": no fault of its own is lost"), true, got.IsSuperset(direct))
		if l.releases[last] == l.releases[last+1] {
			testutil.Same(t, fmt.Sprint(l, ": a release that changes nothing"), 0, len(got))
		}
	}
}

func TestAHistoryHasTheSameFindingsAsFoldersAsACatalogAndInGit(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 3))
	for range 12 {
		l := randomLine(random)
		tree := t.TempDir()
		l.write(t, tree)
		want := sets.List(faults(checked.Findings(t, check.Request{}, "", tree), ofSteps))

		entries := "[{name: v1.0.0}"
		for i := 1; i < len(l.releases); i++ {
			entries += fmt.Sprintf(", {name: v%s, replaces: v%s}", version(i), version(i-1))
		}
		inCatalog := checked.Findings(t, check.Request{Bundles: tree}, "", checked.LampCatalog(t, entries+"]"))
		testutil.Same(t, fmt.Sprint(l, " as a catalog"), want, sets.List(faults(inCatalog, ofSteps)))

		t.Chdir(t.TempDir())
		var sinceMain, fromTags []finding.Problem
		for i := range l.releases {
			l.files(t, i).Write(t, "bundle")
			if i > 0 {
				sinceMain = append(sinceMain, checked.Findings(t, check.Request{Since: "main"}, "", "bundle")...)
				fromTags = append(fromTags, checked.Findings(t, check.Request{Previous: []string{"git:v*"}}, "", "bundle")...)
			}
			testutil.Commit(t, ".")
			testutil.Git(t, ".", "tag", "v"+version(i))
		}
		testutil.Same(t, fmt.Sprint(l, " as commits"), want, sets.List(faults(sinceMain, ofSteps)))
		testutil.Same(t, fmt.Sprint(l, " as tags"), want, sets.List(faults(fromTags, ofSteps)))
	}
}

func TestTheOrderOfArgumentsAndDocumentsChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 4))
	messages := func(args ...string) []string {
		return slices.Sorted(strings.Lines(fixture.Spell(checked.Findings(t, check.Request{}, "", args...))))
	}
	for range 20 {
		l := randomLine(random)
		l.skipsAll = random.IntN(2) == 0
		folders := l.write(t, t.TempDir())
		folders = append(folders, testutil.Lamp().Replacing(t, "v1: lamp", "v1: torch").Write(t, t.TempDir()))
		want := messages(folders...)
		random.Shuffle(len(folders), reflect.Swapper(folders))
		testutil.Same(t, fmt.Sprint(l), want, messages(folders...))

		dir := testutil.WriteCatalog(t, testutil.CatalogOf("a", testutil.RandomEntries(random, "a")))
		documents := strings.Split(testutil.ReadTree(t, dir)["index.yaml"], "---\n")
		apart := testutil.Tree{}
		for i, at := range random.Perm(len(documents)) {
			apart[fmt.Sprint(at, ".yaml")] = documents[i]
		}
		testutil.Same(t, "a catalog", messages(dir), messages(apart.Write(t, t.TempDir())))
	}
}

func TestDiffAgreesWithCheckOnEveryPair(t *testing.T) {
	random := rand.New(rand.NewPCG(42, 1))
	for range 60 {
		l := line{releases: []int{random.IntN(1 << len(traits)), random.IntN(1 << len(traits))}}
		config := []string{"", "olm: v1", "check: {portable: true}", "check: {severity: {selector-changed: note}}",
			"check: {disable: [crd-scope-changed]}"}[random.IntN(5)]
		review, err := checked.Review(t, l.files(t, 0), l.files(t, 1), config)
		testutil.Check(t, err)
		found := checked.Step(t, l.files(t, 0), l.files(t, 1), config)
		testutil.Same(t, fmt.Sprint(l, config), fixture.Spell(found), fixture.Spell(review.Problems))
		testutil.Same(t, "the verdict", len(faults(found, all)) > 0, review.Breaks())
	}
}
