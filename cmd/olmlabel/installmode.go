package main

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// view makes --install-mode pick what plan or verify looks at. It is then no option of the bundle's, and so
// counts on OLM v0 too.
func (f *labelFlags) view(byDefault string) {
	f.modeIsView = true
	f.cmd.Flags().Lookup("install-mode").Usage = "one `mode`: AllNamespaces, OwnNamespace, " +
		"SingleNamespace=a or MultiNamespace=a,b (default: " + byDefault + ")"
}

// mode returns the zero value if the flag is not given.
func (f *labelFlags) mode() (olm.InstallMode, error) {
	if !f.cmd.Flags().Changed("install-mode") {
		return olm.InstallMode{}, nil
	}
	return olm.ParseInstallMode(finding.Pos{File: "--install-mode"}, f.value("install-mode"))
}
