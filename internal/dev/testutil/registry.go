package testutil

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Fault sees each request first, and reports whether it has answered it. next is the registry.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler) bool

// Registry is an image registry on loopback.
type Registry struct {
	// Host has the port too.
	Host  string
	fault atomic.Pointer[Fault]
}

// NewRegistry starts one that stops with the test. start is httptest's NewServer or NewTLSServer.
func NewRegistry(t testing.TB, start func(http.Handler) *httptest.Server) *Registry {
	r := &Registry{}
	quiet := log.New(io.Discard, "", 0)
	next := registry.New(registry.Logger(quiet))
	server := start(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if fault := r.fault.Load(); fault == nil || *fault == nil || !(*fault)(w, req, next) {
			next.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(server.Close)
	_, r.Host, _ = strings.Cut(server.URL, "://")
	return r
}

// Inject sets the fault, or with nil takes it away.
func (r *Registry) Inject(f Fault) { r.fault.Store(&f) }
