package image

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// notLoopback respells a test server's host. The address 0.0.0.0 is no loopback address, and yet leads to this machine.
func notLoopback(host string) string { return strings.Replace(host, "127.0.0.1", "0.0.0.0", 1) }

func TestPlainHTTPLeavesTheMachineOnlyWhenAsked(t *testing.T) {
	plain := testutil.NewRegistry(t, httptest.NewServer)
	pushOne(t, plain.Host+"/bundle:v1")
	var reached atomic.Bool
	plain.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		reached.Store(true)
		if r.URL.Path == "/token" {
			_, _ = w.Write([]byte(`{"token": "made-up"}`))
		}
		return r.URL.Path == "/token"
	})
	elsewhere := "http://" + notLoopback(plain.Host)

	detours := map[string]testutil.Fault{
		"a redirect": func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			if r.URL.Path != "/v2/" {
				http.Redirect(w, r, elsewhere+r.URL.RequestURI(), http.StatusTemporaryRedirect)
			}
			return r.URL.Path != "/v2/"
		},
		"a token server": func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			if r.URL.Path == "/v2/" {
				w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer realm=%q", elsewhere+"/token"))
				w.WriteHeader(http.StatusUnauthorized)
			}
			return r.URL.Path == "/v2/"
		},
	}
	for detour, fault := range detours {
		front := testutil.NewRegistry(t, quietTLS)
		l := Location(Docker + front.Host + "/bundle:v1")
		pushOne(t, l.Reference())
		front.Inject(fault)
		setFile(t, "CONTAINERS_REGISTRIES_CONF", "")
		reached.Store(false)

		_, err := (&Client{SkipTLSVerify: true}).Pull(t.Context(), l)
		requireError(t, err, "--use-http")
		_, err = (&Client{SkipTLSVerify: true}).Push(t.Context(), l, imageOf(t, bundleLabels))
		requireError(t, err, "--use-http")
		testutil.Same(t, detour+" is followed unasked", false, reached.Load())

		_, err = (&Client{SkipTLSVerify: true, UseHTTP: true}).Pull(t.Context(), l)
		testutil.Check(t, err)
		testutil.Same(t, detour+" is followed with --use-http", true, reached.Swap(false))

		setFile(t, "CONTAINERS_REGISTRIES_CONF", fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true", front.Host))
		_, err = new(Client).Pull(t.Context(), l)
		testutil.Check(t, err)
		testutil.Same(t, detour+" of an insecure registry is followed", true, reached.Load())
	}
}

func TestAnInsecureRegistryDoesNotMakeItsMirrorInsecure(t *testing.T) {
	mirror := testutil.NewRegistry(t, httptest.NewServer)
	pushOne(t, mirror.Host+"/bundle:v1")
	source := testutil.NewRegistry(t, httptest.NewServer)
	for insecure, want := range map[string]string{"false": "--use-http", "true": "<nil>"} {
		setFile(t, "CONTAINERS_REGISTRIES_CONF", fmt.Sprintf(
			"[[registry]]\nlocation = %q\ninsecure = true\nmirror = [{location = %q, insecure = %s}]",
			source.Host, notLoopback(mirror.Host), insecure))
		_, err := new(Client).Pull(t.Context(), Location(Docker+source.Host+"/bundle:v1"))
		testutil.Matches(t, "insecure = "+insecure, want, fmt.Sprint(err))
	}
}
