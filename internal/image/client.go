package image

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/olmlabel/olmlabel/internal/diag"
)

const (
	attempts = 4
	// attemptLimit ends a transfer that has stalled.
	attemptLimit = 5 * time.Minute
)

// Client reaches registries with the user's credentials. It may be used from many goroutines.
type Client struct {
	UseHTTP, SkipTLSVerify bool
	// Pause is the wait before the second attempt. It doubles each time.
	Pause time.Duration

	once      sync.Once
	transport http.RoundTripper
	// layouts guards their index files.
	layouts sync.Mutex
}

func (c *Client) options(ctx context.Context) []remote.Option {
	c.once.Do(func() {
		t := remote.DefaultTransport.(*http.Transport).Clone()
		t.ResponseHeaderTimeout = time.Minute
		t.TLSClientConfig = &tls.Config{InsecureSkipVerify: c.SkipTLSVerify}
		c.transport = t
	})
	return []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(c.transport), remote.WithUserAgent("olmlabel"),
		remote.WithAuthFromKeychain(authn.NewMultiKeychain(podmanKeychain{}, authn.DefaultKeychain, podmanKeychain{defaults: true})),
		// The library's retries do not cover a body that breaks off, and would multiply with those of retry.
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}), remote.WithRetryStatusCodes(),
	}
}

// retry calls transfer until it succeeds or fails for good, and explains the failure.
func (c *Client) retry(ctx context.Context, l Location, transfer func([]remote.Option) error) error {
	for n := 1; ; n++ {
		limited, cancel := context.WithTimeout(ctx, attemptLimit)
		err := transfer(c.options(limited))
		cancel()
		if !diag.Unexplained(err) {
			return err
		}
		if n == attempts || !isTransient(err) {
			return explain(l, err, n)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(c.Pause << (n - 1)):
		}
	}
}

func status(err error) int {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return answer.StatusCode
	}
	return 0
}

func isTransient(err error) bool {
	if code := status(err); code != 0 {
		return code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= http.StatusInternalServerError
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return true
	}
	broken := []error{io.ErrUnexpectedEOF, io.EOF, syscall.ECONNRESET, syscall.EPIPE, net.ErrClosed}
	// HTTP/2 has no exported error for a stream that was reset.
	return slices.ContainsFunc(broken, func(target error) bool { return errors.Is(err, target) }) || strings.Contains(err.Error(), "stream error")
}

func explain(l Location, err error, tries int) error {
	switch code, text := status(err), err.Error(); {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return diag.Errorf(l.pos(), `check the name, and run "docker login" or "podman login" for this registry`, "the registry refused access: %v", err)
	case code == http.StatusNotFound:
		return diag.Errorf(l.pos(), "check the repository and the tag", "the registry has no such image: %v", err)
	case isTransient(err):
		return diag.Errorf(l.pos(), "try again later", "the registry still failed after %d attempts: %v", tries, err)
	case strings.Contains(text, "x509:"):
		return diag.Errorf(l.pos(), "trust its certificate, such as with SSL_CERT_FILE, or pass --skip-tls-verify", "the registry's certificate is not trusted: %v", err)
	case strings.Contains(text, "HTTP response to HTTPS client") && !strings.Contains(text, "http://"):
		return diag.Errorf(l.pos(), "pass --use-http", "the registry does not use TLS: %v", err)
	}
	return diag.Errorf(l.pos(), "check the name, and that the registry can be reached", "%v", err)
}
