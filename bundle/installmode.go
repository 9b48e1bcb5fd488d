package bundle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/label"
)

// InstallMode is how an OperatorGroup scopes the operator. The zero value stands for every mode that
// the CSV supports.
type InstallMode struct {
	mode    v1alpha1.InstallModeType
	targets []string
}

// ParseInstallMode reads AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b.
// Without the names, a plan shows UnknownTarget in their place.
func ParseInstallMode(s string) (InstallMode, error) {
	name, list, hasTargets := strings.Cut(s, "=")
	m := InstallMode{mode: v1alpha1.InstallModeType(name)}
	var errs []error
	if hasTargets {
		for target := range strings.SplitSeq(list, ",") {
			if target = strings.TrimSpace(target); !slices.Contains(m.targets, target) {
				m.targets = append(m.targets, target)
				errs = append(errs, label.CheckNamespace(diag.Pos{File: "--install-mode"}, target))
			}
		}
	}
	var valid bool
	switch m.mode {
	case v1alpha1.InstallModeTypeAllNamespaces, v1alpha1.InstallModeTypeOwnNamespace:
		valid = !hasTargets
	case v1alpha1.InstallModeTypeSingleNamespace:
		valid = len(m.targets) <= 1
	case v1alpha1.InstallModeTypeMultiNamespace:
		valid = true
	}
	if !valid {
		return InstallMode{}, diag.Errorf(diag.Pos{File: "--install-mode"},
			"use AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b", "%q is not an install mode", s)
	}
	return m, errors.Join(errs...)
}

// modesOf returns the modes to plan for.
func (m InstallMode) modesOf(c *csv.CSV) ([]v1alpha1.InstallModeType, error) {
	if m.mode == "" {
		return c.InstallModes, nil
	}
	if !slices.Contains(c.InstallModes, m.mode) {
		return nil, diag.Errorf(diag.Pos{File: c.File}, fmt.Sprintf("give --install-mode one of %v", c.InstallModes),
			"the CSV does not support the install mode %s", m.mode)
	}
	return []v1alpha1.InstallModeType{m.mode}, nil
}

func modeNames(modes []v1alpha1.InstallModeType) []string {
	var out []string
	for _, m := range modes {
		out = append(out, string(m))
	}
	return out
}
