package check_test

import (
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func clusterScoped(t *testing.T, files testutil.Tree) testutil.Tree {
	return files.Replacing(t, "scope: Namespaced", "scope: Cluster")
}

func TestAGlobTakesTheHighestTagThatIsNotAboveTheBundle(t *testing.T) {
	root := t.TempDir()
	bundle := filepath.Join(root, "bundle")
	release := func(files testutil.Tree, tag string) {
		files.Write(t, bundle)
		testutil.Commit(t, root)
		testutil.Git(t, root, "tag", tag)
	}
	release(clusterScoped(t, testutil.LampRelease(t, "1.9.0", "")), "v1.9.0")
	release(testutil.LampRelease(t, "1.10.0", ""), "v1.10.0")
	release(clusterScoped(t, testutil.LampRelease(t, "2.0.0", "")), "v2.0.0")
	clusterScoped(t, testutil.LampRelease(t, "1.11.0", "1.10.0")).Write(t, bundle)

	const broken = `^\S+ error crd-scope-changed: .* in lamp.v1.10.0, .*\n$`
	byFlag := check.Request{Previous: []string{"git:v*"}}
	testutil.Matches(t, "by the flag", broken, checked.Spell(t, byFlag, "", bundle))
	testutil.Matches(t, "by the config", broken, checked.Spell(t, check.Request{}, "check: {previous: 'git:v*'}", bundle))
	unreleased := check.Request{Previous: []string{"git:release-*"}}
	testutil.Same(t, "with no release yet", "", checked.Spell(t, unreleased, "", bundle))
}

func TestABreakIsFoundAfterTheVersionWasRaised(t *testing.T) {
	root := t.TempDir()
	bundle := filepath.Join(root, "bundle")
	testutil.LampRelease(t, "1.0.0", "").Write(t, bundle)
	testutil.Commit(t, root)
	raised := testutil.LampRelease(t, "1.1.0", "1.0.0")
	raised.Write(t, bundle)
	testutil.Commit(t, root)
	clusterScoped(t, raised).Write(t, bundle)

	testutil.Matches(t, "the findings", `^\S+ error crd-scope-changed: .* in lamp.v1.0.0, `,
		checked.Spell(t, check.Request{Since: "main"}, "", bundle))
}

func TestTheJobOfATagComparesWithTheTagBefore(t *testing.T) {
	root := t.TempDir()
	bundle := filepath.Join(root, "bundle")
	request := check.Request{Previous: []string{"git:v*"}}
	release := func(files testutil.Tree, tag string) {
		files.Write(t, bundle)
		testutil.Commit(t, root)
		testutil.Git(t, root, "tag", "--annotate", "--message=release", tag)
	}
	release(testutil.Lamp(), "v1.0.0")
	result, err := request.Run(t.Context(), []string{bundle})
	testutil.Check(t, err)
	testutil.Same(t, "the first release has none before it", "v*", result.UnmatchedGlob)

	broken := clusterScoped(t, testutil.LampRelease(t, "1.1.0", "1.0.0"))
	release(broken, "v1.1.0")
	testutil.Matches(t, "at the tag", `error crd-scope-changed: .* in lamp.v1.0.0`, checked.Spell(t, request, "", bundle))

	broken.Replacing(t, "displayName: Lamp", "displayName: Light").Write(t, bundle)
	result, err = request.Run(t.Context(), []string{bundle})
	testutil.Check(t, err)
	testutil.Same(t, "work on top of the tag", []string{"v1.1.0"}, result.Published)
}
