package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/verify"
)

func verifyCommand() *cobra.Command {
	var flags labelFlags
	var request verify.Request
	var report reportFlags
	cmd := &cobra.Command{
		Use:   "verify {BUNDLE | --package NAME | --all}",
		Short: "Compare installed operators with the labels that they should have",
		Long: `List the objects of an installed operator that lack a label or an annotation, or have another value.
Name its bundle, or let --package or --all take operators from the cluster, on either OLM.

It changes nothing without --fix or --remove, which patch metadata alone and restart no pod. Of a Secret
it reads only the metadata. It exits with 0 if all is fine, 1 if it found errors, and 2 if it could not run.`,
		Example: `  olmlabel verify --all --label example.com/cost-centre=4711
  olmlabel verify --package shop --label example.com/cost-centre=4712 --fix --overwrite --dry-run
  olmlabel verify --namespace my-ns ./bundle`,
	}
	var all bool
	cmd.Args = func(_ *cobra.Command, args []string) error {
		ways := slices.DeleteFunc([]bool{all, len(request.Packages) > 0, len(args) > 0}, func(given bool) bool { return !given })
		if len(ways) != 1 || len(args) > 1 || slices.Contains(args, "") {
			return errors.New("verify takes one bundle, or --package, or --all\n  fix: name the bundle that is installed, or give one of the two flags")
		}
		return nil
	}
	cmd.Flags().StringSliceVar(&request.Packages, "package", nil, "take the operator of the package `NAME` from the cluster; repeatable")
	cmd.Flags().BoolVar(&all, "all", false, "take every operator from the cluster")
	flags.register(cmd)
	flags.registerExtension()
	report.register(cmd)
	request.Registry = registryFlags(cmd)
	flags.view("the one on the cluster")
	cmd.Flags().Lookup("namespace").Usage = "the operator is installed in `NS` (default: the one that the bundle is pinned to)"
	cmd.Flags().StringVar(&request.Kubeconfig, "kubeconfig", "", "reach the cluster through `FILE` (default: as kubectl does)")
	cmd.Flags().StringVar(&request.Context, "context", "", "use the kubeconfig's context `NAME`")
	cmd.Flags().BoolVar(&request.Fix, "fix", false, "add what is missing, by a patch of metadata alone")
	cmd.Flags().BoolVar(&request.Overwrite, "overwrite", false, "with --fix, also replace values that differ")
	cmd.Flags().StringSliceVar(&request.Remove, "remove", nil, "take the label or annotation `KEY` off; repeatable")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what --fix or --remove would change, and change nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		mode, modeErr := flags.mode()
		if err := errors.Join(err, modeErr, request.Validate(), notEmpty(cmd, "kubeconfig", "context")); err != nil {
			return err
		}
		request.Bundle, request.Inputs, request.Mode = strings.Join(args, ""), in, mode
		return report.print(verify.Run(cmd.Context(), request))
	}
	return cmd
}
