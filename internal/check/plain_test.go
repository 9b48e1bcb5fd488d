package check_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/rewrite"
)

const labelled = "namespace: lamp\nlabels: {example.com/team: a}\ncheck: {portable: true, require: [absent]}\n"

// placed is a finding with the text of its line. That is empty for a line that expand has written.
type placed struct{ check, line string }

// sameAsPublished holds the findings in a folder that stays plain to those in its expansion.
func sameAsPublished(t *testing.T, plain string) {
	b, err := rewrite.Origin{Name: plain, Files: os.DirFS(plain)}.Load()
	testutil.Check(t, err)
	r, err := b.Expand(fixture.Settings(t, labelled))
	testutil.Check(t, err)
	expanded := filepath.Join(t.TempDir(), "copy")
	testutil.Check(t, r.WriteCopy(expanded, ""))

	lineAt := func(pos finding.Pos) string {
		data, _ := os.ReadFile(pos.File) // the plain folder lacks the stand-ins
		lines := strings.Split(string(data), "\n")
		return lines[min(max(pos.Line, 1), len(lines))-1]
	}
	inPlain := map[placed]int{}
	unmatched := map[string]int{}
	for _, f := range checked.Findings(t, check.Request{}, labelled+"inPlace: false", plain) {
		if _, err := os.Stat(f.Pos.File); err != nil && strings.HasPrefix(f.Pos.File, plain) {
			t.Errorf("%s is in no file of the user's", &f)
		}
		inPlain[placed{f.Name(), lineAt(f.Pos)}]++
		unmatched[f.Name()]++
	}
	for _, f := range checked.Findings(t, check.Request{}, labelled, expanded) {
		unmatched[f.Name()]--
		own, _ := os.ReadFile(strings.Replace(f.Pos.File, expanded, plain, 1))
		isAuthors := len(own) > 0 && slices.Contains(strings.Split(string(own), "\n"), lineAt(f.Pos))
		isLabels := strings.HasSuffix(strings.TrimSpace(lineAt(f.Pos)), "labels:") // expand may have added such a line
		if isAuthors && !isLabels && inPlain[placed{f.Name(), lineAt(f.Pos)}] == 0 {
			t.Errorf("the plain folder has this at another line: %s", &f)
		}
	}
	maps.DeleteFunc(unmatched, func(_ string, n int) bool { return n == 0 })
	testutil.Same(t, plain+": both have the same findings", map[string]int{}, unmatched)
}

func TestAFolderThatStaysPlainIsJudgedAsItIsPublished(t *testing.T) {
	sameAsPublished(t, testutil.Lamp().Replacing(t, "image: example.com/lamp}",
		"image: example.com/lamp, port: 4}").Write(t, t.TempDir()))
	sameAsPublished(t, testutil.Lamp().Replacing(t, "watts: {type: integer}", "watts: {}").Write(t, t.TempDir()))
}

func TestPublicBundlesThatStayPlainAreJudgedAsPublished(t *testing.T) {
	_, dirs := testutil.PublicBundles(t)
	const every = 10
	for i := 0; i < len(dirs); i += every {
		sameAsPublished(t, dirs[i])
	}
}

func TestAStepStartsFromTheTagsOwnConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	const config = "formatVersion: 1\ninPlace: false\nlabels: {a: b}\nnamespace: "
	testutil.Lamp().Write(t, "bundle")
	testutil.Tree{"olmlabel.yaml": config + "lamp"}.Write(t, ".")
	testutil.Commit(t, ".")
	testutil.Git(t, ".", "tag", "v1.0.0")
	testutil.LampRelease(t, "1.1.0", "1.0.0").Write(t, "bundle")

	request := check.Request{Previous: []string{"git:v*"}}
	const today = "inPlace: false\nlabels: {a: b}\nnamespace: "
	testutil.Matches(t, "the same namespace", "", checked.Spell(t, request, today+"lamp", "bundle"))
	testutil.Matches(t, "another", "namespace-changed", checked.Spell(t, request, today+"other", "bundle"))
}
