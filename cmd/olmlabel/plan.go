package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/source"
)

func planCommand() *cobra.Command {
	var flags labelFlags
	var packages packageFlag
	cmd := &cobra.Command{
		Use:   "plan BUNDLE...",
		Short: "List what OLM will create, and with which labels",
		Long: `Say which of the objects that OLM will create get your labels, and why the others do not. Nothing is written.
On a terminal it prints a summary by kind. With --full, or into a pipe, it lists every object; --summary
prints the summary there too.

With the flags of "expand", it shows what that command would deliver. Without any, it takes the
config file, and what that leaves open from the bundle's last run.

With -o manifests it prints every object whole, as the OLM will send it to the API server.`,
		Example: `  # See which objects get your labels, and why the others do not
  olmlabel plan ./bundle
  # Print every object whole, for a linter
  olmlabel plan -o manifests ./bundle | kubeconform -ignore-missing-schemas`,
		Args: needBundles,
	}
	flags.register(cmd)
	flags.view("all that the CSV supports; on OLM v1, AllNamespaces")
	client := registryFlags(cmd)
	packages.register(cmd, client)
	format := choose(cmd, "output", "o", "`format`", "table", "json", "yaml", "manifests")
	var namespace string
	installNamespaceFlag(cmd, &namespace, "for -o manifests")

	full := cmd.Flags().Bool("full", false, "list every object (the default in a pipe)")
	summary := cmd.Flags().Bool("summary", false, "print a summary by kind (the default on a terminal)")
	cmd.MarkFlagsMutuallyExclusive("summary", "full")
	cmd.MarkFlagsMutuallyExclusive("summary", "output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.read()
		mode, modeErr := flags.mode()
		if err := errors.Join(err, modeErr,
			checkInstallNamespace(cmd, namespace, format.value == "manifests", "-o manifests")); err != nil {
			return err
		}
		refs := packages.find(args, in)
		plans := make([]*plan.Plan, len(refs))
		failed := eachSource(cmd, client, refs, func(i int, src *source.Source, out *result) error {
			settings, err := src.Settings(in, source.UnlessFlags)
			if err != nil {
				return err
			}
			p, err := plan.New(src.Snapshot, settings, mode.Or(settings.Mode()))
			if err != nil {
				return err
			}
			plans[i] = p
			out.stderr = warningText(cmd, p.EnabledWarnings())
			if format.value == "table" {
				out.stderr += warningText(cmd, settings.Check.Enabled(p.SpreadHint()))
			}
			return nil
		})
		plans = slices.DeleteFunc(plans, func(p *plan.Plan) bool { return p == nil })
		if len(plans) == 0 {
			return failed
		}
		if format.value == "manifests" {
			return cmp.Or(printManifests(cmd, plans, namespace), failed)
		}
		width := terminalWidth(cmd.OutOrStdout())
		wantsAll := *full || isVerbose(cmd) || format.value != "table"
		if *summary || (width > 0 && !wantsAll) {
			return cmp.Or(printOut(cmd, report.Overview(plans, cmp.Or(width, pipeWidth))), failed)
		}
		text, err := report.Plans(plans, format.value)
		if err == nil {
			err = printOut(cmd, text)
		}
		return cmp.Or(err, failed)
	}
	return cmd
}

// pipeWidth is where a summary's lines break without a terminal.
const pipeWidth = 120

// terminalWidth is a variable so that a test can play a terminal.
var terminalWidth = output.Width
