package kyverno_test

import (
	"fmt"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/kyverno"
)

func TestWhatKyvernoDoesNotSee(t *testing.T) {
	for _, tt := range []struct{ kind, namespace, why string }{
		{"ValidatingWebhookConfiguration", "", "calls no webhook"},
		{"APIService", "", "default filters"},
		{"RoleBinding", "kube-system", "kube-system"},
		{"RoleBinding", "ns", ""},
	} {
		why, _ := kyverno.Unreachable(&olm.Object{Kind: tt.kind, Namespace: tt.namespace})
		testutil.Matches(t, tt.kind+" "+tt.namespace, tt.why, why)
	}
}

func TestALookupComesWithTheRightToList(t *testing.T) {
	in := config.Inputs{File: fixture.Config(t, "labels: {a: '{{.Package}}'}")}
	policies, _, err := policy.CompileAll(in, policy.Options{Engine: kyverno.Engine{APIVersion: "v1"}})
	testutil.Check(t, err)
	var rights []string
	for _, rule := range policies[0].Objects[0].(*rbacv1.ClusterRole).Rules {
		rights = append(rights, fmt.Sprint(rule.Verbs, rule.Resources))
	}
	testutil.Same(t, "rights", []string{"[list] [installplans]", "[list] [operators]"}, rights)
}
