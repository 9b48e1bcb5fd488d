// Package lock reads and writes the record of what expand added to a bundle.
package lock

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Path is the lock file's place in a bundle.
const Path = tree.Lock

const (
	header = "# Written by olmlabel, which needs it to undo its last run. Commit it; do not edit it.\n" +
		"# If it conflicts in a merge, leave both sides in it, and run \"olmlabel expand\".\n"
	restore = "restore the lock file from version control, or start again from a bundle that was never expanded"
)

// Marshal returns the file's bytes.
func (l Lock) Marshal() ([]byte, error) {
	l.FormatVersion = format
	data, err := yamledit.MarshalLines(l.withLongValuesDigested())
	return append([]byte(header), data...), err
}

// IsOlderRecordOf reports whether the lock has an earlier format, and records the same run as another. It then lacks
// only what that format had no place for.
func (l *Lock) IsOlderRecordOf(run *Lock) bool {
	if l == nil || l.FormatVersion == format || l.Unfinished {
		return false
	}
	isSameEdit := func(a, b Edit) bool { return a.File == b.File && a.Path == b.Path && maps.Equal(a.Added, b.Added) }
	isSameStandIn := func(a, b StandIn) bool { return a.File == b.File && a.Exact == b.Exact }
	return slices.EqualFunc(l.Edits, run.Edits, isSameEdit) &&
		slices.EqualFunc(l.StandIns, run.StandIns, isSameStandIn) &&
		l.CSV == run.CSV && l.HasSettingsOf(run)
}

// HasSettingsOf reports whether two runs were given the same. A nil Lock records no run.
func (l *Lock) HasSettingsOf(run *Lock) bool {
	return l != nil && bytes.Equal(l.inputs(), run.inputs())
}

func (l *Lock) inputs() []byte {
	data, _ := json.Marshal([]any{l.Options, l.Profile, l.Config, l.Declared, l.Recovered}) // they are plain data
	return data
}

// Parse reads a lock file. It may come from anyone, so it can point only at stand-ins and at what olmlabel edits.
func Parse(name string, data []byte) (*Lock, error) {
	var l Lock
	if err := strict.Read(name, data, format, &l); err != nil {
		finding.Each(err, func(p *finding.Problem) {
			if !errors.Is(p, strict.ErrVersion) {
				p.What = "the lock file is damaged: " + p.What
				p.Fix = restore
			}
		})
		return nil, err
	}
	for _, s := range l.StandIns {
		if dir, _ := path.Split(s.File); dir != "manifests/" || strings.Contains(s.File, `\`) {
			return nil, finding.Errorf(s.Pos, restore, "the lock file lists %q, which is not in manifests/", s.File)
		}
	}
	for _, e := range l.Edits {
		if _, ok := e.Location(); !ok {
			return nil, finding.Errorf(e.Pos, restore, "the lock file lists an edit of %q, which olmlabel never edits", e.Path)
		}
	}
	if err := l.resolveTexts(); err != nil {
		return nil, err
	}
	return &l, nil
}

// Location returns the map that was edited.
func (e Edit) Location() (field.Location, bool) { return field.Locate(strings.Split(e.Path, ".")) }

// Between returns the lock for a bundle on its way from one state to another. Either may be nil.
func Between(from, to *Lock) Lock {
	var out Lock
	for _, l := range []*Lock{from, to} {
		if l != nil {
			standIns := slices.Concat(l.StandIns, out.StandIns)
			edits := slices.Concat(l.Edits, out.Edits)
			out = *l
			out.StandIns = standIns
			out.Edits = edits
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

// Prints returns the recorded fingerprints of each stand-in's file. A nil Lock has none.
func (l *Lock) Prints() map[string][]Print {
	out := map[string][]Print{}
	if l != nil {
		for _, s := range l.StandIns {
			out[s.File] = append(out[s.File], s.Print)
		}
	}
	return out
}

// RecordRelease sets Version if anything that the run wrote holds the release.
func (l *Lock) RecordRelease(release label.Spellings) {
	holdsRelease := slices.ContainsFunc(l.StandIns, func(s StandIn) bool { return s.Versionless != "" })
	for _, e := range l.Edits {
		for _, value := range e.Added {
			holdsRelease = holdsRelease || release.In(value)
		}
	}
	if holdsRelease && release.Version != "" {
		l.Version = slices.Compact([]string{release.Version, release.InLabel})
	}
}

// Release returns the spellings of the run's release, as far as any bump has left them in the lock file.
// Without a recorded version, it reads that off the CSV's name, by way of today's release.
func (l *Lock) Release(today label.Spellings) label.Spellings {
	switch {
	case len(l.Version) > 0:
		return label.Spellings{Name: l.CSV, Version: l.Version[0], InLabel: l.Version[len(l.Version)-1]}
	case l.CSV == today.Name:
		return today
	}
	return today.Named(l.CSV)
}
