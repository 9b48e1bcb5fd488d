package main

import (
	"fmt"
	"io"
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

// ownAnnotation marks a shared flag that a command counts among its own.
const ownAnnotation = "olmlabel/own"

// showFirst lists shared flags among a command's own: its users need those, or they mean something special there.
func showFirst(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().SetAnnotation(name, ownAnnotation, []string{}) // the flag exists
	}
}

// flagGroup is a group with those of its flags that a command takes.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

// flagGroupsOf returns a command's own flags first. The shared groups follow, unless they are empty.
func flagGroupsOf(cmd *cobra.Command) []flagGroup {
	groups := []flagGroup{{"Flags", pflag.NewFlagSet("", pflag.ContinueOnError)}}
	own := groups[0].flags
	placed := map[string]bool{}
	for _, shared := range sharedFlags {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		flags.SortFlags = false
		for _, name := range shared.names {
			if flag := cmd.Flags().Lookup(name); flag != nil && flag.Annotations[ownAnnotation] == nil {
				flags.AddFlag(flag)
				placed[name] = true
			}
		}
		if flags.HasFlags() {
			groups = append(groups, flagGroup{shared.title, flags})
		}
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !placed[flag.Name] {
			own.AddFlag(flag)
		}
	})
	own.AddFlagSet(cmd.InheritedFlags())
	return groups
}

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

// printUsage prints the part of a help text that follows the description.
func printUsage(cmd *cobra.Command) error {
	var out strings.Builder
	if cmd.HasSubCommands() {
		fmt.Fprintf(&out, "Usage:\n  %s COMMAND [flags]\n", cmd.CommandPath())
		for _, g := range commandGroupsOf(cmd) {
			fmt.Fprintf(&out, "\n%s:\n", g.title)
			for _, name := range g.names {
				child, _, _ := cmd.Find([]string{name}) // a test holds the groups to the commands
				fmt.Fprintf(&out, "  %-11s %s\n", name, child.Short)
			}
		}
	} else {
		fmt.Fprintf(&out, "Usage:\n  %s\n", cmd.UseLine())
	}
	fmt.Fprintf(&out, "\nExamples:\n%s\n", cmd.Example)
	for _, g := range flagGroupsOf(cmd) {
		fmt.Fprintf(&out, "\n%s:\n%s", g.title, g.flags.FlagUsagesWrapped(helpWidth))
	}
	if cmd.HasSubCommands() {
		fmt.Fprintf(&out, "\nRun \"%s COMMAND --help\" for a command's flags.\n", cmd.CommandPath())
	}
	_, err := io.WriteString(cmd.OutOrStderr(), out.String())
	return err
}
