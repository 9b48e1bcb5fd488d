package main

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/batch"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

func needBundles(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no bundle given\n  fix: name its folder, as in \"%s ./bundle\"", cmd.CommandPath())
	}
	return nil
}

func needOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument\n  fix: name %s", cmd.CommandPath(), what)
		}
		return nil
	}
}

// progress returns where to show a progress line, or nil.
func progress(cmd *cobra.Command) io.Writer {
	if output.IsTerminal(cmd.ErrOrStderr()) {
		return cmd.ErrOrStderr()
	}
	return nil
}

func isVerbose(cmd *cobra.Command) bool { return *cmp.Or(given(cmd, "verbose"), new(false)) }

// warningText renders warnings for stderr.
func warningText(cmd *cobra.Command, warnings []finding.Problem) string {
	if isVerbose(cmd) {
		return report.AllWarnings(warnings)
	}
	return report.Warnings(warnings)
}

// stderrLock keeps a notice from a worker out of another's message.
var stderrLock sync.Mutex

// result is what the work on one bundle has to say.
type result struct {
	stdout, stderr string
	err            error
}

// each works on n bundles in parallel and prints in order. One that fails does not stop the others.
func each(cmd *cobra.Command, n int, work func(i int, out *result) error) error {
	failed := 0
	batch.Run(n, progress(cmd), func(i int) (out result) {
		out.err = work(i, &out)
		return out
	}, func(out result) {
		stderrLock.Lock()
		defer stderrLock.Unlock()
		if err := printOut(cmd, out.stdout); out.err == nil {
			out.err = err
		}
		cmd.PrintErr(finding.Printable(out.stderr))
		if out.err != nil {
			failed++
			cmd.PrintErrln("error:", finding.Printable(out.err.Error()))
		}
	})
	switch {
	case failed == 0:
		return nil
	case n > 1:
		cmd.PrintErrf("%d of %d bundles failed\n", failed, n)
	}
	return exitCode(exitFailed)
}

// eachSource is each for bundles that are to be loaded.
func eachSource(
	cmd *cobra.Command,
	client *image.Client,
	refs []source.Ref,
	work func(int, *source.Source, *result) error,
) error {
	return each(cmd, len(refs), func(i int, out *result) error {
		defer func() { out.stderr = warningText(cmd, refs[i].PassedOver) + out.stderr }()
		src, err := refs[i].Load(cmd.Context(), client)
		if err != nil {
			return err
		}
		return work(i, src, out)
	})
}

func printOut(cmd *cobra.Command, text string) error {
	if text == "" {
		return nil
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
