package bundle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/diag"
)

// Options say which labels to add and how far to go for them. Each is the flag of the same name.
type Options struct {
	// Labels are install-level labels. They win over the CSV's.
	Labels map[string]string
	// Namespace pins the bundle: it will be installed there and nowhere else.
	Namespace string
	// AnyNamespace accepts that objects whose stand-ins need a namespace stay unlabelled.
	AnyNamespace bool
	// EditOnly adds no manifests, which keeps the bundle fit for OLM v1.
	EditOnly bool
	// ServiceAccounts also ships the accounts that deployments use, which bundle validation rejects.
	ServiceAccounts bool
	// Pods passes install and deployment labels on to pod templates.
	Pods bool
}

// Validate checks what can be checked without a bundle. Plan and Expand call it.
func (o Options) Validate() error {
	_, err := csv.FlagLabels(o.Labels)
	errs := []error{err}
	if o.Namespace != "" {
		errs = append(errs, checkNamespace("--namespace", o.Namespace))
	}
	if o.Namespace != "" && o.AnyNamespace {
		errs = append(errs, diag.Errorf(diag.Pos{File: "--any-namespace"}, "choose one of them", "cannot be combined with --namespace"))
	}
	if o.EditOnly && o.ServiceAccounts {
		errs = append(errs, diag.Errorf(diag.Pos{File: "--service-accounts"}, "choose one of them", "adds manifests, which --edit-only forbids"))
	}
	return errors.Join(errs...)
}

func checkNamespace(flag, name string) error {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	return diag.Errorf(diag.Pos{File: flag}, "use at most 63 lower-case letters, digits or '-', with a letter or digit at each end",
		"%q is not a namespace name", name)
}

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
				errs = append(errs, checkNamespace("--install-mode", target))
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
