package image

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/sirupsen/logrus"
	"go.podman.io/image/v5/pkg/sysregistriesv2"

	"github.com/olmlabel/olmlabel/internal/finding"
)

const attempts = 4

// DefaultTimeout applies to a Client that has no Timeout.
const DefaultTimeout = time.Minute

// ErrDown is the cause of the error for a registry that an earlier transfer has given up on.
var ErrDown = errors.New("the registry is down")

// Client reaches registries with the user's credentials. It may be used from many goroutines.
type Client struct {
	UseHTTP, SkipTLSVerify bool
	// InsecurePolicy pulls an image whatever policy.json says of it.
	InsecurePolicy bool
	// Pause is the wait before the second attempt. It doubles each time.
	Pause time.Duration
	// Timeout is how long a transfer may go without progress, and how long it waits in all between attempts.
	Timeout time.Duration
	// Notify is told what is being waited for. It may be nil.
	Notify func(string)

	once sync.Once
	// lenient accepts any certificate.
	strict, lenient http.RoundTripper
	policy          func() (signaturePolicy, error)
	// down holds the hosts that are not worth another try.
	down sync.Map
}

func (c *Client) setUp() {
	c.once.Do(func() {
		logrus.SetOutput(io.Discard) // containers/image logs what it also returns
		sysregistriesv2.InvalidateCache()
		c.policy = sync.OnceValues(readPolicy)
		c.strict = &perHost{}
		c.lenient = &perHost{insecure: true}
	})
}

func (c *Client) notify(format string, args ...any) {
	if c.Notify != nil {
		c.Notify(fmt.Sprintf(format, args...))
	}
}

// transfer is one attempt. It must use the context and the options that it is given.
type transfer func(context.Context, []remote.Option) error

// retry calls transfer until it succeeds or fails for good, and explains the failure.
func (c *Client) retry(ctx context.Context, l Location, e endpoint, attempt transfer) error {
	host := e.ref.Context().RegistryStr()
	timeout := cmp.Or(c.Timeout, DefaultTimeout)
	if e.blocked != nil {
		return e.blocked
	}
	if _, down := c.down.Load(host); down {
		return &finding.Problem{
			Pos:   l.pos(),
			What:  "not tried, because " + host + " is down",
			Fix:   "try again later",
			Cause: ErrDown,
		}
	}
	var waited time.Duration
	for n, alive := 1, false; ; n++ {
		w := &watch{next: c.transportTo(e)}
		err := w.run(ctx, timeout, func() {
			c.notify("waiting for %s, which has sent nothing of %s for %s", host, l, timeout/noticeAfter)
		}, attempt)
		alive = alive || w.answered.Load()
		pause := max(c.Pause<<(n-1), time.Duration(w.retryAfter.Load()))
		switch {
		case errors.Is(err, errStalled):
			c.down.Store(host, true)
			return finding.Errorf(l.pos(), "check the network and the registry, or raise --registry-timeout",
				"gave up on %s after %s without progress", host, timeout)
		case !finding.Unexplained(err):
			return err
		case n == attempts || !isTransient(err):
			if _, unreachable := errors.AsType[*net.OpError](err); !alive && (unreachable || isTransient(err)) {
				c.down.Store(host, true)
			}
			return explain(l, err, n)
		case pause > c.Pause<<(n-1) && waited+pause > timeout:
			c.down.Store(host, true)
			return finding.Errorf(l.pos(), "try again later, or raise --registry-timeout",
				"%s asks for a wait of %s, and the limit is %s", host, pause.Round(time.Second), timeout)
		case pause > c.Pause<<(n-1):
			c.notify("waiting %s, as %s asks", pause.Round(time.Second), host)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
			waited += pause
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
		return code == http.StatusTooManyRequests ||
			code == http.StatusRequestTimeout ||
			code >= http.StatusInternalServerError
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return true
	}
	broken := []error{io.ErrUnexpectedEOF, io.EOF, syscall.ECONNRESET, syscall.EPIPE, net.ErrClosed}
	// HTTP/2 has no exported error for a stream that was reset.
	return slices.ContainsFunc(broken, func(target error) bool { return errors.Is(err, target) }) ||
		strings.Contains(err.Error(), "stream error")
}

func explain(l Location, err error, tries int) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return finding.Errorf(l.pos(),
			"put its CA in ~/.config/containers/certs.d/HOST:PORT/ca.crt, or pass --skip-tls-verify",
			"the registry's certificate is not trusted: %v", untrusted.Err)
	}
	code := status(err)
	text := err.Error()
	const allowHTTP = "if you trust the network with your password, pass --use-http, " +
		"or set insecure = true for the registry in registries.conf"
	switch {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return finding.Errorf(l.pos(), `check the name, and run "docker login" or "podman login" for this registry`,
			"the registry refused access: %v", err)
	case code == http.StatusNotFound:
		return finding.Errorf(l.pos(), "check the repository and the tag", "the registry has no such image: %v", err)
	case errors.Is(err, errPlainHTTP):
		return finding.Errorf(l.pos(), "check that the registry can be reached over HTTPS; or, "+allowHTTP, "%v", err)
	case isTransient(err):
		return finding.Errorf(l.pos(), "try again later", "the registry still failed after %d attempts: %v", tries, err)
	case strings.Contains(text, "HTTP response to HTTPS client") && !strings.Contains(text, "http://"):
		return finding.Errorf(l.pos(), allowHTTP, "the registry does not use TLS: %v", err)
	}
	return finding.Errorf(l.pos(), "check the name, and that the registry can be reached", "%v", err)
}
