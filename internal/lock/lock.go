// Package lock reads and writes the record of what expand added to a bundle.
package lock

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/folded"
	"github.com/olmlabel/olmlabel/internal/strict"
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
// kind, annotations, dependencies or properties, so those names must never be used here. It holds no
// hash of the author's files, so that it changes only when the labels do.
type Lock struct {
	FormatVersion int    `json:"formatVersion"`
	CSV           string `json:"csv"`
	// Unfinished is set while files are being replaced. The lists then cover the old state and the new.
	Unfinished bool             `json:"unfinished,omitempty"`
	Options    Options          `json:"options,omitzero"`
	Config     *config.Settings `json:"config,omitempty"`
	Recovered  []folded.Labels  `json:"recovered,omitempty"`
	StandIns   []StandIn        `json:"standIns,omitempty"`
	Edits      []Edit           `json:"edits,omitempty"`
}

// Options are those of the run.
type Options struct {
	Labels          map[string]string `json:"labels,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	AnyNamespace    bool              `json:"anyNamespace,omitempty"`
	EditOnly        bool              `json:"editOnly,omitempty"`
	ServiceAccounts bool              `json:"serviceAccounts,omitempty"`
	Pods            bool              `json:"pods,omitempty"`
	SkipKinds       []string          `json:"skipKinds,omitempty"`
}

// StandIn is a file that the run created.
type StandIn struct {
	strict.At
	File        string `json:"file"`
	Fingerprint string `json:"fingerprint"`
}

// Edit is a label map that the run changed. Kind, Name and Deployment find it again after a rename or a move.
type Edit struct {
	strict.At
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

var labelMap = regexp.MustCompile(`^(metadata\.labels|spec\.install\.spec\.deployments\.\d+\.(label|spec\.template\.metadata\.labels))$`)

// Parse reads a lock file. It may come from anyone, so it can point only at stand-ins and label maps.
func Parse(name string, data []byte) (*Lock, error) {
	var l Lock
	if err := strict.Read(name, data, formatVersion, &l); err != nil {
		diag.Each(err, func(p *diag.Problem) {
			if !strings.Contains(p.Fix, "upgrade") {
				p.What, p.Fix = "the lock file is damaged: "+p.What, restore
			}
		})
		return nil, err
	}
	for _, s := range l.StandIns {
		if dir, _ := path.Split(s.File); dir != "manifests/" || strings.Contains(s.File, `\`) {
			return nil, diag.Errorf(s.Pos, restore, "the lock file lists %q, which is not in manifests/", s.File)
		}
	}
	for _, e := range l.Edits {
		if !labelMap.MatchString(e.Path) {
			return nil, diag.Errorf(e.Pos, restore, "the lock file lists an edit of %q, which is not a label map", e.Path)
		}
	}
	return &l, nil
}

// Between returns the lock for a bundle on its way from one state to another. Either may be nil.
func Between(from, to *Lock) Lock {
	var out Lock
	for _, l := range []*Lock{from, to} {
		if l != nil {
			standIns, edits := slices.Concat(l.StandIns, out.StandIns), slices.Concat(l.Edits, out.Edits)
			out = *l
			out.StandIns, out.Edits = standIns, edits
		}
	}
	out.Unfinished = true
	return out
}

// Lists reports whether the run made or edited a file. A nil Lock lists none.
func (l *Lock) Lists(file string) bool {
	return l != nil && (slices.ContainsFunc(l.StandIns, func(s StandIn) bool { return s.File == file }) ||
		slices.ContainsFunc(l.Edits, func(e Edit) bool { return e.File == file }))
}

// Fingerprints returns those on record for each stand-in's file. A nil Lock has none.
func (l *Lock) Fingerprints() map[string][]string {
	out := map[string][]string{}
	if l != nil {
		for _, s := range l.StandIns {
			out[s.File] = append(out[s.File], s.Fingerprint)
		}
	}
	return out
}
