package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/batch"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/findings"
	"github.com/olmlabel/olmlabel/internal/strict"
)

// reportFlags are those that check and verify share.
type reportFlags struct {
	cmd    *cobra.Command
	format *choice
	strict bool
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.cmd, f.format = cmd, choose(cmd, "output", "o", "`format`", findings.FormatNames...)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
}

// print prints the findings, and returns the exit code that they call for.
func (f *reportFlags) print(bundles []findings.Bundle) error {
	r := findings.Report{Bundles: bundles, Strict: f.strict}
	r.Colour = batch.IsTerminal(f.cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	text, err := r.Render(f.format.value)
	if err == nil {
		err = printOut(f.cmd, text)
	}
	switch {
	case err != nil:
		return err
	case r.Incomplete():
		// Also on stderr, because a report for machines usually goes to a file that nobody reads.
		for _, reason := range r.All() {
			if reason.Check == findings.CannotRun && f.format.value != "text" {
				f.cmd.PrintErrln("error:", reason.Problem())
			}
		}
		return exitCode(exitFailed)
	case slices.ContainsFunc(r.All(), r.Fails):
		return exitCode(exitFindings)
	}
	return nil
}

// enabled drops the findings of the checks that the config file switches off.
func enabled(c config.Check, found []findings.Finding) []findings.Finding {
	return slices.DeleteFunc(found, func(f findings.Finding) bool {
		return slices.ContainsFunc(c.Disable, func(name strict.Text) bool { return name.Value == f.Check })
	})
}
