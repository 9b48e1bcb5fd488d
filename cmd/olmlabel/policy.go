package main

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

func policyCommand() *cobra.Command {
	var flags labelFlags
	var packages packageFlag
	cmd := &cobra.Command{
		Use:   "policy BUNDLE...",
		Short: "Print a policy that labels the objects of an operator as OLM creates them",
		Long: `Print a policy for a cluster admin to apply. It labels the operator's objects in any namespace and
through upgrades, with no change to the bundle.

The default is a MutatingAdmissionPolicy, which needs Kubernetes 1.36, or 1.34 with a feature gate.
--engine kyverno prints a Kyverno MutatingPolicy, which needs neither.

Without flags for labels, the config file is used, and what that leaves open is taken from the bundle's last run.`,
		Example: `  olmlabel policy --label example.com/team=payments --spread none ./bundle | kubectl apply -f -
  olmlabel policy --engine kyverno --olm v1 --label a=b --package shop,wiki ./catalog
  olmlabel policy --api-version v1beta1 --label a=b docker://example.com/their/bundle:v1`,
		Args: needBundles,
	}
	flags.register(cmd)
	flags.registerExtension()
	engine := choose(cmd, "engine", "", "the `engine` that will run the policy", slices.Sorted(maps.Keys(policy.Engines))...)
	client := registryFlags(cmd)
	packages.register(cmd, client)
	format := choose(cmd, "output", "o", "`format`", "yaml", "json")
	apiVersion := choose(cmd, "api-version", "", "the `version` of the policy's API that the cluster serves", admission.APIVersions...)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		if err != nil {
			return err
		}
		refs := packages.find(args, in)
		policies := make([]*policy.Policy, len(refs))
		err = eachSource(cmd, client, refs, func(i int, src *source.Source, out *result) error {
			settings, err := src.Settings(in, source.UnlessFlags)
			if err != nil {
				return err
			}
			if policies[i], err = policy.Compile(src.Snapshot, settings, policy.Engines[engine.value], apiVersion.value); err == nil {
				out.stderr = report.Warnings(policies[i].Warnings)
			}
			return err
		})
		if err != nil { // kubectl would apply the part that was printed
			return err
		}
		text, err := policy.Marshal(policies, format.value, commandLine(cmd, args))
		if err != nil {
			return err
		}
		return printOut(cmd, text)
	}
	return cmd
}

var plainArgument = regexp.MustCompile(`^[\w./:=@,+-]+$`)

// commandLine spells the call on one line.
func commandLine(cmd *cobra.Command, args []string) string {
	var words []string
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+f.Name+"="+value)
		}
	})
	line := cmd.CommandPath()
	for _, word := range append(words, args...) {
		if !plainArgument.MatchString(word) {
			word = strconv.QuoteToASCII(word)
		}
		line += " " + word
	}
	return line
}
