package image

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/olmlabel/olmlabel/internal/finding"
)

var errStalled = errors.New("no progress")

// noticeAfter divides the timeout into the time after which the user is told of a wait.
const noticeAfter = 6

// watch is the transport of one attempt. It ends the attempt when no byte has moved for too long.
type watch struct {
	next http.RoundTripper
	// moved is called on any progress.
	moved func()
	// answered is set once the registry has given an answer that shows it to be working.
	answered atomic.Bool
	// retryAfter is the wait that the registry asked for last, as a time.Duration.
	retryAfter atomic.Int64
	// hopeless is a failure of TLS, which another attempt would meet too.
	hopeless atomic.Pointer[error]
}

func (w *watch) run(ctx context.Context, timeout time.Duration, notice func(), attempt transfer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	slow := time.AfterFunc(timeout/noticeAfter, notice)
	stalled := time.AfterFunc(timeout, func() { cancel(errStalled) })
	defer slow.Stop()
	defer stalled.Stop()
	w.moved = func() {
		if ctx.Err() == nil {
			slow.Reset(timeout / noticeAfter)
			stalled.Reset(timeout)
		}
	}
	err := attempt(ctx, []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(w), remote.WithUserAgent("olmlabel"),
		remote.WithAuthFromKeychain(keychain()),
		// The library's retries do not cover a body that breaks off, and would multiply with the Client's.
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}), remote.WithRetryStatusCodes(),
	})
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return errStalled
	}
	// After such a failure the library may try plain HTTP, and then reports how that broke off.
	if hopeless := w.hopeless.Load(); err != nil && hopeless != nil {
		return *hopeless
	}
	return err
}

// RoundTrip implements http.RoundTripper.
func (w *watch) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil && req.Body != http.NoBody {
		req = req.Clone(req.Context())
		req.Body = watchedBody{req.Body, w}
	}
	resp, err := w.next.RoundTrip(req)
	if err != nil {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		if untrusted || !finding.Unexplained(err) {
			w.hopeless.Store(&err)
		}
		return nil, err
	}
	w.moved()
	if resp.StatusCode < http.StatusInternalServerError && resp.StatusCode != http.StatusTooManyRequests {
		w.answered.Store(true)
	} else if after := resp.Header.Get("Retry-After"); after != "" {
		w.retryAfter.Store(int64(parseRetryAfter(after)))
	}
	resp.Body = watchedBody{resp.Body, w}
	return resp, nil
}

// parseRetryAfter reads seconds or a date. It returns 0 for anything else.
func parseRetryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(header, 10, 31) // too many give the largest
	return time.Duration(seconds) * time.Second
}

type watchedBody struct {
	io.ReadCloser
	w *watch
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.w.moved()
	}
	return n, err
}
