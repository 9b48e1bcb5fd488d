package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/testutil"
)

// A real cluster is in the e2e module. These are the ways of not getting an answer from one.
func TestVerifyNeverPassesWithoutAnAnswer(t *testing.T) {
	status := func(code int, reason string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(code)
			_, _ = fmt.Fprintf(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": %q, "code": %d}`, reason, code)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"cannot be reached":                   nil,
		"refused your credentials":            status(http.StatusUnauthorized, "Unauthorized"),
		"may not list the kind OperatorGroup": status(http.StatusForbidden, "Forbidden"),
		"the cluster has no OLM":              status(http.StatusNotFound, "NotFound"),
		"has 0 OperatorGroups": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"kind": "OperatorGroupList", "apiVersion": "operators.coreos.com/v1", "items": []}`)
		},
	} {
		server := httptest.NewServer(handler)
		if t.Cleanup(server.Close); handler == nil {
			server.Close()
		}
		config := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server.URL + "'}}]}"
		t.Setenv("KUBECONFIG", filepath.Join(testutil.Tree{"config": config}.Write(t, t.TempDir()), "config"))
		stdout, _, err := olmlabel(t, "verify", filepath.Join("..", "..", "testdata", "golden", "shop"))
		if !errors.Is(err, exitCode(exitFailed)) || !strings.Contains(stdout, want) {
			t.Errorf("want %q, got %v: %s", want, err, stdout)
		}
	}
}
