package manifest

import (
	"testing"
)

func TestKindOf(t *testing.T) {
	for word, want := range map[string]string{
		"sa": "ServiceAccount", "SVC": "Service", "networkpolicies": "NetworkPolicy", "priorityclasses": "PriorityClass",
		"deployments.apps": "Deployment", "deploy.v1.apps": "Deployment", "clusterroles.rbac": "ClusterRole",
		"services.v1.": "Service", "services.apps": "", "pod": "", "": "",
	} {
		if got := KindOf(word); got != want {
			t.Errorf("%q is %q, want %q", word, got, want)
		}
	}
}
