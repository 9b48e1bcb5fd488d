package image

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestAPrivateCAIsFoundInCertsD(t *testing.T) {
	var server *httptest.Server
	registry := testutil.NewRegistry(t, func(h http.Handler) *httptest.Server {
		server = quietTLS(h)
		return server
	})
	name := registry.Host + "/bundle:v1"
	pushOne(t, name)
	pull := func(files testutil.Tree) error {
		home := t.TempDir()
		t.Setenv("XDG_CONFIG_HOME", home)
		files.Write(t, filepath.Join(home, "containers", "certs.d"))
		_, err := new(Client).Pull(t.Context(), Location(Docker+name))
		return err
	}
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))

	testutil.Check(t, pull(testutil.Tree{registry.Host + "/ca.crt": ca}))
	requireError(t, pull(testutil.Tree{"other.example.com/ca.crt": ca}), "certificate is not trusted: x509")
	requireError(t, pull(testutil.Tree{registry.Host + "/ca.cert": ca}), "missing key ca.key")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestAnUntrustedCertificateIsNotHiddenByTheFallbackToHTTP(t *testing.T) {
	client := &Client{}
	client.setUp()
	client.strict = roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.URL.Scheme == "https" {
			return nil, &tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}}
		}
		return nil, syscall.ECONNRESET
	})
	_, err := client.Pull(t.Context(), Docker+"127.0.0.1:1/bundle:v1")
	requireError(t, err, "certificate is not trusted: x509")
}
