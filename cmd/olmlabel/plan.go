package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

func planCommand() *cobra.Command {
	var flags labelFlags
	var format, installMode string
	cmd := &cobra.Command{
		Use:   "plan BUNDLE...",
		Short: "List what OLM will create, and with which labels",
		Long: `List every object that OLM will create for a bundle: its labels, where each came from, and how
they are delivered or why they cannot be. Nothing is written.

With the flags of "expand", it shows what that command would deliver. Without any, it takes the
config file, and what that leaves open from the bundle's last run.`,
		Example: "  olmlabel plan --namespace my-ns --label example.com/team=payments ./bundle",
		Args:    needBundles,
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&format, "output", "o", "table", "`format`: table, json or yaml")
	cmd.Flags().StringVar(&installMode, "install-mode", "",
		"one `mode`: AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b (default: all that the CSV supports)")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		render, ok := map[string]func([]*bundle.Plan) (string, error){
			"table": func(plans []*bundle.Plan) (string, error) { return report.Table(plans), nil },
			"json":  report.JSON,
			"yaml":  report.YAML,
		}[format]
		if !ok {
			return fmt.Errorf("--output: unknown format %q\n  fix: use table, json or yaml", format)
		}
		err := flags.read()
		var mode bundle.InstallMode
		if err == nil && cmd.Flags().Changed("install-mode") {
			mode, err = bundle.ParseInstallMode(installMode)
		}
		if err != nil {
			return err
		}

		refs := source.Find(args)
		plans := make([]*bundle.Plan, len(refs))
		failed := each(cmd, len(refs), func(i int, out *output) error {
			if refs[i].Err != nil {
				return refs[i].Err
			}
			b, err := bundle.Load(refs[i].Name)
			if err != nil {
				return err
			}
			opts, err := flags.options(b, !flags.given())
			if err == nil {
				plans[i], err = b.Plan(opts, mode)
			}
			if err == nil {
				out.stderr = report.Warnings(plans[i])
			}
			return err
		})
		if plans = slices.DeleteFunc(plans, func(p *bundle.Plan) bool { return p == nil }); len(plans) == 0 {
			return failed
		}
		text, err := render(plans)
		if err == nil {
			err = printOut(cmd, text)
		}
		return cmp.Or(err, failed)
	}
	return cmd
}
