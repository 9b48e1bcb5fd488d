package image

import (
	"crypto/tls"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"go.podman.io/image/v5/pkg/tlsclientconfig"
	"go.podman.io/storage/pkg/configfile"
	"go.podman.io/storage/pkg/unshare"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// perHost is a transport that uses each host's own certificates, from where opm finds them.
type perHost struct {
	insecure bool
	// transports holds a func() (http.RoundTripper, error) for each host.
	transports sync.Map
}

// RoundTrip implements http.RoundTripper.
func (p *perHost) RoundTrip(req *http.Request) (*http.Response, error) {
	open := sync.OnceValues(func() (http.RoundTripper, error) { return p.open(req.URL.Host) })
	cached, _ := p.transports.LoadOrStore(req.URL.Host, open)
	next, err := cached.(func() (http.RoundTripper, error))()
	if err != nil {
		return nil, err
	}
	return next.RoundTrip(req)
}

func (p *perHost) open(host string) (http.RoundTripper, error) {
	t := remote.DefaultTransport.(*http.Transport).Clone()
	t.TLSHandshakeTimeout = 0 // the watch has the timeout
	t.TLSClientConfig = &tls.Config{InsecureSkipVerify: p.insecure}

	dir, err := certsDir(host)
	if err != nil || dir == "" {
		return t, err
	}
	if err := tlsclientconfig.SetupCertificates(dir, t.TLSClientConfig); err != nil {
		return nil, finding.Errorf(finding.Pos{File: dir},
			"name a CA's file *.crt, and a client's pair *.cert and *.key", "%v", err)
	}
	return t, nil
}

// certsDir returns the first certs.d folder for a host, or "".
func certsDir(host string) (string, error) {
	paths, err := configfile.GetSearchPaths(&configfile.File{
		Name:                           "certs",
		Extension:                      "d",
		DoNotUseExtensionForConfigName: true,
		UserId:                         unshare.GetRootlessUID(),
	})
	if err != nil {
		return "", err
	}
	for _, base := range append(paths.DropInDirectories, "/etc/docker/certs.d") {
		dir := filepath.Join(base, host)
		if _, err := os.Stat(dir); err == nil {
			return dir, nil
		}
	}
	return "", nil
}
