package olm

import (
	"regexp"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
)

func TestWhoseNames(t *testing.T) {
	for _, tt := range []struct{ csv, version, ours, others string }{
		{
			"shop.v1.0.0",
			"1.0.0",
			"shop.v1.0.0 shop.v12.3.4-rc.1",
			"shop-extra.v1.0.0 shop.v1.2-plugin.v1.0.0 shop.vault.v1.0.0 shop.v2-plugin.v1.0.0 my-shop.v1.0.0 shopxv1.0.0",
		},
		{"k8s-1.2-tools.v0.1.0", "0.1.0", "k8s-1.2-tools.v0.2.0", "k8s-1.3-other.v0.1.0"},
		{"db.4.1.0-7", "4.1.0+7", "db.4.1.0-7 db.4.2.0", "db.x.4.1.0"},
		{"odd.v1.2-x", "1.2.0", "odd.v1.2-x odd.v1.3", "odd.v1.2-y.v1.0.0"},
		{"plain", "1.0.0", "plain", "plain.v2.0.0 plainer"},
	} {
		pattern := regexp.MustCompile(VersionsOf(label.Release{Name: tt.csv, Version: tt.version}).Pattern())
		for name := range strings.FieldsSeq(tt.ours) {
			if !pattern.MatchString(name) {
				t.Errorf("%s is not taken for a version of %s", name, tt.csv)
			}
		}
		for name := range strings.FieldsSeq(tt.others) {
			if pattern.MatchString(name) {
				t.Errorf("%s is taken for a version of %s", name, tt.csv)
			}
		}
	}
}

func TestWhichLabelsStateAVersion(t *testing.T) {
	r := VersionsOf(label.Release{Name: "shop.v1.0.0", Version: "1.0.0"})
	for pair, want := range map[string][2]bool{
		"app.kubernetes.io/version=1.0.0":  {true, true},
		"version=v1.0.0":                   {true, true},
		"csv=shop.v1.0.0":                  {true, true},
		"since=1.0.0":                      {true, false},
		"app.kubernetes.io/version=11.0.0": {true, false},
		"app.kubernetes.io/version=7":      {true, false},
		"helm.sh/chart=db-3.2.1":           {true, false},
		"app.kubernetes.io/version=stable": {false, false},
		"example.com/schema=1.10":          {false, false},
	} {
		k, v, _ := strings.Cut(pair, "=")
		if got := [2]bool{r.States(field.Labels, k, v), r.Follows(k, v)}; got != want {
			t.Errorf("%s: States and Follows are %v, want %v", pair, got, want)
		}
	}
}
