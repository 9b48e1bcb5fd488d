package config_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func FuzzConfig(f *testing.F) {
	f.Add("formatVersion: 1\nlabels: {a: '{{.Version}}'}\npackages: {lamp: {namespace: a}}")
	f.Add("formatVersion: 1\ncheck: {severity: {drift: note}, exclude: ['a/*'], previous: 'git:v*'}")
	f.Add("formatVersion: 1\nprofiles: {a: &a {editOnly: true}, b: *a}\ndeployments: [{name: a, labels: {b: c}}]")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := config.Parse("olmlabel.yaml", []byte(text))
		if err == nil {
			_, err = config.Inputs{File: file}.Resolve("lamp", config.Settings{})
		}
		testutil.Same(t, "an error names its place and a fix", false, finding.Unexplained(err))
	})
}
