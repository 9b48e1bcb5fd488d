package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
)

// labelFlags are the flags that decide which labels go where.
type labelFlags struct {
	labels []string
	opts   bundle.Options
}

func (f *labelFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.labels, "label", nil, "an install-level label, as `key=value`; repeatable")
	flags.StringVar(&f.opts.Namespace, "namespace", "", "the bundle will be installed in `NS` and nowhere else")
	flags.BoolVar(&f.opts.AnyNamespace, "any-namespace", false, "add only what is right in every namespace")
	flags.BoolVar(&f.opts.EditOnly, "edit-only", false, "add no manifests: safe on OLM v1 too")
	flags.BoolVar(&f.opts.ServiceAccounts, "service-accounts", false, "also label the accounts that deployments use; \"bundle validate\" rejects the result")
	flags.BoolVar(&f.opts.Pods, "pods", false, "pass install and deployment labels on to pod templates")
}

// given reports whether the user set any of them.
func (f *labelFlags) given(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"label", "namespace", "any-namespace", "edit-only", "service-accounts", "pods"}, cmd.Flags().Changed)
}

func (f *labelFlags) options(cmd *cobra.Command) (bundle.Options, error) {
	opts := f.opts
	opts.Labels = map[string]string{}
	errs := []error{notEmpty(cmd, "namespace")}
	for _, label := range f.labels {
		k, v, ok := strings.Cut(label, "=")
		switch earlier, seen := opts.Labels[k]; {
		case !ok || strings.Contains(v, "="):
			errs = append(errs, fmt.Errorf("--label %q: not one key=value pair\n  fix: write --label key=value, once for each label", label))
		case seen && earlier != v:
			errs = append(errs, fmt.Errorf("--label %q: %s is also given as %q\n  fix: keep one of them", label, k, earlier))
		default:
			opts.Labels[k] = v
		}
	}
	return opts, errors.Join(append(errs, opts.Validate())...)
}

// notEmpty catches an unset shell variable, which would otherwise read as a flag not given.
func notEmpty(cmd *cobra.Command, name string) error {
	if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
		return fmt.Errorf("--%s: the value is empty\n  fix: give a value, or leave the flag out", name)
	}
	return nil
}

func needBundles(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no bundle given\n  fix: name its folder, as in \"%s ./bundle\"", cmd.CommandPath())
	}
	return nil
}

// eachBundle visits every bundle, so that one run reports the problems of all.
func eachBundle(dirs []string, visit func(dir string, b *bundle.Bundle) error) error {
	var errs []error
	for _, dir := range dirs {
		b, err := bundle.Load(dir)
		if err == nil {
			err = visit(dir, b)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
