package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/verify"
)

func verifyCommand() *cobra.Command {
	var flags labelFlags
	var request verify.Request
	var report reportFlags
	cmd := &cobra.Command{
		Use:   "verify BUNDLE --namespace NS",
		Short: "Compare the plan with a live cluster",
		Long: `List the planned objects that the cluster lacks, and the labels that are missing or differ. It only
reads, and of a Secret only the metadata. With --fix it adds the missing labels, which restarts no pod.

It exits with 0 if all is fine, 1 if it found errors, and 2 if it could not run.`,
		Example: `  olmlabel verify --namespace my-ns ./bundle
  olmlabel verify --namespace my-ns --label example.com/team=payments --fix docker://example.com/their/bundle:v1`,
		Args: needOne("the bundle that is installed"),
	}
	flags.register(cmd)
	report.register(cmd)
	request.Registry = registryFlags(cmd)
	flags.view("the one on the cluster")
	cmd.Flags().Lookup("namespace").Usage = "the operator is installed in `NS` (default: the one that the bundle is pinned to)"
	cmd.Flags().StringVar(&request.Kubeconfig, "kubeconfig", "", "reach the cluster through `FILE` (default: as kubectl does)")
	cmd.Flags().StringVar(&request.Context, "context", "", "use the kubeconfig's context `NAME`")
	cmd.Flags().BoolVar(&request.Fix, "fix", false, "add the missing labels, by a patch of metadata alone")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		mode, modeErr := flags.mode()
		if err := errors.Join(err, modeErr, notEmpty(cmd, "kubeconfig", "context")); err != nil {
			return err
		}
		request.Bundle, request.Inputs, request.Mode = args[0], in, mode
		return report.print([]findings.Bundle{verify.Run(cmd.Context(), request)})
	}
	return cmd
}
