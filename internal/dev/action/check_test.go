package action_test

import (
	"path/filepath"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// job is a repository with the lamp's first release in bundle/, and the downloaded olmlabel.
type job struct {
	*testing.T
	dir, binary string
}

func newJob(t *testing.T) job {
	j := job{t, t.TempDir(), get(t, release(t, nil), "v1.2.3").binary}
	j.put("1.0.0", "bundle")
	testutil.Commit(t, j.dir)
	return j
}

func (j job) put(version, folder string) {
	testutil.ReadTree(j, filepath.Join(checkout, "examples", "lamp", version)).Write(j, filepath.Join(j.dir, folder))
}

// check returns the step's log, the job's summary, and whether the step passed.
func (j job) check(inputs ...string) (log, summary string, passed bool) {
	dir := testutil.Tree{"summary": ""}.Write(j, j.TempDir())
	defaults := []string{
		"OLMLABEL=" + j.binary, "GITHUB_STEP_SUMMARY=" + filepath.Join(dir, "summary"),
		"BUNDLES=bundle", "CONFIG=", "PREVIOUS=", "REQUIRE=", "SINCE=", "SUMMARY=", "STRICT=false",
	}
	log, err := script(j.T, "action.sh", j.dir, append(defaults, inputs...)...)
	return log, testutil.ReadTree(j, dir)["summary"], err == nil
}

func TestSoundBundlesPass(t *testing.T) {
	j := newJob(t)
	j.put("1.0.0", "a copy")
	log, _, passed := j.check("BUNDLES=bundle\na copy", "STRICT=true")
	testutil.Matches(t, "each line is a path", "2 bundles: 0 errors", log)
	testutil.Same(t, "the step passes", true, passed)
}

func TestAMissingLabelIsAnAnnotation(t *testing.T) {
	log, _, passed := newJob(t).check("REQUIRE=absent")
	testutil.Matches(t, "the log", `(?m)^::error file=bundle/manifests/`, log)
	testutil.Same(t, "the step passes", false, passed)
}

func TestABrokenUpgradeFailsAndIsSummarised(t *testing.T) {
	j := newJob(t)
	j.put("1.0.0", "old")
	j.put("1.1.0", "bundle")
	for _, inputs := range [][]string{{"SINCE=HEAD"}, {"PREVIOUS=old", "SUMMARY=true"}} {
		log, summary, passed := j.check(inputs...)
		testutil.Matches(t, "the log", `(?m)^::error .*crd-scope-changed`, log)
		testutil.Matches(t, "the summary", "get secrets", summary)
		testutil.Same(t, "the step passes", false, passed)
	}
}
