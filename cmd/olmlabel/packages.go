package main

import (
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/source/image"
)

// packageFlag lets a command take file-based catalogs in place of bundles.
type packageFlag struct {
	cmd    *cobra.Command
	client *image.Client
	names  []string
}

func (f *packageFlag) register(cmd *cobra.Command, client *image.Client) {
	f.cmd = cmd
	f.client = client
	cmd.Flags().StringSliceVar(&f.names, "package", nil,
		"the argument is a catalog: take the bundle that a new install of the package `NAME` gets; repeatable")
}

// find returns the bundles that the arguments name. A catalog without the flag gives the config file's packages.
func (f *packageFlag) find(args []string, in config.Inputs) []source.Ref {
	if len(f.names) == 0 {
		refs := source.Find(args)
		if len(args) > 1 || refs[0].Err == nil || len(in.Packages()) == 0 || !catalog.IsCatalog(tree.Disk{}, args[0]) {
			return refs
		}
		f.names = in.Packages()
	}
	if len(args) > 1 {
		return []source.Ref{
			{
				Name: args[1],
				Err: finding.Errorf(finding.Pos{File: "--package"}, "give one catalog's folder",
					"there are %d arguments", len(args)),
			},
		}
	}
	selection := catalog.Selection{Packages: f.names}
	read, err := catalog.Read(f.cmd.Context(), tree.Disk{}, args[0], selection, catalog.Pulling(f.client))
	if err != nil {
		return []source.Ref{{Name: args[0], Err: err}}
	}
	return read.Heads(f.names, in)
}

// catalogFiles returns the files of the catalog that find has read, if it has read one.
func (f *packageFlag) catalogFiles(args []string) (names []string) {
	if len(f.names) == 0 {
		return nil
	}
	// The separator leads through a link. What cannot be listed has failed the run already.
	_ = filepath.WalkDir(args[0]+string(filepath.Separator), func(name string, _ fs.DirEntry, _ error) error {
		names = append(names, name)
		return nil
	})
	return append(names, args[0])
}
