package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// group is a part of a help text: a heading, and the names of its commands or flags.
type group struct {
	title string
	names []string
}

// commandGroups lists each person's commands, in the order in which that person needs them.
var commandGroups = []group{
	{"For an operator's author", []string{"init", "expand", "plan", "check", "diff", "revert"}},
	{"For a catalog's maintainer", []string{"check", "graph", "catalog", "render"}},
	{"For a cluster's admin", []string{"policy", "verify"}},
	{"For everyone", []string{"explain", "version", "completion", "help"}},
}

// sharedFlags lists the flags that several commands take. Help prints them after a command's own.
var sharedFlags = []group{
	{"Flags that declare labels", []string{
		"config", "profile", "no-profile", "label", "annotation", "from-manifests", "skip-kind", "spread", "pods",
	}},
	{"Flags that say where the bundle installs", []string{
		"namespace", "any-namespace", "edit-only", "service-accounts", "olm", "install-mode", "cert-provider",
	}},
	{"Flags for registries", []string{"use-http", "skip-tls-verify", "insecure-policy", "registry-timeout"}},
}

// ownFlags groups the flags that each command's users need first. A shared flag may be among them.
var ownFlags = map[string][]group{
	"init": {{"Flags for the new file", []string{"config", "in-place", "namespace", "any-namespace", "edit-only", "olm"}}},
	"expand": {
		{"Flags for a first run", []string{"label", "edit-only", "any-namespace", "namespace"}},
		{"Flags that say where the result goes", []string{"push", "output-dir", "dry-run"}},
	},
	"revert": {{"Flags that say where the result goes", []string{"push", "output-dir", "dry-run"}}},
	"plan": {
		{"Flags that choose the install", []string{"package", "install-mode", "install-namespace"}},
		{"Flags for the report", []string{"summary", "full", "output"}},
	},
	"check": {
		{"Flags that name the release before", []string{"previous", "since"}},
		{"Flags that set the bar", []string{"strict", "require", "portable", "olm"}},
		{"Flags for catalogs", []string{"package", "bundles", "pull"}},
		{"Flags that ask a cluster too", []string{"cluster", "install-namespace", "kubeconfig", "context"}},
		{"Flags for the report", []string{"output"}},
	},
	"diff": {
		{"Flags that name the release before", []string{"since", "bundles"}},
		{"Flags for the report", []string{"olm", "portable", "output"}},
	},
	"graph": {
		{"Flags that narrow the graph", []string{"package", "channel", "from"}},
		{"Flags that give the bundles' files", []string{"bundles", "pull"}},
		{"Flags for the report", []string{"olm", "output"}},
	},
	"catalog": {
		{"Flags that choose bundles", []string{"package", "channel", "versions", "heads"}},
		{"Flags that say what to do", []string{"push-to", "revert", "dry-run", "check"}},
	},
	"render": {{"Flags as opm has them", []string{
		"image-ref-template", "alpha-image-ref-template", "migrate", "migrate-level", "output",
	}}},
	"policy": {
		{"Flags that choose operators", []string{"all", "package", "extension", "pod-templates"}},
		{"Flags that fit the policy to the cluster", []string{"olm", "engine", "api-version"}},
		{"Flags for the output", []string{"output", "output-file"}},
	},
	"verify": {
		{"Flags that choose operators", []string{"all", "package", "namespace", "extension", "install-mode"}},
		{"Flags that change objects", []string{"fix", "overwrite", "remove", "undo", "dry-run"}},
		{"Flags for the report", []string{"strict", "list", "output"}},
		{"Flags that reach the cluster", []string{"kubeconfig", "context", "print-rbac", "secrets"}},
	},
}

// flagGroup is a group with those of its flags that a command takes.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

// flagGroupsOf returns the groups that are not empty. Each flag is in the first that names it, or else in the last.
func flagGroupsOf(cmd *cobra.Command) (own, shared []flagGroup) {
	placed := map[string]bool{}
	fill := func(groups []group) (out []flagGroup) {
		for _, g := range groups {
			flags := pflag.NewFlagSet("", pflag.ContinueOnError)
			flags.SortFlags = false
			for _, name := range g.names {
				if flag := cmd.Flag(name); flag != nil && !placed[name] {
					flags.AddFlag(flag)
					placed[name] = true
				}
			}
			if flags.HasFlags() {
				out = append(out, flagGroup{g.title, flags})
			}
		}
		return out
	}
	rest := group{title: otherFlags}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) { rest.names = append(rest.names, flag.Name) })
	}
	own = fill(ownFlags[cmd.Name()])
	return own, fill(append(slices.Clone(sharedFlags), rest))
}

const otherFlags = "Other flags"

// commandGroupsOf returns the groups of the root, or the one group of another command with subcommands.
func commandGroupsOf(cmd *cobra.Command) []group {
	if !cmd.HasParent() {
		return commandGroups
	}
	all := group{title: "Commands"}
	for _, child := range cmd.Commands() {
		all.names = append(all.names, child.Name())
	}
	return []group{all}
}

const helpWidth = 120

// printHelp starts from the task: what the command is for, and two examples.
func printHelp(cmd *cobra.Command, to io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s.\n\nExamples:\n%s\n", cmd.Short, cmd.Example)
	if cmd.HasSubCommands() {
		fmt.Fprintf(&out, "\nUsage:\n  %s COMMAND [flags]\n", cmd.CommandPath())
		for _, g := range commandGroupsOf(cmd) {
			fmt.Fprintf(&out, "\n%s:\n", g.title)
			for _, name := range g.names {
				child, _, _ := cmd.Find([]string{name}) // a test holds the groups to the commands
				fmt.Fprintf(&out, "  %-11s %s\n", name, child.Short)
			}
		}
	} else {
		fmt.Fprintf(&out, "\nUsage:\n  %s\n", cmd.UseLine())
	}
	if cmd.Long != "" {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(cmd.Long))
	}
	own, shared := flagGroupsOf(cmd)
	for _, g := range slices.Concat(own, shared) {
		fmt.Fprintf(&out, "\n%s:\n%s", g.title, g.flags.FlagUsagesWrapped(helpWidth))
	}
	if cmd.HasSubCommands() {
		fmt.Fprintf(&out, "\nRun \"%s COMMAND --help\" for a command's flags.\n", cmd.CommandPath())
	}
	_, err := io.WriteString(to, out.String())
	return err
}
