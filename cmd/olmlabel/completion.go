package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  olmlabel help expand"
		case "completion":
			cmd.Example = "  source <(olmlabel completion bash)"
			for _, shell := range cmd.Commands() {
				shell.Example = "  olmlabel completion " + shell.Name()
			}
		}
	}
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	// The flag exists.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// choose adds such a flag. The first word is its default.
func choose(cmd *cobra.Command, name, short, usage string, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	cmd.Flags().VarP(c, name, short, usage+": "+strings.Join(allowed, ", "))
	complete(cmd, name, allowed...)
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
