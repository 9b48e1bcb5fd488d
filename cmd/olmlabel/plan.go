package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

func planCommand() *cobra.Command {
	var flags labelFlags
	var packages packageFlag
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
	flags.view("all that the CSV supports; on OLM v1, AllNamespaces")
	client := registryFlags(cmd)
	packages.register(cmd, client)
	format := choose(cmd, "output", "o", "`format`", "table", "json", "yaml")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		mode, modeErr := flags.mode()
		if err := errors.Join(err, modeErr); err != nil {
			return err
		}
		refs := packages.find(args, in)
		plans := make([]*bundle.Plan, len(refs))
		failed := eachSource(cmd, client, refs, func(i int, src *source.Source, out *output) error {
			settings, err := src.Settings(in, source.UnlessFlags)
			if err != nil {
				return err
			}
			p, err := plan.New(src.Snapshot, settings, mode.Or(settings.Mode()))
			if err == nil {
				plans[i], out.stderr = bundle.PlanOf(p), report.Warnings(p.AllWarnings())
			}
			return err
		})
		if plans = slices.DeleteFunc(plans, func(p *bundle.Plan) bool { return p == nil }); len(plans) == 0 {
			return failed
		}
		text, err := report.Plans(plans, format.value)
		if err == nil {
			err = printOut(cmd, text)
		}
		return cmp.Or(err, failed)
	}
	return cmd
}
