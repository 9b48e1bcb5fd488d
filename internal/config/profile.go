package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// Profile is a section that --profile lays over the rest of the file.
type Profile struct {
	Section
	Check Check `json:"check"`
}

func (p Profile) under(higher Profile) Profile {
	return Profile{Section: p.Under(higher.Section), Check: p.Check.under(higher.Check)}
}

// Profile returns the named profile. An empty name gives an empty profile.
func (f *File) Profile(name string) (Profile, error) {
	if name == "" {
		return Profile{}, nil
	}
	if f == nil {
		return Profile{}, finding.Errorf(finding.Pos{File: "--profile"}, "pass --config, or run this beside "+DefaultName,
			"there is no config file to take the profile %q from", name)
	}
	if profile, has := f.Profiles[name]; has {
		return profile, nil
	}
	fix := "add it under profiles"
	if len(f.Profiles) > 0 {
		fix = finding.Suggest(name, slices.Collect(maps.Keys(f.Profiles)))
	}
	return Profile{}, finding.Errorf(f.Pos, fix, "the file has no profile %q", name)
}

// OLMs returns those that a command for all operators is about: the one that a flag, the profile or the top level
// names, or else each.
func (in Inputs) OLMs() []olm.Target {
	file := cmp.Or(in.File, &File{})
	if named := cmp.Or(in.OLM, file.Profiles[in.Profile].OLM, file.OLM); named != nil {
		return []olm.Target{targets.Named(named.Value)}
	}
	return targets.All
}

// profileAfter returns the name of the profile that counts: the flag's, or else the last run's.
func (in Inputs) profileAfter(last Settings) string {
	if in.NoProfile {
		return ""
	}
	return cmp.Or(in.Profile, last.Profile)
}

// noteProfile tells of a profile that a bundle's lock file picks from a file that the caller named. Whoever can change
// the bundle can change that choice, and a profile can switch checks off.
func (in Inputs) noteProfile(last Settings) []finding.Problem {
	name := in.profileAfter(last)
	if !in.FileIsNamed || in.File == nil || in.Profile != "" || name == "" {
		return nil
	}
	return []finding.Problem{ProfileFromLock.At(cmp.Or(in.File.Profiles[name].Pos, in.File.Pos),
		"to make that choice yourself, pass --profile NAME or --no-profile",
		"the profile %q is used, because the bundle's lock file names it", name)}
}

// Check returns the config file's section for checks, merged with the check section of the chosen profile.
func (in Inputs) Check(last Settings) Check {
	file := cmp.Or(in.File, &File{})
	ofProfile := file.Profiles[in.profileAfter(last)].Check
	// A profile cannot hide that it was picked.
	ofProfile.Disable = slices.DeleteFunc(slices.Clone(ofProfile.Disable), func(name strict.Text) bool {
		return name.Value == ProfileFromLock.Name
	})
	return file.Check.under(ofProfile).under(in.Checks)
}
