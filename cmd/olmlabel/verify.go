package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/verify"
)

// verifyRun holds the flags of verify.
type verifyRun struct {
	labelFlags
	report         reportFlags
	request        verify.Request
	all, printRBAC bool
}

func verifyCommand() *cobra.Command {
	var run verifyRun
	cmd := &cobra.Command{
		Use:   "verify {--all | --package NAME | BUNDLE}",
		Short: "Audit installed operators: which objects they have, and which lack a label",
		Long: `Count the objects of installed operators, and report those that lack a label or an annotation, or have
another value. Let --all or --package take operators from the cluster, on either OLM, or name a bundle.

It changes nothing without --fix, --remove or --undo, which patch only metadata, and only if the cluster accepts every
patch as a dry run. It never deletes an object, and of a Secret it reads only the metadata. It exits with 0 if all is
fine, 1 if it found errors, and 2 if it could not run.`,
		Example: `  # Find the objects that lack a label, and add it
  olmlabel verify --all --label example.com/cost-centre=4711 --fix
  # List every object with its operator and its labels
  olmlabel verify --all --list -o csv`,
		Args: run.checkArgs,
		RunE: func(_ *cobra.Command, args []string) error { return run.run(args) },
	}
	flags := cmd.Flags()
	request := &run.request
	flags.StringSliceVar(&request.Packages, "package", nil,
		"verify the installed operator of the package `NAME`; repeatable")
	flags.BoolVar(&run.all, "all", false,
		"verify every operator on the cluster, and what uninstalled operators left behind")
	run.register(cmd)
	run.registerExtension()
	run.report.register(cmd, "csv")
	request.Registry = registryFlags(cmd)
	run.view("the one on the cluster")
	flags.Lookup("namespace").Usage = "the operator is installed in `NS` (default: the one that the bundle is pinned to)"
	flags.StringVar(&request.Kubeconfig, "kubeconfig", "", "reach the cluster through `FILE` (default: as kubectl does)")
	flags.StringVar(&request.Context, "context", "", "use the kubeconfig's context `NAME`")
	flags.BoolVar(&request.Fix, "fix", false, "add the labels and annotations that are missing")
	flags.BoolVar(&request.Overwrite, "overwrite", false, "with --fix, also replace values that differ")
	flags.StringSliceVar(&request.Remove, "remove", nil, "take the label or annotation `KEY` off; repeatable")
	flags.BoolVar(&request.Undo, "undo", false, "take off all that olmlabel's policies and --fix have put on")
	flags.BoolVar(&request.DryRun, "dry-run", false,
		"ask the cluster what --fix, --remove or --undo would change or be denied, and change nothing")
	flags.BoolVar(&request.List, "list", false, "print a row for each object, as text, json or csv")
	flags.BoolVar(&run.printRBAC, "print-rbac", false,
		"print the namespace, account, role and binding that this call needs, and do nothing else")
	flags.BoolVar(&request.Secrets, "secrets", false,
		"with --print-rbac, let the role read every Secret, to check those too")
	return cmd
}

func (r *verifyRun) checkArgs(_ *cobra.Command, args []string) error {
	ways := slices.DeleteFunc([]bool{r.all, len(r.request.Packages) > 0, len(args) > 0}, func(given bool) bool {
		return !given
	})
	isEnough := len(ways) == 1 || (len(ways) == 0 && r.printRBAC)
	switch format := r.report.format.value; {
	case !isEnough || len(args) > 1 || slices.Contains(args, ""):
		return errors.New("verify takes one bundle, or --package, or --all\n" +
			"  fix: name the bundle that is installed, or give one of the two flags")
	case r.request.List && !slices.Contains(report.RowFormats, format):
		return fmt.Errorf("--list has no format %s\n  fix: use one of %s", format, strings.Join(report.RowFormats, ", "))
	case !r.request.List && format == "csv":
		return errors.New("only a list can be printed as csv\n  fix: add --list")
	case r.request.Secrets && !r.printRBAC:
		return errors.New("--secrets only widens the role that --print-rbac prints\n" +
			"  fix: leave it out; verify checks Secrets whenever the account may list them")
	case r.request.List && r.request.Changes():
		return errors.New(
			"--list changes nothing, so it takes neither --fix nor --remove nor --undo\n  fix: run the two one after the other")
	}
	return nil
}

func (r *verifyRun) run(args []string) error {
	in, err := r.read()
	mode, modeErr := r.mode()
	if err := errors.Join(err, modeErr, r.request.Validate(), notEmpty(r.cmd, "kubeconfig", "context")); err != nil {
		return err
	}
	r.request.Bundle = strings.Join(args, "")
	r.request.Inputs = in
	r.request.Mode = mode
	r.request.Announce = func(p finding.Problem) { r.cmd.PrintErr(warningText(r.cmd, []finding.Problem{p})) }

	if r.printRBAC {
		text, warnings, err := verify.Access(r.cmd.Context(), r.request)
		r.cmd.PrintErr(warningText(r.cmd, warnings))
		return cmp.Or(err, printOut(r.cmd, text))
	}
	result := verify.Run(r.cmd.Context(), r.request)
	if r.request.List {
		return r.printRows(result)
	}
	found := finding.Result{Entries: result.Operators}
	if r.request.DryRun {
		found.Scope = "A dry run: nothing was written, and the counts are those that the real run would leave"
	}
	return r.report.print(found)
}

// printRows fails only if the list is not whole.
func (r *verifyRun) printRows(result verify.Result) error {
	var failed error
	for _, f := range (finding.Result{Entries: result.Operators}).All() {
		switch f.Check {
		case finding.CannotRun, verify.NotInstalled:
			failed = errors.Join(failed, &f)
		case verify.KindUnlisted, olm.InstallPlanGone, verify.NothingInstalled, verify.UpgradeStuck:
			r.cmd.PrintErr(warningText(r.cmd, []finding.Problem{f}))
		}
	}
	if len(result.Rows) == 0 && failed != nil {
		return failed
	}
	text, err := report.Rows(result.Rows, r.report.format.value)
	return cmp.Or(err, printOut(r.cmd, text), failed)
}
