package image

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestRetriesAreBounded(t *testing.T) {
	img := imageOf(t, bundleLabels, layer(t, "manifests/a="+strings.Repeat("text ", 1000)))
	layers, err := img.Layers()
	testutil.Check(t, err)
	digest, err := layers[0].Digest()
	testutil.Check(t, err)
	answer := func(code int) func(http.ResponseWriter, []byte) {
		return func(w http.ResponseWriter, _ []byte) { w.WriteHeader(code) }
	}
	for name, fail := range map[string]func(w http.ResponseWriter, blob []byte){
		"429": answer(http.StatusTooManyRequests),
		"503": answer(http.StatusServiceUnavailable),
		"drop": func(w http.ResponseWriter, blob []byte) {
			w.Header().Set("Content-Length", fmt.Sprint(len(blob)))
			_, _ = w.Write(blob[:len(blob)/2])
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		},
	} {
		t.Run(name, func(t *testing.T) {
			registry := testutil.NewRegistry(t, httptest.NewServer)
			client := &Client{}
			l := Location(Docker + registry.Host + "/bundle:v1")
			var left atomic.Int64
			registry.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) bool {
				transfers := r.Method == http.MethodGet || r.Method == http.MethodPut
				if !transfers || !strings.Contains(r.URL.String(), digest.Hex) || left.Add(-1) < 0 {
					return false
				}
				blob := httptest.NewRecorder()
				if r.Method == http.MethodGet {
					next.ServeHTTP(blob, r)
				} else {
					blob.Body.WriteString("unfinished")
					w.WriteHeader(http.StatusBadGateway)
				}
				fail(w, blob.Body.Bytes())
				return true
			})
			for _, transfer := range []func() error{
				func() error { _, err := client.Push(t.Context(), l, img); return err },
				func() error { _, err := client.Pull(t.Context(), l); return err },
			} {
				left.Store(100)
				requireError(t, transfer(), "still failed after 4 attempts")
				if used := 100 - left.Load(); used != attempts {
					t.Errorf("the blob was asked for %d times", used)
				}
				left.Store(attempts - 1)
				testutil.Check(t, transfer())
			}
		})
	}
}

func TestCorruptBlobIsRefused(t *testing.T) {
	registry := testutil.NewRegistry(t, httptest.NewServer)
	client := &Client{}
	l := Location(Docker + registry.Host + "/bundle:v1")
	good := layer(t, "manifests/a=good")
	evil := layer(t, "manifests/a=evil")
	_, err := client.Push(t.Context(), l, imageOf(t, bundleLabels, good))
	testutil.Check(t, err)
	digest, err := good.Digest()
	testutil.Check(t, err)
	registry.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if !strings.HasSuffix(r.URL.Path, digest.Hex) {
			return false
		}
		blob, _ := evil.Compressed()
		_, _ = io.Copy(w, blob)
		return true
	})
	_, err = client.Pull(t.Context(), l)
	requireError(t, err, "/bundle:v1")
}

func TestCredentials(t *testing.T) {
	registry := testutil.NewRegistry(t, httptest.NewServer)
	registry.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if _, password, _ := r.BasicAuth(); password == "right" {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	login := func(key, password string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, key, base64.StdEncoding.EncodeToString([]byte("me:"+password)))
	}
	const docker, podman, named = ".docker/config.json", "run/containers/auth.json", "named.json"
	for name, tt := range map[string]struct {
		files testutil.Tree
		works bool
	}{
		"none":                 {nil, false},
		"wrong":                {testutil.Tree{docker: login(registry.Host, "wrong")}, false},
		"docker":               {testutil.Tree{docker: login(registry.Host, "right")}, true},
		"podman beside docker": {testutil.Tree{docker: "{}", podman: login(registry.Host+"/team", "right")}, true},
		"named file over both": {
			testutil.Tree{docker: login(registry.Host, "wrong"), named: login(registry.Host, "right")},
			true,
		},
		"a URL as the key": {testutil.Tree{docker: "{}", named: login("https://"+registry.Host, "right")}, true},
		"a helper": {
			testutil.Tree{docker: "{}", named: fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, registry.Host)},
			true,
		},
		"Podman's config folder": {
			testutil.Tree{docker: "{}", ".config/containers/auth.json": login(registry.Host, "right")},
			true,
		},
		"for another namespace": {testutil.Tree{docker: "{}", podman: login(registry.Host+"/other", "right")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			home := tt.files.Write(t, t.TempDir())
			helper := "#!/bin/sh\ncat >/dev/null; echo '{\"Username\": \"me\", \"Secret\": \"right\"}'\n"
			testutil.Check(t, os.WriteFile(filepath.Join(home, "docker-credential-test"), []byte(helper), 0o755))
			t.Setenv("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
			for variable, path := range map[string]string{
				"HOME":               "",
				"DOCKER_CONFIG":      ".docker",
				"XDG_RUNTIME_DIR":    "run",
				"XDG_CONFIG_HOME":    "",
				"REGISTRY_AUTH_FILE": named,
			} {
				t.Setenv(variable, filepath.Join(home, path))
			}
			_, err := new(Client).Push(t.Context(), Location(registry.Host+"/team/bundle:v1"), imageOf(t, bundleLabels))
			if tt.works {
				testutil.Check(t, err)
			} else {
				requireError(t, err, "docker login")
			}
		})
	}
}

func TestUntrustedCertificate(t *testing.T) {
	l := Location(testutil.NewRegistry(t, quietTLS).Host + "/bundle:v1")
	_, err := new(Client).Push(t.Context(), l, imageOf(t, bundleLabels))
	requireError(t, err, "--skip-tls-verify")
	_, err = (&Client{SkipTLSVerify: true}).Push(t.Context(), l, imageOf(t, bundleLabels))
	testutil.Check(t, err)
}
