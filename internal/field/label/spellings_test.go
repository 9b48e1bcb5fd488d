package label

import (
	"testing"
)

func spellings(version string) Spellings {
	return Release{Name: "kite.v" + version, Version: version}.Spellings()
}

func TestWhatABumpMakesOfAText(t *testing.T) {
	for rule, tt := range map[string]struct {
		from, to, text, bumped string
		want                   bool
	}{
		"the version is replaced":             {"1.0.0", "77.0.0", "v1.0.0-beta", "v77.0.0-beta", true},
		"so is the name":                      {"1.0.0", "2.0.0", "kite.v1.0.0", "kite.v2.0.0", true},
		"a candidate becomes its release":     {"1.0.0-rc.1", "1.0.0", "1.0.0-rc.1", "1.0.0", true},
		"a label spells + as _":               {"1.0.0", "1.0.1+b", "1.0.0", "1.0.1_b", true},
		"without a bump, a change is an edit": {"1.0.0", "1.0.0", "1.0.0-beta", "1.0.0", false},
		"a change besides the bump is too":    {"1.0.0", "2.0.0", "1.0.0-beta", "2.0.0", false},
		"another version is not the old one":  {"1.0.0", "2.0.0", "3.2.1", "2.0.0", false},
	} {
		if got := spellings(tt.from).Becomes(spellings(tt.to), tt.text, tt.bumped); got != tt.want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}

func TestAnotherReleaseByItsName(t *testing.T) {
	for name, want := range map[string]string{"kite.v0.9.0-rc.1": "0.9.0-rc.1", "other.v1.0.0": ""} {
		if got := spellings("1.0.0").Named(name).Version; got != want {
			t.Errorf("%s has the version %q, want %q", name, got, want)
		}
	}
}
