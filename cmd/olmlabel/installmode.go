package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/bundle"
)

// installMode is the flag of plan and verify.
type installMode struct {
	bundle.InstallMode
	cmd  *cobra.Command
	text string
}

func installModeFlag(cmd *cobra.Command, byDefault string) *installMode {
	m := &installMode{cmd: cmd}
	cmd.Flags().StringVar(&m.text, "install-mode", "", "one `mode`: AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b (default: "+byDefault+")")
	complete(cmd, "install-mode", "AllNamespaces", "OwnNamespace", "SingleNamespace=", "MultiNamespace=")
	return m
}

func (m *installMode) read() (err error) {
	if m.cmd.Flags().Changed("install-mode") {
		m.InstallMode, err = bundle.ParseInstallMode(m.text)
	}
	return err
}
