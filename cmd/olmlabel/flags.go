package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/tree"
)

// labelFlags are the flags that decide which labels go where.
type labelFlags struct {
	cmd                     *cobra.Command
	labels                  []string
	configName, manifestsIn string
	opts                    bundle.Options

	// read sets these from the config file, if there is one.
	config   *bundle.Config
	check    config.Check
	packages []string
}

func (f *labelFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.configName, "config", "", "read labels and options from `FILE` (default: "+config.DefaultName+", if there is one)")
	flags.StringArrayVar(&f.labels, "label", nil, "an install-level label, as `key=value`; repeatable")
	flags.StringVar(&f.manifestsIn, "from-manifests", "", "recover the labels that operator-sdk dropped from the kustomize output in `FILE`, or - for stdin")
	flags.StringSliceVar(&f.opts.SkipKinds, "skip-kind", nil, "keep inherited labels off a `KIND`; repeatable")
	complete(cmd, "skip-kind", slices.Sorted(maps.Keys(manifest.Kinds))...)
	flags.StringVar(&f.opts.Namespace, "namespace", "", "the bundle will be installed in `NS` and nowhere else")
	flags.BoolVar(&f.opts.AnyNamespace, "any-namespace", false, "add only what is right in every namespace")
	flags.BoolVar(&f.opts.EditOnly, "edit-only", false, "add no manifests: safe on OLM v1 too")
	flags.BoolVar(&f.opts.ServiceAccounts, "service-accounts", false, "also label the accounts that deployments use; \"bundle validate\" rejects the result")
	flags.BoolVar(&f.opts.Pods, "pods", false, "pass install and deployment labels on to pod templates")
}

func (f *labelFlags) changed(names ...string) bool {
	return slices.ContainsFunc(names, f.cmd.Flags().Changed)
}

// given reports whether the user set any flag that changes the labels.
func (f *labelFlags) given() bool {
	return f.changed("label", "from-manifests", "skip-kind", "namespace", "any-namespace", "edit-only", "service-accounts", "pods")
}

// read checks the flags, and reads the files that they name.
func (f *labelFlags) read() error {
	f.opts.Labels = map[string]string{}
	errs := []error{notEmpty(f.cmd, "namespace", "config", "from-manifests")}
	for _, label := range f.labels {
		k, v, ok := strings.Cut(label, "=")
		switch earlier, seen := f.opts.Labels[k]; {
		case !ok || strings.Contains(v, "="):
			errs = append(errs, fmt.Errorf("--label %q: not one key=value pair\n  fix: write --label key=value, once for each label", label))
		case seen && earlier != v:
			errs = append(errs, fmt.Errorf("--label %q: %s is also given as %q\n  fix: keep one of them", label, k, earlier))
		default:
			f.opts.Labels[k] = v
		}
	}
	return errors.Join(append(errs, f.opts.Validate(), f.readConfig(), f.readManifests())...)
}

func (f *labelFlags) readConfig() error {
	name := cmp.Or(f.configName, config.DefaultName)
	if _, err := os.Lstat(name); f.configName == "" && errors.Is(err, os.ErrNotExist) {
		return nil
	}
	data, err := tree.ReadInputFile(name)
	if err != nil {
		return err
	}
	file, err := config.Parse(name, data)
	if err != nil {
		return err
	}
	f.check, f.packages = file.Check, slices.Sorted(maps.Keys(file.Packages))
	f.config, err = bundle.ParseConfig(name, data)
	return err
}

func (f *labelFlags) readManifests() (err error) {
	var data []byte
	name := f.manifestsIn
	switch name {
	case "":
		return nil
	case "-":
		name = "stdin"
		data, err = tree.ReadInput(name, f.cmd.InOrStdin())
	default:
		data, err = tree.ReadInputFile(name)
	}
	if err == nil {
		f.opts.FromManifests, err = bundle.ParseManifests(name, data)
	}
	return err
}

// orLast returns the options for a command that shows a bundle: without flags, those of its last run count too.
func (f *labelFlags) orLast(b *bundle.Bundle) (bundle.Options, error) {
	if last, ok := b.LastOptions(); ok && !f.given() {
		return f.over(last, b)
	}
	return f.over(bundle.Options{}, b)
}

// over puts the config file over opts, and the flags over both.
func (f *labelFlags) over(opts bundle.Options, b *bundle.Bundle) (_ bundle.Options, err error) {
	opts.FromManifests = f.opts.FromManifests
	if f.config != nil {
		opts, err = f.config.Apply(opts, b)
	}
	opts.Labels = labels.Merge(opts.Labels, f.opts.Labels)
	opts.SkipKinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(opts.SkipKinds, f.opts.SkipKinds))))
	if f.changed("namespace", "any-namespace", "edit-only") {
		opts.Namespace, opts.AnyNamespace, opts.EditOnly = f.opts.Namespace, f.opts.AnyNamespace, f.opts.EditOnly
	}
	if f.changed("service-accounts") || f.opts.EditOnly {
		opts.ServiceAccounts = f.opts.ServiceAccounts
	}
	if f.changed("pods") {
		opts.Pods = f.opts.Pods
	}
	return opts, err
}

// notEmpty catches an unset shell variable, which would otherwise read as a flag not given.
func notEmpty(cmd *cobra.Command, names ...string) error {
	var errs []error
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			errs = append(errs, fmt.Errorf("--%s: the value is empty\n  fix: give a value, or leave the flag out", name))
		}
	}
	return errors.Join(errs...)
}
