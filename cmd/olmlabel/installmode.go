package main

import (
	"github.com/spf13/cobra"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// installMode is the flag of plan and verify.
type installMode struct {
	olm.InstallMode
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
		m.InstallMode, err = olm.ParseInstallMode(m.text)
	}
	return err
}
