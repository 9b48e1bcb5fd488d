// Package action_test runs the scripts of the GitHub Action on the archives of a release.
package action_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// checkout is the root of the repository.
var checkout = filepath.Join("..", "..", "..")

// release serves the archives that goreleaser has built, as those of v1.2.3. A handler in damaged takes a file's place.
func release(t *testing.T, damaged map[string]http.HandlerFunc) (url string) {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/v1.2.3/", http.StripPrefix("/v1.2.3", http.FileServer(http.Dir(dist(t)))))
	for name, handler := range damaged {
		mux.Handle("/v1.2.3/"+name, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func dist(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("OLMLABEL_DIST")
	if dir == "" {
		t.Skip(`"make test-install" builds the archives`)
	}
	return dir
}

// script runs one of the action's in a folder, and returns what it printed.
func script(t *testing.T, name, dir string, env ...string) (string, error) {
	path, err := filepath.Abs(filepath.Join(checkout, ".github", name))
	testutil.Check(t, err)
	cmd := exec.CommandContext(t.Context(), "bash", path)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// download is what get.sh has left.
type download struct {
	// binary is empty if there is none.
	binary, outputs, log string
	err                  error
}

func get(t *testing.T, releases, ref string, env ...string) (d download) {
	dir := testutil.Tree{"outputs": ""}.Write(t, t.TempDir())
	d.log, d.err = script(t, "get.sh", dir, append([]string{
		"RELEASES=" + releases, "REF=" + ref, "DIR=" + filepath.Join(dir, "tool"),
		"GITHUB_OUTPUT=" + filepath.Join(dir, "outputs"),
		"RUNNER_OS=" + map[string]string{"linux": "Linux", "darwin": "macOS"}[runtime.GOOS],
		"RUNNER_ARCH=" + map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH],
	}, env...)...)
	outputs, err := os.ReadFile(filepath.Join(dir, "outputs"))
	testutil.Check(t, err)
	d.outputs = string(outputs)
	for _, name := range []string{"olmlabel", "olmlabel.exe"} {
		if _, err := os.Stat(filepath.Join(dir, "tool", name)); err == nil {
			d.binary = filepath.Join(dir, "tool", name)
		}
	}
	return d
}

func TestAReleaseIsDownloaded(t *testing.T) {
	d := get(t, release(t, nil), "v1.2.3")
	testutil.Check(t, d.err)
	testutil.Same(t, "no build is asked for", "", d.outputs)
	version, err := exec.CommandContext(t.Context(), d.binary, "version").Output()
	testutil.Check(t, err)
	testutil.Matches(t, "the binary", `^olmlabel v\d+\.\d+\.\d+`, string(version))
}

func TestEachRunnerFindsItsArchive(t *testing.T) {
	url := release(t, nil)
	if _, err := os.Stat(filepath.Join(dist(t), "olmlabel_windows_arm64.zip")); err != nil {
		t.Skip(`"make test-release" builds all archives`)
	}
	for _, system := range []string{"Linux", "macOS", "Windows"} {
		for _, arch := range []string{"X64", "ARM64"} {
			d := get(t, url, "v1.2.3", "RUNNER_OS="+system, "RUNNER_ARCH="+arch)
			testutil.Same(t, system+" "+arch+" has a binary: "+d.log, true, d.err == nil && d.binary != "")
		}
	}
}

func TestARefWithoutAReleaseIsBuilt(t *testing.T) {
	url := release(t, nil)
	for _, ref := range []string{"", "main", "v1", "v9.9.9", "4a0c2f7"} {
		d := get(t, url, ref)
		testutil.Check(t, d.err)
		testutil.Matches(t, ref, `^build-key=olmlabel-\w+-\w+-[0-9a-f]{64}\n$`, d.outputs+d.binary)
	}
}

func TestADamagedDownloadFailsTheJob(t *testing.T) {
	archive := "olmlabel_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	whole, err := os.ReadFile(filepath.Join(dist(t), archive))
	testutil.Check(t, err)
	answer := func(status int, body []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = w.Write(body) // the test sees what arrives
		}
	}
	for _, tt := range []struct {
		rule, file string
		handler    http.HandlerFunc
		want       string
	}{
		{"cut short", archive, answer(http.StatusOK, whole[:len(whole)/2]), "does not have the checksum"},
		{"still an archive", archive, answer(http.StatusOK, append(slices.Clone(whole), 0)), "does not have the checksum"},
		{"not listed", "checksums.txt", answer(http.StatusOK, nil), "does not have the checksum"},
		{"gone", archive, answer(http.StatusNotFound, nil), `cannot download .*tar.gz \(HTTP 404\)`},
		{"denied", "checksums.txt", answer(http.StatusForbidden, nil), `cannot download .*checksums.txt \(HTTP 403\)`},
	} {
		d := get(t, release(t, map[string]http.HandlerFunc{tt.file: tt.handler}), "v1.2.3")
		testutil.Matches(t, tt.rule, "::error::.*"+tt.want, d.log)
		testutil.Same(t, tt.rule+": the step fails, and leaves nothing", true, d.err != nil && d.binary+d.outputs == "")
	}
}
