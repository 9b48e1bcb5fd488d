package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/findings"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// reportFlags are those that check and verify share.
type reportFlags struct {
	cmd    *cobra.Command
	format *choice
	strict bool
	// countsUpgrades is for check.
	countsUpgrades bool
}

func (f *reportFlags) register(cmd *cobra.Command, moreFormats ...string) {
	f.cmd = cmd
	f.format = choose(cmd, "output", "o", "`format`", slices.Concat(findings.FormatNames, moreFormats)...)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
}

// print prints the findings, and returns the exit code that they call for.
func (f *reportFlags) print(result finding.Result) error {
	r := findings.Report{Result: result}
	r.Strict = f.strict
	r.Verbose = isVerbose(f.cmd)
	r.CountsUpgrades = f.countsUpgrades
	r.Colour = output.IsTerminal(f.cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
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
			if reason.Check == finding.CannotRun && f.format.value != "text" {
				f.cmd.PrintErrln("error:", &reason)
			}
		}
		return exitCode(exitFailed)
	case slices.ContainsFunc(r.All(), r.Fails):
		return exitCode(exitFindings)
	}
	return nil
}
