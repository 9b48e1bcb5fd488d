package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestHelpListsEveryCommandUnderAPerson(t *testing.T) {
	var grouped, all []string
	for _, g := range commandGroups {
		grouped = append(grouped, g.names...)
	}
	for _, cmd := range rootCommand().Commands() {
		all = append(all, cmd.Name())
	}
	same(t, "the commands", all, slices.Compact(slices.Sorted(slices.Values(grouped))))
	testutil.Matches(t, "the help", `(?s)author:\n  init .*maintainer:\n  check .*admin:\n  policy `, mustRun(t, "--help"))
}

func TestHelpHasAnExampleAndEveryFlagOnce(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		help := mustRun(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			lines := regexp.MustCompile(`(?m)^  (-\w,|   ) --`+f.Name+` `).FindAllString(help, -1)
			same(t, cmd.Name()+" --"+f.Name, 1, len(lines))
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(rootCommand())
}

func TestEachCommandLeadsWithTwoExamplesAndGroupsItsFlags(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		if cmd.Name() == "help" || cmd.Name() == "completion" {
			continue
		}
		help := mustRun(t, cmd.Name(), "--help")
		testutil.Matches(t, cmd.Name(), `^.+\n\nExamples:\n(  # .+\n  olmlabel .+\n){2}\n`, help)
		_, ungrouped, _ := strings.Cut(help, otherFlags)
		same(t, cmd.Name()+": without a group", []string{"--help", "--verbose"},
			regexp.MustCompile(`--[a-z-]+`).FindAllString(ungrouped, -1))
		for _, g := range ownFlags[cmd.Name()] {
			for _, name := range g.names {
				same(t, cmd.Name()+" takes --"+name, true, cmd.Flag(name) != nil)
			}
		}
		for _, example := range regexp.MustCompile(`olmlabel `+cmd.Name()+` ([^|\n]*)`).FindAllStringSubmatch(cmd.Example,
			-1) {
			testutil.Check(t, cmd.ParseFlags(strings.Fields(example[1])))
		}
	}
}

func flagTable(flags *pflag.FlagSet) string {
	table := "| Flag | Meaning |\n|---|---|\n"
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := "`" + strings.TrimSpace("--"+f.Name+" "+value) + "`"
		if f.Shorthand != "" {
			name += ", `-" + f.Shorthand + "`"
		}
		if !slices.Contains([]string{"", "false", "[]"}, f.DefValue) {
			usage += " (default: " + f.DefValue + ")"
		}
		if f.Name != "verbose" {
			table += "| " + name + " | " + strings.ReplaceAll(usage, "|", `\|`) + " |\n"
		}
	})
	if strings.Count(table, "\n") == 2 {
		return ""
	}
	return table + "\n"
}

// commandSection describes a command, and adds the shared flags that it takes to their groups.
func commandSection(cmd *cobra.Command, shared map[string]*pflag.FlagSet) string {
	own, groups := flagGroupsOf(cmd)
	ownTable := pflag.NewFlagSet("", pflag.ContinueOnError)
	ownTable.SortFlags = false
	for _, g := range own {
		ownTable.AddFlagSet(g.flags)
	}
	text := fmt.Sprintf("## %s\n\n    %s\n\n%s\n\n```sh\n%s\n```\n\n%s", cmd.Name(), cmd.UseLine(),
		cmp.Or(cmd.Long, cmd.Short+"."), regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, ""),
		flagTable(ownTable))
	var links []string
	for _, g := range groups[:len(groups)-1] { // the last has --help and --verbose
		shared[g.title].AddFlagSet(g.flags)
		var names []string
		g.flags.VisitAll(func(f *pflag.Flag) { names = append(names, "`--"+f.Name+"`") })
		links = append(links, fmt.Sprintf("- [%s](#%s): %s\n", g.title, anchorOf(g.title), strings.Join(names, ", ")))
	}
	if len(links) > 0 {
		text += "It also takes:\n\n" + strings.Join(links, "") + "\n"
	}
	return text
}

const commandsIntroduction = `# Commands and flags

<!-- Generated from the help texts by "make golden". -->

A BUNDLE is a folder in one of the [usual layouts](files.md#layouts-and-trees), a file or folder within such a folder, a
tree of bundles, or an [image](images.md). A flag wins over the [config file](config.md), also when it is set to false.
Every command takes ` + "`--verbose`" + `. [Output](output.md) has the formats and the exit codes.

`

func TestGoldenReferenceOfCommands(t *testing.T) {
	root := rootCommand()
	shared := map[string]*pflag.FlagSet{}
	for _, g := range sharedFlags {
		shared[g.title] = pflag.NewFlagSet("", pflag.ContinueOnError)
	}
	page := commandsIntroduction
	sections := ""
	described := map[string]bool{"help": true, "completion": true}
	for _, g := range commandGroups {
		var links []string
		for _, name := range g.names {
			cmd, _, err := root.Find([]string{name})
			testutil.Check(t, err)
			if !described[name] {
				sections += commandSection(cmd, shared)
			}
			described[name] = true
			if name != "help" && name != "completion" {
				links = append(links, "["+name+"](#"+name+")")
			}
		}
		page += "- " + g.title + ": " + strings.Join(links, ", ") + "\n"
	}
	page += "\n`olmlabel completion SHELL` prints a completion script.\n\n" + sections
	for _, g := range sharedFlags {
		page += "## " + g.title + "\n\n" + flagTable(shared[g.title])
	}
	requireCurrent(t, "docs/reference/commands.md", func(string) string { return strings.TrimSuffix(page, "\n") })
}
