package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestPullFetchesEachImageOnce(t *testing.T) {
	registry := testutil.NewRegistry(t, httptest.NewServer)
	catalog := testutil.CatalogOf("lamp", []declcfg.ChannelEntry{
		{Name: "lamp.v1.0.0"},
		{Name: "lamp.v1.1.0", Replaces: "lamp.v1.0.0"},
		{Name: "lamp.v1.2.0", Replaces: "lamp.v1.1.0"},
	})
	fast := catalog.Channels[0]
	fast.Name = "fast"
	catalog.Channels = append(catalog.Channels, fast)
	for i, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		files := testutil.LampRelease(t, version, "")
		if version == "1.2.0" {
			files = files.Replacing(t, "Namespaced", "Cluster")
		}
		catalog.Bundles[i].Image = registry.Host + "/lamp:" + version
		mustRun(t, "expand", "--edit-only", "--label=a=b",
			"--push="+catalog.Bundles[i].Image, files.Write(t, filepath.Join(t.TempDir(), "lamp")))
	}
	dir := testutil.WriteCatalog(t, catalog)
	testutil.Matches(t, "without contents", "2 not checked", mustRun(t, "check", dir))

	var pulls atomic.Int32
	registry.Inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if strings.Contains(r.URL.Path, "/manifests/") {
			pulls.Add(1)
		}
		return false
	})
	stdout, _, _ := olmlabel(t, "check", "--portable", "--pull", dir)
	testutil.Matches(t, "the failing step", "crd-scope-changed", stdout)
	testutil.Same(t, "pulls", 3, pulls.Load())
	testutil.Matches(t, "the graph", `1.1.0 -> 1.2.0\n +fails`, mustRun(t, "graph", "--pull", dir))
}

func TestTheWayFromAPrunedReleaseIsJudgedByItsBundle(t *testing.T) {
	catalog := testutil.CatalogOf("lamp", []declcfg.ChannelEntry{{Name: "lamp.v1.1.0", Skips: []string{"lamp.v1.0.0"}}})
	testutil.Matches(t, "the way", `(?s)has no such release, .* 1.0.0 does not reach 1.1.0.*crd-scope-changed`,
		mustRun(t, "graph", "--from=1.0.0", "--bundles="+filepath.Join("..", "..", "examples", "lamp"),
			testutil.WriteCatalog(t, catalog)))
}
