package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/policy"
	"github.com/olmlabel/olmlabel/internal/policy/admission"
	"github.com/olmlabel/olmlabel/internal/source"
)

// policyRun holds the flags of policy.
type policyRun struct {
	labelFlags
	packages                   packageFlag
	engine, format, apiVersion *choice
	all, podTemplates          bool
	outputFile                 string
	// inputs lists the files that the run has read.
	inputs []string
}

func policyCommand() *cobra.Command {
	var run policyRun
	cmd := &cobra.Command{
		Use:   "policy {--all | BUNDLE...}",
		Short: "Print a policy that labels operators' objects as OLM creates them",
		Long: `Print a policy for a cluster admin to apply. With --all it labels every operator on the cluster, now and
later, from the config file and the flags alone. With a bundle it labels that operator, in any namespace and
through upgrades, and can also give single deployments and roles their own values.

The default is a MutatingAdmissionPolicy, which needs Kubernetes 1.36, or 1.34 with a feature gate.
--engine kyverno prints a Kyverno MutatingPolicy, which needs neither.`,
		Example: `  # Label every operator on the cluster from now on; "verify --all --fix" labels those that are installed
  olmlabel policy --all --label example.com/cost-centre=4711 | kubectl apply -f -
  # Write a policy for one operator, to publish beside its bundle
  olmlabel policy --output-file policy.yaml ./bundle`,
		Args: run.checkArgs,
		RunE: func(_ *cobra.Command, args []string) error { return run.run(args) },
	}
	run.register(cmd)
	run.registerExtension()
	run.packages.register(cmd, registryFlags(cmd))
	run.engine = choose(cmd, "engine", "", "the `engine` that will run the policy",
		slices.Sorted(maps.Keys(policy.Engines))...)
	run.format = choose(cmd, "output", "o", "`format`", "yaml", "json")
	run.apiVersion = choose(cmd, "api-version", "", "the `version` of the policy's API that the cluster serves",
		admission.APIVersions...)
	cmd.Flags().BoolVar(&run.all, "all", false, "label every operator on the cluster; needs no bundle")
	cmd.Flags().BoolVar(&run.podTemplates, "pod-templates", false,
		"also deliver the values for pods, which restarts them once")
	cmd.Flags().StringVar(&run.outputFile, "output-file", "", "write the policy to `FILE`, and only on success")
	return cmd
}

func (r *policyRun) checkArgs(cmd *cobra.Command, args []string) error {
	if !r.all && len(args) == 0 {
		return errors.New("no bundle given\n  fix: pass --all for every operator on the cluster, or name a bundle's folder")
	}
	if r.all && len(args) > 0 {
		return errors.New("--all takes no bundle\n  fix: leave out one of the two")
	}
	for _, flag := range []string{"package", "extension", "namespace"} {
		if r.all && cmd.Flags().Changed(flag) {
			return fmt.Errorf("--all is for every operator, so it takes no --%s\n"+
				"  fix: give single operators their values under packages or namespaces in the config file", flag)
		}
	}
	return nil
}

func (r *policyRun) run(args []string) error {
	in, err := r.read()
	if err := errors.Join(err, notEmpty(r.cmd, "output-file")); err != nil {
		return err
	}
	r.inputs = append(in.Files(), r.manifestsIn)
	policies, err := r.compile(args, in)
	if err != nil { // kubectl would apply the part that was printed
		return err
	}
	text, err := policy.Marshal(policies, r.format.value, commandLine(r.cmd, args))
	if err != nil {
		return err
	}
	if r.outputFile == "" {
		return printOut(r.cmd, text)
	}
	if err := source.WriteFile(r.outputFile, text, r.inputs); err != nil {
		return err
	}
	r.cmd.PrintErr(finding.Printable("Wrote " + r.outputFile + ".\n"))
	return nil
}

func (r *policyRun) compile(args []string, in config.Inputs) ([]*policy.Policy, error) {
	opts := policy.Options{Engine: policy.Engines[r.engine.value](r.apiVersion.value), PodTemplates: r.podTemplates}
	if r.all {
		policies, warnings, err := policy.CompileAll(in, opts)
		r.cmd.PrintErr(warningText(r.cmd, warnings))
		return policies, err
	}
	refs := r.packages.find(args, in)
	policies := make([]*policy.Policy, len(refs))
	read := make([][]string, len(refs))
	err := eachSource(r.cmd, r.packages.client, refs, func(i int, src *source.Source, out *result) error {
		read[i] = src.Inputs(in)
		settings, err := src.Settings(in, source.UnlessFlags)
		if err != nil {
			return err
		}
		var warnings []finding.Problem
		policies[i], warnings, err = policy.Compile(src.Snapshot, settings, opts)
		out.stderr = warningText(r.cmd, warnings)
		return err
	})
	r.inputs = slices.Concat(r.inputs, slices.Concat(read...), r.packages.catalogFiles(args))
	return policies, err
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
