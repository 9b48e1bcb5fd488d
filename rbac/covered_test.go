package rbac

import (
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
)

func TestCovered(t *testing.T) {
	type rules = []rbacv1.PolicyRule
	rule := func(verbs, resources string, names ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{
			APIGroups:     []string{""},
			Verbs:         strings.Fields(verbs),
			Resources:     strings.Fields(resources),
			ResourceNames: names,
		}
	}
	url := func(path string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: []string{path}}
	}
	tests := []struct {
		name        string
		local, wide rules
		want        bool
	}{
		{"no rules", nil, nil, true},
		{"spread over two rules", rules{rule("get list", "pods")}, rules{rule("get", "pods"), rule("list", "*")}, true},
		{
			"one combination short",
			rules{rule("get list", "pods secrets")},
			rules{rule("get", "pods secrets"), rule("list", "pods")},
			false,
		},
		{"a wildcard needs a wildcard", rules{rule("*", "pods")}, rules{rule("get list", "pods")}, false},
		{"one name within all", rules{rule("get", "pods", "a")}, rules{rule("get", "pods")}, true},
		{"all within one name", rules{rule("get", "pods")}, rules{rule("get", "pods", "a")}, false},
		{"subresource wildcard", rules{rule("get", "pods/log")}, rules{rule("get", "*/log")}, false},
		{"URL prefix", rules{url("/debug/x")}, rules{url("/debug/*")}, true},
		{"other URL", rules{url("/metrics")}, rules{url("/debug/*")}, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := &csv.CSV{
				Permissions: []csv.Permission{{ServiceAccount: "a", Rules: tt.local}},
				ClusterPermissions: []csv.Permission{
					{ServiceAccount: "a", Rules: tt.wide},
					{ServiceAccount: "other", Rules: rules{rule("*", "*")}},
				},
			}
			if got := Covered(c, nil); got != tt.want {
				t.Errorf("Covered = %v, want %v", got, tt.want)
			}
		})
	}
}
