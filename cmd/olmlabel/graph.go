package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/report/graphs"
)

// graphFlags say which ways to show.
type graphFlags struct {
	labelFlags
	reader   history.Reader
	channels []string
	from     string
}

// contentFlags say where the files of a catalog's bundles come from.
func contentFlags(cmd *cobra.Command, bundles *string, pull *bool) {
	cmd.Flags().StringVar(bundles, "bundles", "", "take a catalog's bundles from the tree `DIR`, by their CSVs' names")
	cmd.Flags().BoolVar(pull, "pull", false, "pull those of a catalog's bundles that are neither inlined nor in --bundles")
}

func graphCommand() *cobra.Command {
	var flags graphFlags
	cmd := &cobra.Command{
		Use:   "graph CATALOG|TREE",
		Short: "Show the way from each release to the head of its channel",
		Long: `Show which release an OLM takes next from each release, which releases are stranded, and which steps fail.
A tree of bundles has the edges that it will be published with. Nothing is written.

It exits with 0 whatever it finds: to fail a build, use "check".`,
		Example: `  # See what becomes of a cluster that runs 1.0.0
  olmlabel graph ./catalog --package shop --from 1.0.0
  # Draw a tree of bundles, as OLM v1 would follow it
  olmlabel graph --olm v1 -o mermaid operators/shop`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%s takes one catalog or tree\n  fix: name its folder", cmd.CommandPath())
			}
			return nil
		},
	}
	flags.registerOLM(cmd)
	flags.reader.Registry = registryFlags(cmd)
	contentFlags(cmd, &flags.reader.Bundles, &flags.reader.Pull)
	cmd.Flags().StringSliceVar(&flags.reader.Packages, "package", nil, "show only the package `NAME`; repeatable")
	cmd.Flags().StringSliceVar(&flags.channels, "channel", nil, "show only the channel `NAME`; repeatable")
	cmd.Flags().StringVar(&flags.from, "from", "", "show only the way from `VERSION`, or from the CSV of that name")
	format := choose(cmd, "output", "o", "`format`", graphs.Formats...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		channels, err := flags.follow(args[0])
		if err != nil {
			return err
		}
		text, err := graphs.Render(channels, format.value)
		if err != nil {
			return err
		}
		if format.value == "mermaid" {
			if notice := graphs.MermaidNotice(channels); notice != "" {
				cmd.PrintErrln(notice)
			}
		}
		return printOut(cmd, text)
	}
	return cmd
}

// follow returns the chosen channels, with their shown steps judged.
func (f *graphFlags) follow(arg string) (channels []graphs.Channel, err error) {
	in, err := f.read()
	if err := errors.Join(err, notEmpty(f.cmd, "from", "bundles")); err != nil {
		return nil, err
	}
	f.reader.Progress = progress(f.cmd)
	state, err := f.reader.Open(f.cmd.Context(), in, []string{arg})
	if err != nil {
		return nil, err
	}
	all, err := state.Packages()
	if err != nil {
		return nil, err
	}
	channels, err = graphs.Choose(all, f.channels, f.from)
	if err != nil {
		return nil, err
	}
	steps := graphs.Steps(channels)
	check.JudgeSteps(steps, f.reader.Progress)
	for _, step := range steps {
		if step.Err != nil {
			return nil, step.Err
		}
	}
	return channels, nil
}
