package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
)

// checkFlags decide what check looks for.
type checkFlags struct {
	labelFlags
	request check.Request

	asksCluster                    bool
	kubeconfig, context, namespace string
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.labelFlags.register(cmd)
	f.request.Registry = registryFlags(cmd)
	cmd.Flags().StringSliceVar(&f.request.Packages, "package", nil,
		"in a catalog, judge only the package `NAME`, and pull and check the bundle that a new install gets; repeatable")
	contentFlags(cmd, &f.request.Bundles, &f.request.Pull)
	cmd.Flags().StringSliceVar(&f.request.Require, "require", nil,
		"every object that the bundle can label must have `KEY`; repeatable")
	cmd.Flags().StringArrayVar(&f.request.Previous, "previous", nil,
		"check the upgrade from `EARLIER`: a bundle, a tree, a catalog, git:REF or git:GLOB; repeatable")
	cmd.Flags().StringVar(&f.request.Since, "since", "", "report only what has changed since the git commit `REF`")
	cmd.Flags().Bool("portable", false,
		"require that the bundle works in any namespace and on both OLMs, as a public catalog needs")
	cmd.Flags().BoolVar(&f.asksCluster, "cluster", false, "also send every object to the API server as a dry run")
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "reach that cluster through `FILE` (default: as kubectl does)")
	cmd.Flags().StringVar(&f.context, "context", "", "use the kubeconfig's context `NAME`")
	installNamespaceFlag(cmd, &f.namespace, "for --cluster")
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	report := reportFlags{countsUpgrades: true}
	cmd := &cobra.Command{
		Use:   "check BUNDLE|CATALOG...",
		Short: "Validate bundles, their upgrades and catalogs in CI",
		Long: `Check that a bundle would install and upgrade, and that any labels which you declare are up to date.
With "inPlace: false" in the config file, a plain folder is judged as it will be published. Nothing is written.

The upgrade is checked from --previous, and from the earlier releases in the same tree.
For a catalog, it checks that every release reaches the head of its channel.

Settings come from the flags, then from the config file, then from the bundle's lock file.
It exits with 0 if all is fine, 1 if it found errors, and 2 if it could not run.`,
		Example: `  # Gate a release: it must install, and upgrade from the last tag
  olmlabel check --previous 'git:v*' ./bundle
  # Gate a catalog's pull request: report only what is new
  olmlabel check --since origin/main operators catalogs`,
		Args: needBundles,
	}
	flags.register(cmd)
	report.register(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		found, err := flags.run(args)
		if err != nil && report.format.value == "text" {
			return err
		}
		return report.print(found)
	}
	return cmd
}

// run also returns its error as a finding, for the reader of a report.
func (f *checkFlags) run(args []string) (report finding.Result, err error) {
	f.request.Portable = given(f.cmd, "portable")
	f.request.Progress = progress(f.cmd)
	f.request.Inputs, err = f.read()
	err = errors.Join(err, notEmpty(f.cmd, "since", "bundles", "kubeconfig", "context"))
	if slices.Contains(f.request.Previous, "") {
		err = errors.Join(err, emptyValue("previous"))
	}
	if err == nil {
		err = f.connect()
	}
	if err == nil {
		report, err = f.request.Run(f.cmd.Context(), args)
	}
	if err != nil {
		report.Entries = []finding.Entry{finding.Failed(args[0], err)}
	}
	return report, err
}

func (f *checkFlags) connect() error {
	if err := checkInstallNamespace(f.cmd, f.namespace, f.asksCluster, "--cluster"); err != nil {
		return err
	}
	if !f.asksCluster && f.kubeconfig+f.context != "" {
		return finding.Errorf(finding.Pos{File: "--kubeconfig"}, "add --cluster", "it and --context are only for --cluster")
	}
	if !f.asksCluster {
		return nil
	}
	client, err := cluster.Connect(f.cmd.Context(), f.kubeconfig, f.context)
	f.request.Cluster = &history.Cluster{Client: client, InstallNamespace: f.namespace}
	return err
}
