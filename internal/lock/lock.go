// Package lock reads and writes the record of what expand added to a bundle.
package lock

import (
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Path is the lock file's place in a bundle.
const Path = "metadata/olmlabel.lock.yaml"

const (
	formatVersion = 1
	header        = "# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.\n"
	restore       = "restore the lock file from version control, or start again from a bundle that was never expanded"
)

// Lock is the file's content. OLM and opm take a file in metadata/ for theirs if it has a top-level
// kind, annotations, dependencies or properties, so those names must never be used here.
type Lock struct {
	FormatVersion int       `json:"formatVersion"`
	CSV           string    `json:"csv"`
	Options       Options   `json:"options,omitzero"`
	StandIns      []StandIn `json:"standIns,omitempty"`
	Edits         []Edit    `json:"edits,omitempty"`
}

// Options are those of the run.
type Options struct {
	Labels          map[string]string `json:"labels,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	AnyNamespace    bool              `json:"anyNamespace,omitempty"`
	EditOnly        bool              `json:"editOnly,omitempty"`
	ServiceAccounts bool              `json:"serviceAccounts,omitempty"`
	Pods            bool              `json:"pods,omitempty"`
}

// StandIn is a file that the run created.
type StandIn struct {
	File        string `json:"file"`
	Fingerprint string `json:"fingerprint"`
}

// Edit is a label map that the run changed. Kind, Name and Deployment find it again after a rename or a move.
type Edit struct {
	File       string `json:"file"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Deployment string `json:"deployment,omitempty"`
	// Path is dotted, with list indexes as steps.
	Path string `json:"path"`
	yamledit.Undo
}

// Marshal returns the file's bytes in the current format.
func (l Lock) Marshal() ([]byte, error) {
	l.FormatVersion = formatVersion
	data, err := yaml.Marshal(l)
	return append([]byte(header), data...), err
}

// Parse reads a lock file. The name is used in errors.
func Parse(name string, data []byte) (*Lock, error) {
	doc, err := yamledit.Parse(name, data)
	if err != nil {
		return nil, err
	}
	switch version := yamledit.Get(doc.Root, "formatVersion"); yamledit.Text(version) {
	case fmt.Sprint(formatVersion):
	case "":
		return nil, diag.Errorf(doc.Pos(doc.Root), restore, "the lock file has no formatVersion")
	default:
		return nil, diag.Errorf(doc.Pos(version), "upgrade olmlabel",
			"the lock file has format version %s, and this olmlabel reads %d", yamledit.Text(version), formatVersion)
	}
	var l Lock
	if err := yaml.UnmarshalStrict(data, &l); err != nil {
		return nil, diag.Errorf(doc.Pos(doc.Root), restore, "the lock file is damaged: %v", err)
	}
	for i, s := range l.StandIns {
		if dir, _ := path.Split(s.File); dir != "manifests/" || strings.Contains(s.File, `\`) {
			return nil, diag.Errorf(doc.Pos(yamledit.Get(doc.Root, "standIns", fmt.Sprint(i))), restore,
				"the lock file lists %q, which is not in manifests/", s.File)
		}
	}
	return &l, nil
}
