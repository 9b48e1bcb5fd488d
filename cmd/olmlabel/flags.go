package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// labelFlags are the flags that decide which labels go where.
type labelFlags struct {
	cmd                   *cobra.Command
	labels, annotations   []string
	extension             string
	configName            configFlag
	profile, manifestsIn  string
	opts                  config.Options
	modeIsView, noProfile bool
}

// configFlag is a string flag that remembers what a repetition replaced.
type configFlag struct {
	name    string
	dropped []string
}

func (c *configFlag) String() string { return c.name }
func (c *configFlag) Type() string   { return "string" }

func (c *configFlag) Set(name string) error {
	if c.name != "" && c.name != name {
		c.dropped = append(c.dropped, c.name)
	}
	c.name = name
	return nil
}

func (f *labelFlags) register(cmd *cobra.Command) {
	f.registerChoices(cmd)
	flags := cmd.Flags()
	f.registerConfig()
	flags.StringArrayVar(&f.labels, "label", nil, "a label for all objects, as `key=value`; repeatable")
	flags.StringArrayVar(&f.annotations, "annotation", nil,
		"an annotation for all objects but the CSV, as `key=value`; repeatable")
	flags.StringVar(&f.manifestsIn, "from-manifests", "",
		"recover the labels, annotations and pull secrets that operator-sdk dropped from the kustomize output in `FILE`, "+
			"or - for stdin")
	flags.StringSliceVar(&f.opts.SkipKinds, "skip-kind", nil, "keep inherited labels off a `KIND`; repeatable")
	complete(cmd, "skip-kind", manifest.OperatorKinds()...)
}

func (f *labelFlags) registerConfig() {
	flags := f.cmd.Flags()
	flags.Var(&f.configName, "config", "read labels and options from `FILE` (default: the nearest "+config.DefaultName+")")
	flags.StringVar(&f.profile, "profile", "",
		"apply the config file's profile `NAME`, which wins over the rest of the file")
	flags.BoolVar(&f.noProfile, "no-profile", false, "use no profile, even if the bundle's lock file names one")
	f.cmd.MarkFlagsMutuallyExclusive("profile", "no-profile")
}

// registerOLM adds only the flags that choose the OLM, for a command that deals with no labels.
func (f *labelFlags) registerOLM(cmd *cobra.Command) {
	f.cmd = cmd
	f.registerConfig()
	i := slices.IndexFunc(config.Words, func(w config.Word) bool { return w.Flag == "olm" })
	f.registerWord(config.Words[i])
}

func (f *labelFlags) registerWord(w config.Word) {
	f.cmd.Flags().String(w.Flag, "", w.Usage)
	complete(f.cmd, w.Flag, w.Allowed...)
}

// registerChoices adds the flags for the route, and for the other options that have one value.
func (f *labelFlags) registerChoices(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.opts.Namespace, "namespace", "", "the bundle will be installed in `NS` and nowhere else")
	flags.BoolVar(&f.opts.AnyNamespace, "any-namespace", false,
		"add only the stand-ins that work in every install namespace")
	flags.BoolVar(&f.opts.EditOnly, "edit-only", false,
		"only edit the bundle's own manifests; works on both OLMs, in any namespace")
	for _, s := range config.Switches {
		flags.Bool(s.Flag, false, s.Usage)
	}
	for _, w := range config.Words {
		f.registerWord(w)
	}
}

func (f *labelFlags) registerExtension() {
	f.cmd.Flags().StringVar(&f.extension, "extension", "",
		"on OLM v1, the `NAME` of the ClusterExtension (default: the package's)")
}

// read checks the flags, and reads the files that they name.
func (f *labelFlags) read() (config.Inputs, error) {
	in := config.Inputs{Choices: f.choices(), SkipKinds: f.opts.SkipKinds, Extension: f.extension, Profile: f.profile}
	var labelsErr, annotationsErr, configErr, manifestsErr error
	in.Labels, labelsErr = pairs(field.Labels, f.labels)
	in.Annotations, annotationsErr = pairs(field.Annotations, f.annotations)
	in.File, configErr = config.Read(tree.Disk{}, f.configName.name)
	in.NoProfile = f.noProfile
	in.FileIsNamed = f.configName.name != ""
	if !in.FileIsNamed {
		in.Nearest = &config.Nearest{}
	}
	f.warnOfDroppedConfigs()
	in.Unread = config.Unread(tree.Disk{}, ".")
	in.Manifests, manifestsErr = f.readManifests()
	return in, errors.Join(f.notEmpty(), labelsErr, annotationsErr, in.Validate(), configErr, manifestsErr)
}

func (f *labelFlags) notEmpty() error {
	names := []string{"namespace", "config", "profile", "from-manifests", "extension"}
	for _, w := range config.Words {
		names = append(names, w.Flag)
	}
	return notEmpty(f.cmd, names...)
}

func (f *labelFlags) warnOfDroppedConfigs() {
	var warnings finding.Problems
	for _, name := range f.configName.dropped {
		warnings.Addf(config.IgnoredConfig, finding.Pos{File: name},
			"to use both, name it under extends in "+f.configName.name,
			"this file is not read, because only the last --config counts")
	}
	f.cmd.PrintErr(warningText(f.cmd, warnings))
}

// given returns the value of a switch, or nil if it was not given.
func given(cmd *cobra.Command, name string) *bool {
	flag := cmd.Flags().Lookup(name)
	if flag == nil || !flag.Changed {
		return nil
	}
	return new(flag.Value.String() == "true")
}

// choices holds only the flags that were given, so that --pods=false can win over a config file.
func (f *labelFlags) choices() (c config.Choices) {
	changed := f.cmd.Flags().Changed
	if changed("namespace") || changed("any-namespace") || changed("edit-only") {
		c.Namespace = &strict.Text{Value: f.opts.Namespace}
		c.AnyNamespace = &f.opts.AnyNamespace
		c.EditOnly = &f.opts.EditOnly
	}
	for _, s := range config.Switches {
		if changed(s.Flag) {
			s.Set(&c, f.value(s.Flag) == "true")
		}
	}
	for _, w := range config.Words {
		if changed(w.Flag) {
			w.Set(&c, f.value(w.Flag))
		}
	}
	if f.modeIsView {
		c.InstallMode = nil
	}
	return c
}

func (f *labelFlags) value(flag string) string { return f.cmd.Flags().Lookup(flag).Value.String() }

func pairs(f *field.Field, args []string) (map[string]string, error) {
	out := map[string]string{}
	var errs []error
	for _, arg := range args {
		k, v, ok := strings.Cut(arg, "=")
		pos := finding.Pos{File: fmt.Sprintf("%s %q", f.Flag, arg)}
		switch earlier, seen := out[k]; {
		case !ok || (f == field.Labels && strings.Contains(v, "=")):
			errs = append(errs,
				finding.Errorf(pos, "write "+f.Flag+" key=value, once for each "+f.Noun, "not one key=value pair"))
		case seen && earlier != v:
			errs = append(errs, finding.Errorf(pos, "keep one of them", "%s is also given as %q", k, earlier))
		default:
			out[k] = v
		}
	}
	return out, errors.Join(errs...)
}

func (f *labelFlags) readManifests() (_ *sdk.Stream, err error) {
	var data []byte
	name := f.manifestsIn
	switch name {
	case "":
		return nil, nil
	case "-":
		name = "stdin"
		data, err = tree.ReadInput(name, f.cmd.InOrStdin())
	default:
		data, err = tree.Disk{}.ReadFile(name)
	}
	if err != nil {
		return nil, err
	}
	return sdk.Parse(name, data)
}

// notEmpty catches an unset shell variable, which would otherwise read as a flag not given.
func notEmpty(cmd *cobra.Command, names ...string) error {
	var errs []error
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			errs = append(errs, emptyValue(name))
		}
	}
	return errors.Join(errs...)
}

func emptyValue(flag string) error {
	return fmt.Errorf("--%s: the value is empty\n  fix: give a value, or leave the flag out", flag)
}
