package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

func policyCommand() *cobra.Command {
	var flags labelFlags
	cmd := &cobra.Command{
		Use:   "policy BUNDLE...",
		Short: "Print an admission policy that labels everything OLM creates",
		Long: `Compile the plan into a MutatingAdmissionPolicy and its binding, for a cluster admin to apply. It labels
every object of the operator, in any namespace and install mode and through upgrades, with no change
to the bundle.

Without flags for labels, the config file is used, and what that leaves open is taken from the bundle's last run.`,
		Example: `  olmlabel policy --label example.com/team=payments ./bundle | kubectl apply -f -
  olmlabel policy --api-version v1beta1 --label a=b docker://example.com/their/bundle:v1`,
		Args: needBundles,
	}
	flags.register(cmd)
	client := registryFlags(cmd)
	format := choose(cmd, "output", "o", "`format`", "yaml", "json")
	apiVersion := choose(cmd, "api-version", "", "the `version` of admissionregistration.k8s.io that the cluster serves", admission.APIVersions...)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		if err != nil {
			return err
		}
		refs := source.Find(args)
		policies := make([]*policy.Policy, len(refs))
		err = eachSource(cmd, client, refs, func(i int, src *source.Source, out *output) error {
			settings, err := src.Settings(in, source.UnlessFlags)
			if err != nil {
				return err
			}
			if policies[i], err = policy.Compile(src.Snapshot, settings, policy.Engines["admission"], apiVersion.value); err == nil {
				out.stderr = report.Warnings(policies[i].Warnings)
			}
			return err
		})
		if err != nil { // kubectl would apply the part that was printed
			return err
		}
		text, err := policy.Marshal(policies, format.value)
		if err != nil {
			return err
		}
		return printOut(cmd, text)
	}
	return cmd
}
