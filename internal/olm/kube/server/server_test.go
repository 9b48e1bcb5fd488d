package server_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/olm/kube/server"
)

func refusalsOf(t *testing.T, text string) string {
	u := &unstructured.Unstructured{}
	testutil.Check(t, yaml.Unmarshal([]byte(text), &u.Object))
	return fmt.Sprint(server.Object(u))
}

func TestWhatIsOddButValidPasses(t *testing.T) {
	for _, text := range []string{
		"{kind: Service, spec: {clusterIP: None}}",
		"{kind: Service, spec: {ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}}",
		"{kind: ConfigMap, data: {.a_b.conf: c}}",
		"{kind: RoleBinding, roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: a}]}",
		"{kind: Deployment, spec: {strategy: {}, template: {spec: {containers: [{name: a, image: b}]}}}}",
	} {
		testutil.Same(t, text, "[]", refusalsOf(t, text))
	}
}

func TestARefusalHoldsNoValueOfASecret(t *testing.T) {
	for _, text := range []string{"{kind: Secret, data: {a: hunter-2}}", "{kind: Secret, stringData: {a:hunter-2}}"} {
		refusals := refusalsOf(t, text)
		testutil.Same(t, refusals, true, refusals != "[]" && !strings.Contains(refusals, "hunter"))
	}
}
