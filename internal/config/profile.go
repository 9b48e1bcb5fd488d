package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
)

// Profile is a section that --profile lays over the rest of the file.
type Profile struct {
	Section
	Check Check `json:"check"`
}

func (p Profile) under(higher Profile) Profile {
	return Profile{Section: p.Section.Under(higher.Section), Check: p.Check.under(higher.Check)}
}

// Profile returns that of a name, which is empty for none.
func (f *File) Profile(name string) (Profile, error) {
	if name == "" {
		return Profile{}, nil
	}
	if f == nil {
		return Profile{}, diag.Errorf(diag.Pos{File: "--profile"}, "pass --config, or run this beside "+DefaultName,
			"there is no config file to take the profile %q from", name)
	}
	if profile, has := f.Profiles[name]; has {
		return profile, nil
	}
	fix := "add it under profiles"
	if len(f.Profiles) > 0 {
		fix = diag.Suggest(name, slices.Collect(maps.Keys(f.Profiles)))
	}
	return Profile{}, diag.Errorf(f.Pos, fix, "the file has no profile %q", name)
}

// Check returns the config file's section for checks. Without --profile, that of the last run counts.
func (in Inputs) Check(last Settings) Check {
	file := cmp.Or(in.File, &File{})
	return file.Check.under(file.Profiles[cmp.Or(in.Profile, last.Profile)].Check)
}
