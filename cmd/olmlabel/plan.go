package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/report"
)

func planCommand() *cobra.Command {
	var flags labelFlags
	var format, installMode string
	cmd := &cobra.Command{
		Use:   "plan BUNDLE...",
		Short: "List what OLM will create, and with which labels",
		Long: `List every object that OLM will create for a bundle: its labels, where each came from, and how
they are delivered or why they cannot be. Nothing is written.

With the flags of "expand", it shows what that command would deliver. Without any, an expanded
bundle is shown as it stands.`,
		Example: "  olmlabel plan --namespace my-ns --label example.com/team=payments ./bundle",
		Args:    needBundles,
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&format, "output", "o", "table", "`format`: table, json or yaml")
	cmd.Flags().StringVar(&installMode, "install-mode", "",
		"one `mode`: AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b (default: all that the CSV supports)")

	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		render, ok := map[string]func([]*bundle.Plan) (string, error){
			"table": func(plans []*bundle.Plan) (string, error) { return report.Table(plans), nil },
			"json":  report.JSON,
			"yaml":  report.YAML,
		}[format]
		if !ok {
			return fmt.Errorf("--output: unknown format %q\n  fix: use table, json or yaml", format)
		}
		given, err := flags.options(cmd)
		var mode bundle.InstallMode
		if err == nil && cmd.Flags().Changed("install-mode") {
			mode, err = bundle.ParseInstallMode(installMode)
		}
		if err != nil {
			return err
		}

		var plans []*bundle.Plan
		err = eachBundle(dirs, func(dir string, b *bundle.Bundle) error {
			opts := given
			if last, expanded := b.LastOptions(); expanded && !flags.given(cmd) {
				opts = last
				cmd.PrintErrf("%s: using the options recorded in %s\n", dir, lock.Path)
			}
			plan, err := b.Plan(opts, mode)
			if err == nil {
				cmd.PrintErr(report.Warnings(plan))
				plans = append(plans, plan)
			}
			return err
		})
		if err != nil {
			return err
		}
		out, err := render(plans)
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), out)
		}
		return err
	}
	return cmd
}
