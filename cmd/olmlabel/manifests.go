package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
)

func installNamespaceFlag(cmd *cobra.Command, namespace *string, purpose string) {
	cmd.Flags().StringVar(namespace, "install-namespace", "",
		purpose+", take the bundle to be installed in `NS`; it pins nothing (default: the pinned one, or default)")
}

// checkInstallNamespace refuses the flag where it would do nothing.
func checkInstallNamespace(cmd *cobra.Command, namespace string, isUsed bool, usedWith string) error {
	flag := finding.Pos{File: "--install-namespace"}
	if !cmd.Flags().Changed("install-namespace") {
		return nil
	}
	if !isUsed {
		return finding.Errorf(flag, "add "+usedWith+", or pin the bundle with --namespace", "it is only for %s", usedWith)
	}
	if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
		return finding.Errorf(flag, "give the name of a namespace", "%q is none: %s", namespace, problems[0])
	}
	return nil
}

// printManifests prints all or nothing, since a part would be taken for the whole.
func printManifests(cmd *cobra.Command, plans []*plan.Plan, namespace string) error {
	var out strings.Builder
	for _, p := range plans {
		in := p.In(cmp.Or(namespace, metav1.NamespaceDefault))
		text, err := report.Manifests(in)
		if err := errors.Join(in.RequireNamespace(namespace), err); err != nil {
			return err
		}
		out.WriteString(text)
	}
	return printOut(cmd, out.String())
}
