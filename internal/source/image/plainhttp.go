package image

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// go-containerregistry falls back to plain HTTP by a host's name, and follows token servers and redirects wherever
// they lead. So the rule is kept below that library, where every request passes.

var errPlainHTTP = errors.New("plain HTTP is allowed only to loopback")

// tlsOnly is a transport that lets no request leave this machine without TLS.
type tlsOnly struct{ next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (t tlsOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == "https" {
		return t.next.RoundTrip(req)
	}
	return loopback.RoundTrip(req)
}

// loopback uses no proxy, which would be elsewhere.
var loopback = &http.Transport{DialContext: dialLoopback, IdleConnTimeout: time.Minute}

// dialLoopback goes by the address that a name resolves to.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(resolved); err != nil || !to.Addr().IsLoopback() {
			return errPlainHTTP
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, network, address)
	if _, unknown := errors.AsType[*net.DNSError](err); unknown || errors.Is(err, errPlainHTTP) {
		return nil, errPlainHTTP
	}
	return conn, err
}

// transportTo returns the transport for all requests of a transfer, also those to token servers and after redirects.
func (c *Client) transportTo(e endpoint) http.RoundTripper {
	transport := c.strict
	if e.insecure || c.SkipTLSVerify {
		transport = c.lenient
	}
	if e.insecure || c.UseHTTP {
		return transport
	}
	return tlsOnly{transport}
}
