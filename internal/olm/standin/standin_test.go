package standin_test

import (
	"bytes"
	"fmt"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm/standin"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func TestDifferences(t *testing.T) {
	role := &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{"olm.owner": "lamp"}},
		Rules:      []rbacv1.PolicyRule{{Verbs: []string{"get"}}},
	}
	file, err := standin.New(role, func(f *field.Field) map[string]string {
		if f != field.Labels {
			return nil
		}
		return map[string]string{"team": "x"}
	})
	testutil.Check(t, err)
	data, err := file.Marshal()
	testutil.Check(t, err)

	for _, tt := range []struct{ rule, old, new, want string }{
		{"the user's labels are no difference", "team: x", "team: y", "[]"},
		{"OLM's are", "olm.owner: lamp", "olm.owner: other", "[[metadata labels olm.owner]]"},
		{"so is a right", "get", "delete", "[[rules]]"},
		{"and an empty aggregation rule", "rules:", "aggregationRule: {}\nrules:", "[[aggregationRule]]"},
	} {
		doc, err := yamledit.ParseInput("f", bytes.Replace(data, []byte(tt.old), []byte(tt.new), 1))
		testutil.Check(t, err)
		testutil.Same(t, tt.rule, tt.want, fmt.Sprint(standin.Differences(doc, role)))
		testutil.Same(t, tt.rule+": it is the file still", false, file.Is(doc))
	}
}
