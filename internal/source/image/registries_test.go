package image

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func setFile(t *testing.T, variable, content string) {
	t.Helper()
	t.Setenv(variable, filepath.Join(testutil.Tree{"file": content}.Write(t, t.TempDir()), "file"))
}

func pushOne(t *testing.T, l string) (byDigest string) {
	t.Helper()
	pinned, err := (&Client{SkipTLSVerify: true}).Push(t.Context(), Location(l),
		imageOf(t, bundleLabels, layer(t, "manifests/a=text")))
	testutil.Check(t, err)
	return pinned
}

func quietTLS(h http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(h)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	return server
}

func TestRegistriesConf(t *testing.T) {
	source := testutil.NewRegistry(t, httptest.NewServer)
	empty := testutil.NewRegistry(t, httptest.NewServer)
	mirror := testutil.NewRegistry(t, quietTLS)
	_, digest, _ := strings.Cut(pushOne(t, mirror.Host+"/copy/bundle:v1"), "@")
	source.Inject(func(http.ResponseWriter, *http.Request, http.Handler) bool {
		t.Error("a blocked registry was reached")
		return false
	})
	setFile(t, "CONTAINERS_REGISTRIES_CONF", fmt.Sprintf(`[[registry]]
location = "%s/theirs"
blocked = true
mirror-by-digest-only = true
mirror = [{location = "%s/copy"}, {location = "%s/copy", insecure = true}]`, source.Host, empty.Host, mirror.Host))

	client := &Client{}
	_, err := client.Pull(t.Context(), Location(Docker+source.Host+"/theirs/bundle@"+digest))
	testutil.Check(t, err)
	_, err = client.Pull(t.Context(), Location(Docker+source.Host+"/theirs/bundle:v1"))
	requireError(t, err, "registries.conf blocks")
	_, err = client.Pull(t.Context(), Location(Docker+source.Host+"/theirs/other@"+digest))
	requireError(t, err, "at its mirror "+empty.Host)
	_, err = client.Push(t.Context(), Location(source.Host+"/theirs/bundle:v2"), imageOf(t, bundleLabels))
	requireError(t, err, "registries.conf blocks")

	setFile(t, "CONTAINERS_REGISTRIES_CONF", fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true", mirror.Host))
	_, err = new(Client).Push(t.Context(), Location(mirror.Host+"/mine:v1"), imageOf(t, bundleLabels))
	testutil.Check(t, err)
	setFile(t, "CONTAINERS_REGISTRIES_CONF", "[[registry")
	_, err = new(Client).Pull(t.Context(), Location(Docker+mirror.Host+"/mine:v1"))
	requireError(t, err, "registries.conf: ")
}

// A stalled registry never goes on, so how long the timeout takes does not matter.
func TestAStallEndsAndIsNotTriedAgain(t *testing.T) {
	for _, stalls := range []string{"/v2/", "/blobs/"} {
		registry := testutil.NewRegistry(t, httptest.NewServer)
		l := Location(Docker + pushOne(t, registry.Host+"/bundle:v1"))
		registry.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			if !strings.Contains(r.URL.Path, stalls) {
				return false
			}
			if stalls == "/blobs/" {
				_, _ = w.Write([]byte("{"))
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
			return true
		})
		notices := make(chan string, 100)
		client := &Client{Timeout: 300 * time.Millisecond, Notify: func(text string) { notices <- text }}
		_, err := client.Pull(t.Context(), l)
		requireError(t, err, "without progress")
		if notice := <-notices; !strings.Contains(notice, "waiting for "+registry.Host) {
			t.Errorf("the notice is %q", notice)
		}
		_, err = client.Pull(t.Context(), l)
		if !errors.Is(err, ErrDown) {
			t.Errorf("a second pull: %v", err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	registry := testutil.NewRegistry(t, httptest.NewServer)
	l := Location(Docker + pushOne(t, registry.Host+"/bundle:v1"))
	for after, want := range map[string]string{"1": "waiting 1s, as", "3600": "asks for a wait of 1h0m0s"} {
		var asked atomic.Bool
		registry.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			if !strings.Contains(r.URL.Path, "/manifests/") || asked.Swap(true) {
				return false
			}
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		notices := ""
		_, err := (&Client{Timeout: 30 * time.Minute, Notify: func(text string) { notices += text }}).Pull(t.Context(), l)
		if (err == nil) != (after == "1") || !strings.Contains(fmt.Sprint(notices, err), want) {
			t.Errorf("after %s: %q, %v", after, notices, err)
		}
	}
}

func TestALayoutMendsBlobsAndKeepsEveryTag(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "layout")
	var wg sync.WaitGroup
	images := map[string]v1.Image{}
	for _, tag := range strings.Fields("a b c d e f") {
		img := imageOf(t, bundleLabels, layer(t, "manifests/a="+tag))
		images[tag] = img
		wg.Go(func() {
			if _, err := new(Client).Push(t.Context(), Location("oci:"+dir+":"+tag), img); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	blobs, err := filepath.Glob(filepath.Join(dir, "blobs", "sha256", "*"))
	testutil.Check(t, err)
	for tag, img := range images {
		l := Location("oci:" + dir + ":" + tag)
		for _, blob := range blobs { // as a full disk leaves them
			testutil.Check(t, os.Truncate(blob, 0))
		}
		_, err := new(Client).Pull(t.Context(), l)
		requireError(t, err, "complete OCI layout")
		_, err = new(Client).Push(t.Context(), l, img)
		testutil.Check(t, err)
		_, err = new(Client).Pull(t.Context(), l)
		testutil.Check(t, err)
	}
}

func TestTooManyLayersAreRefusedUnopened(t *testing.T) {
	_, err := flatten("image", make([]v1.Descriptor, maxLayers+1), nil)
	requireError(t, err, "the limit is 1024")
}

func BenchmarkFlatten(b *testing.B) {
	for _, n := range []int{100, 1000} {
		var layers []v1.Layer
		for i := range n {
			layers = append(layers, layer(b, fmt.Sprintf("manifests/%d=text", i)))
		}
		registry := testutil.NewRegistry(b, httptest.NewServer)
		pinned, err := new(Client).Push(b.Context(), Location(registry.Host+"/bundle:v1"),
			imageOf(b, bundleLabels, layers...))
		testutil.Check(b, err)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				_, err := new(Client).Pull(b.Context(), Location(Docker+pinned))
				testutil.Check(b, err)
			}
		})
	}
}
