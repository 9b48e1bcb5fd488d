package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var discoveryPages = map[string]string{
	"/apis": `{"groups": [
		{"name": "down.example.com", "versions": [{"version": "v1"}]},
		{"name": "gone.example.com", "versions": [{"version": "v1"}]},
		{"name": "example.com", "versions": [{"version": "v1"}, {"version": "v1alpha1"}]}]}`,
	"/api/v1": `{"resources": [{"name": "secrets", "kind": "Secret", "namespaced": true}]}`,
	"/apis/example.com/v1": `{"resources": [
		{"name": "lamps/status", "kind": "Lamp"}, {"name": "lamps", "kind": "Lamp"}]}`,
	"/apis/example.com/v1alpha1": `{"resources": [{"name": "lamps", "kind": "Lamp"}, {"name": "bulbs", "kind": "Bulb"}]}`,
}

func serveDiscovery(w http.ResponseWriter, r *http.Request) {
	page, exists := discoveryPages[r.URL.Path]
	switch {
	case exists:
		_, _ = fmt.Fprint(w, page)
	case r.URL.Path == "/apis/down.example.com/v1":
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		http.NotFound(w, r)
	}
}

func TestHowAKindIsServed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serveDiscovery))
	defer server.Close()
	client, err := cluster.Connect(t.Context(), replay.Kubeconfig(t, server.URL), "")
	testutil.Check(t, err)
	for _, tt := range []struct{ rule, kind, want string }{
		{"the core group has a path of its own", "Secret", "^/v1, Resource=secrets$"},
		{"a kind may be in an older version alone", "Bulb.example.com", "^example.com/v1alpha1, Resource=bulbs$"},
		{"the preferred version wins, and no subresource", "Lamp.example.com", "^example.com/v1, Resource=lamps$"},
		{"a group may lack a kind", "Shade.example.com", "^not served$"},
		{"a cluster may lack a group", "Lamp.other.example.com", "^not served$"},
		{"a group may have just gone", "Lamp.gone.example.com", "^not served$"},
		{"a group that is down is not taken for absent", "Lamp.down.example.com", "cannot look up the kind Lamp"},
	} {
		got := "not served"
		if r, err := client.Serves(schema.ParseGroupKind(tt.kind)); err != nil {
			got = err.Error()
		} else if r != nil {
			got = r.String()
		}
		testutil.Matches(t, tt.rule, tt.want, got)
	}
}
