package olm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// InstallMode is how an OperatorGroup scopes the operator. The zero value stands for every mode that
// the CSV supports.
type InstallMode struct {
	Type    v1alpha1.InstallModeType
	Targets []string
}

// ParseInstallMode reads AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b.
// Without the names, a plan shows UnknownTarget in their place.
func ParseInstallMode(pos finding.Pos, s string) (InstallMode, error) {
	name, list, hasTargets := strings.Cut(s, "=")
	m := InstallMode{Type: v1alpha1.InstallModeType(name)}
	var errs []error
	if hasTargets {
		for target := range strings.SplitSeq(list, ",") {
			target = strings.TrimSpace(target)
			if !slices.Contains(m.Targets, target) {
				m.Targets = append(m.Targets, target)
				errs = append(errs, label.CheckNamespace(pos, target))
			}
		}
	}
	var valid bool
	switch m.Type {
	case v1alpha1.InstallModeTypeAllNamespaces, v1alpha1.InstallModeTypeOwnNamespace:
		valid = !hasTargets
	case v1alpha1.InstallModeTypeSingleNamespace:
		valid = len(m.Targets) <= 1
	case v1alpha1.InstallModeTypeMultiNamespace:
		valid = true
	}
	if !valid {
		return InstallMode{}, finding.Errorf(pos,
			"use AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b", "%q is not an install mode", s)
	}
	return m, errors.Join(errs...)
}

// Or returns m, or the other if m is the zero value.
func (m InstallMode) Or(other InstallMode) InstallMode {
	if m.Type == "" {
		return other
	}
	return m
}

// String is the reverse of ParseInstallMode.
func (m InstallMode) String() string {
	return strings.TrimSuffix(string(m.Type)+"="+strings.Join(m.Targets, ","), "=")
}

// ModesOf returns the modes to plan for.
func (m InstallMode) ModesOf(c *csv.CSV) ([]v1alpha1.InstallModeType, error) {
	if m.Type == "" {
		return c.InstallModes, nil
	}
	if !slices.Contains(c.InstallModes, m.Type) {
		return nil, finding.Problemf(finding.Pos{File: c.File}, fmt.Sprintf("give --install-mode one of %v", c.InstallModes),
			"the CSV does not support the install mode %s", m.Type).
			ForLibrary(finding.Words{Fix: fmt.Sprintf("give InstallMode one of %v", c.InstallModes)})
	}
	return []v1alpha1.InstallModeType{m.Type}, nil
}
