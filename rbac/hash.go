package rbac

import (
	"crypto/sha256"
	"encoding/json"
	"math/big"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmlabel/olmlabel/csv"
)

// These must give what OLM's pkg/controller/registry/resolver/rbac.go gives, to the byte.
// The e2e module compares the two.

const maxName = 63

type nameInput struct {
	Name       string                                 `json:"name,omitempty"`
	Namespace  string                                 `json:"namespace,omitempty"`
	Permission v1alpha1.StrategyDeploymentPermissions `json:"permission"`
}

type bindingInput struct {
	RoleRef  rbacv1.RoleRef
	Subjects []rbacv1.Subject
}

func digest[T nameInput | bindingInput | []rbacv1.PolicyRule](v T, suffix string) string {
	raw, _ := json.Marshal(v) // strings and slices of them always encode
	sum := sha256.Sum224(append(raw, suffix...))
	return new(big.Int).SetBytes(sum[:]).Text(62)
}

func generatedName(base, csvName, namespace string, p csv.Permission) string {
	entry := v1alpha1.StrategyDeploymentPermissions{ServiceAccountName: p.ServiceAccount, Rules: p.Rules}
	// OLM writes this JSON with an Encoder, which ends it with a newline.
	hash := digest(nameInput{csvName, namespace, entry}, "\n")
	// OLM does not count the dash here, so a name can be 64 long.
	if len(base)+len(hash) > maxName {
		base = base[:maxName-len(hash)-1]
	}
	return base + "-" + hash
}

// RulesHash returns the value of olm.permissions.hash on a role with these rules.
func RulesHash(rules []rbacv1.PolicyRule) string { return digest(rules, "") }
