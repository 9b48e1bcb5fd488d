package cluster_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

var deployments = olm.Query{GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}}

func connect(t *testing.T) (*replay.Cluster, *cluster.Client) {
	server := replay.Serve(t, replay.Read(t, replay.Plain))
	client, err := cluster.Connect(t.Context(), server.Kubeconfig, "")
	testutil.Check(t, err)
	return server, client
}

func TestAKindIsListedOnceAndOnlyIfItIsServed(t *testing.T) {
	server, client := connect(t)
	absent := olm.Query{GroupKind: schema.GroupKind{Group: "monitoring.coreos.com", Kind: "ServiceMonitor"}}
	for _, q := range []olm.Query{deployments, deployments, absent} {
		objects, err := client.List(q)
		testutil.Check(t, err)
		testutil.Same(t, "there is a "+q.Kind, q != absent, len(objects) > 0)
	}
	testutil.Same(t, "requests", 1, server.Requests)
}

func TestARefusalIsExplained(t *testing.T) {
	for _, tt := range []struct {
		code   int
		want   string
		isDown bool
	}{
		{http.StatusForbidden, "you may not list the kind Deployment of the API group apps", false},
		{http.StatusUnauthorized, "refused your credentials", true},
	} {
		server, client := connect(t)
		server.Refuse = func(string, string) int { return tt.code }
		_, err := client.List(deployments)
		testutil.Matches(t, "the message", tt.want, fmt.Sprint(err))
		testutil.Same(t, "it is worth no further request", tt.isDown, errors.Is(err, cluster.ErrDown))
	}
}

func TestASurveyGoesOnPastAForbiddenKind(t *testing.T) {
	server, client := connect(t)
	server.Refuse = func(_, resource string) int {
		if resource == "secrets" {
			return http.StatusForbidden
		}
		return 0
	}
	survey := client.Survey(targets.Named("v0"), []string{"Secret", "Service"})
	testutil.Check(t, survey.Err)
	testutil.Same(t, "unlisted kinds", []string{"Secret"}, slices.Collect(maps.Keys(survey.Unlisted)))
}

func TestAnExpiredTokenListsTheKindAgain(t *testing.T) {
	_, client := connect(t)
	want, err := client.List(deployments)
	testutil.Check(t, err)
	server, client := connect(t)
	server.Expiries = 1
	got, err := client.List(deployments)
	testutil.Check(t, err)
	testutil.Same(t, "the Deployments", want, got)
}
