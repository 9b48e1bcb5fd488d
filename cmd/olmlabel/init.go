package main

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/scaffold"
	"github.com/olmlabel/olmlabel/internal/source"
)

func initCommand() *cobra.Command {
	var flags labelFlags
	cmd := &cobra.Command{
		Use:   "init [BUNDLE]",
		Short: "Write an olmlabel.yaml with Kubernetes' recommended labels",
		Long: `Write a first config file for a bundle, and say how many objects it labels. No file is ever overwritten.
Without --namespace or --any-namespace it is for --edit-only, which is right on both OLMs, in any namespace.
Without a BUNDLE it takes ./bundle, or else the working directory.`,
		Example: `  # Start with labels that are right in any namespace, on both OLMs
  olmlabel init ./bundle
  # Keep the bundle in git plain, and label only what you publish
  olmlabel init --in-place=false ./bundle`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return needOne("one bundle")(cmd, args)
		},
	}
	flags.registerChoices(cmd)
	name := cmd.Flags().String("config", config.DefaultName, "write the config to `FILE`")
	inPlace := cmd.Flags().Bool("in-place", true,
		"with --in-place=false, the bundle in git stays plain, and only what you publish is labelled")
	client := registryFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in := config.Inputs{Choices: flags.choices()}
		_, flagErr := in.Resolve("", config.Settings{})
		if err := errors.Join(flags.notEmpty(), in.Validate(), flagErr); err != nil {
			return err
		}
		ref, err := source.FindOne(cmp.Or(strings.Join(args, ""), usualBundle()))
		if err != nil {
			return err
		}
		src, err := ref.Load(cmd.Context(), client)
		if err != nil {
			return err
		}
		if own := config.NearestTo(tree.Disk{}, src.Dir); own != "" && !cmd.Flags().Changed("config") {
			return finding.Errorf(finding.Pos{File: own}, "edit that file, or name another with --config",
				"the bundle has a config file already")
		}
		draft, err := scaffold.New(src.Bundle, in.Choices, scaffold.File{Name: *name, StaysPlain: !*inPlace})
		if err != nil {
			return err
		}
		if err := source.CreateFile(*name, draft.Text()); err != nil {
			return err
		}
		return printOut(cmd, draft.Summary())
	}
	return cmd
}

// usualBundle returns the folder that operator-sdk writes to, if it is there.
func usualBundle() string {
	if tree.IsDir(os.DirFS("."), "bundle") {
		return "bundle"
	}
	return "."
}
