package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/image"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/verify"
)

type verifyFlags struct {
	labelFlags
	client              *image.Client
	mode                *installMode
	kubeconfig, context string
	fix                 bool
}

func verifyCommand() *cobra.Command {
	var flags verifyFlags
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
	flags.client, flags.mode = registryFlags(cmd), installModeFlag(cmd, "the OperatorGroup's")
	cmd.Flags().Lookup("namespace").Usage = "the operator is installed in `NS` (default: the one that the bundle is pinned to)"
	cmd.Flags().StringVar(&flags.kubeconfig, "kubeconfig", "", "reach the cluster through `FILE` (default: as kubectl does)")
	cmd.Flags().StringVar(&flags.context, "context", "", "use the kubeconfig's context `NAME`")
	cmd.Flags().BoolVar(&flags.fix, "fix", false, "add the missing labels, by a patch of metadata alone")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(flags.read(), flags.mode.read(), notEmpty(cmd, "kubeconfig", "context")); err != nil {
			return err
		}
		job, err := flags.job(args[0])
		found := findings.FromError(findings.CannotRun, args[0], err)
		if err == nil {
			found = enabled(flags.check, job.Run(cmd.Context()))
		}
		return report.print([]findings.Bundle{{Path: args[0], Findings: found}})
	}
	return cmd
}

func (f *verifyFlags) job(arg string) (job verify.Job, err error) {
	refs := source.Find([]string{arg})
	if len(refs) > 1 {
		return job, diag.Errorf(diag.Pos{File: arg}, "name the one that is installed", "the folder holds %d bundles", len(refs))
	}
	src, b, err := load(f.cmd, f.client, refs[0])
	if err != nil {
		return job, err
	}
	last, _ := b.LastOptions()
	opts, err := f.over(last, b)
	if err != nil {
		return job, err
	}
	if opts.Namespace == "" {
		return job, diag.Errorf(diag.Pos{File: "--namespace"}, "name the namespace that the operator is installed in", "the flag is missing")
	}
	job.Namespace, job.Fix = opts.Namespace, f.fix
	if job.Files, err = src.Files(); err != nil {
		return job, err
	}
	if job.Cluster, err = verify.Connect(f.kubeconfig, f.context); err != nil {
		return job, err
	}
	mode := f.mode.InstallMode
	if f.mode.text == "" {
		mode, err = job.Cluster.InstallMode(f.cmd.Context(), opts.Namespace)
	}
	if err == nil {
		job.Plan, err = b.Plan(opts, mode)
	}
	return job, err
}
