package v0

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// ModeIn implements olm.Target.
func (Target) ModeIn(c olm.Cluster, namespace string) (olm.InstallMode, error) {
	groups, err := c.List(operatorGroups)
	if err != nil {
		return olm.InstallMode{}, err
	}
	isElsewhere := func(u *olm.Live) bool { return u.GetNamespace() != namespace }
	return modeOf(namespace, slices.DeleteFunc(slices.Clone(groups), isElsewhere))
}

// modeOf reads the install mode off a namespace's OperatorGroup.
func modeOf(namespace string, groups []*olm.Live) (olm.InstallMode, error) {
	const fix = "name the namespace that the operator is installed in, or pass --install-mode"
	pos := finding.Pos{File: "cluster"}
	if len(groups) != 1 {
		return olm.InstallMode{}, finding.Errorf(pos, fix,
			"the namespace %s has %s, and OLM needs exactly one", namespace, finding.Count(len(groups), "OperatorGroup"))
	}
	targets, _, _ := unstructured.NestedStringSlice(groups[0].Object, "status", "namespaces")
	switch {
	case len(targets) == 0:
		return olm.InstallMode{}, finding.Errorf(pos, fix, "the OperatorGroup of %s targets no namespace yet", namespace)
	case slices.Equal(targets, []string{""}):
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces}, nil
	case slices.Equal(targets, []string{namespace}):
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeOwnNamespace}, nil
	case len(targets) == 1:
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeSingleNamespace, Targets: targets}, nil
	}
	return olm.InstallMode{Type: v1alpha1.InstallModeTypeMultiNamespace, Targets: targets}, nil
}
