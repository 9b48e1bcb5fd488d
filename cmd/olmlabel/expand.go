package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/report"
	"github.com/olmlabel/olmlabel/internal/source"
)

const nothingWritten = " (dry run: nothing written)"

func expandCommand() *cobra.Command {
	var flags labelFlags
	var outputDir string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "expand BUNDLE...",
		Short: "Rewrite a bundle so that OLM installs it with your labels",
		Long: `Add your labels to the bundle's manifests, and ship labelled stand-ins for the roles, bindings,
accounts and Services that OLM would generate.

Most stand-ins hold the install namespace, so choose --namespace, --any-namespace or --edit-only.
Each run first undoes the last one. Run it after every step that changes the CSV's name or rules.`,
		Example: `  olmlabel expand --namespace my-ns --label example.com/team=payments ./bundle
  olmlabel expand --any-namespace --label 'app.kubernetes.io/version={{.Version}}' operators/...
  kustomize build config/manifests | olmlabel expand --from-manifests - ./bundle`,
		Args: needBundles,
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&outputDir, "output-dir", "", "write the expanded bundle to `DIR`, and leave the original alone")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print a diff, and write nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(flags.read(), notEmpty(cmd, "output-dir")); err != nil {
			return err
		}
		refs := source.Find(args)
		below := source.Below(refs)
		return each(cmd, len(refs), func(i int, out *output) error {
			if refs[i].Err != nil {
				return refs[i].Err
			}
			b, err := bundle.Load(refs[i].Name)
			if err != nil {
				return err
			}
			opts, err := flags.options(b, false)
			if err != nil {
				return err
			}
			r, err := b.Expand(opts)
			if err != nil {
				return err
			}
			where := ""
			switch dir := filepath.Join(outputDir, below[i]); {
			case dryRun:
				where, out.stdout = nothingWritten, report.Diff(r)
			case outputDir != "":
				where, err = " (written to "+dir+")", r.WriteCopy(dir)
			default:
				err = r.Write()
			}
			if err == nil {
				out.stderr = report.Warnings(r.Plan) + report.Summary(r, opts, where)
			}
			return err
		})
	}
	return cmd
}
