package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// inRepository makes a folder with these config files the working directory. It adds each one's first line.
func inRepository(t *testing.T, files testutil.Tree) {
	t.Helper()
	for name, text := range files {
		files[name] = "formatVersion: 1\n" + text
	}
	t.Chdir(files.Write(t, t.TempDir()))
}

func labelsOf(s Settings) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(s.Section.Labels)) {
		pairs = append(pairs, key+"="+s.Section.Labels[key].Value)
	}
	return strings.Join(pairs, ",")
}

func TestWhichSourceWins(t *testing.T) {
	inRepository(t, testutil.Tree{
		"base.yaml": `editOnly: true
labels: {a: base, b: base, c: base, d: base}
packages: {lamp: {labels: {c: base-lamp, d: base-lamp}}}
profiles: {own: {namespace: ns, labels: {d: base-own}, check: {require: [a]}}}
check: {portable: true}`,
		"op/olmlabel.yaml": `extends: ../base.yaml
labels: {b: op}
packages: {lamp: {labels: {e: op-lamp}}}
profiles: {own: {labels: {f: op-own}, check: {portable: false}}}`,
	})
	file, err := Read(tree.Disk{}, "op/olmlabel.yaml")
	testutil.Check(t, err)
	for _, tt := range []struct {
		rule, flag, recorded, labels string
		isPublic                     bool
	}{
		{"the file wins over its base", "", "", "a=base,b=op,c=base-lamp,d=base-lamp,e=op-lamp", true},
		{"a profile wins over a package", "own", "", "a=base,b=op,c=base-lamp,d=base-own,e=op-lamp,f=op-own", false},
		{"the last run's profile counts", "", "own", "a=base,b=op,c=base-lamp,d=base-own,e=op-lamp,f=op-own", false},
	} {
		in := Inputs{File: file, Profile: tt.flag}
		last := Settings{Profile: tt.recorded}
		s, err := in.Resolve("lamp", last)
		testutil.Check(t, err)
		testutil.Same(t, tt.rule, tt.labels, labelsOf(s))
		testutil.Same(t, tt.rule+": route", tt.isPublic, s.EditOnly)
		testutil.Same(t, tt.rule+": portable", tt.isPublic, in.Check(last).IsPortable())
		in.Checks.Portable = new(false)
		testutil.Same(t, tt.rule+": --portable=false", false, in.Check(last).IsPortable())
	}
}

func TestWhatCannotBeRead(t *testing.T) {
	inRepository(t, testutil.Tree{
		"a.yaml":      "extends: b/b.yaml",
		"b/b.yaml":    "extends: ../a.yaml",
		"self.yaml":   "extends: ./self.yaml",
		"lost.yaml":   "extends: gone.yaml",
		"folder.yaml": "extends: b",
		"child.yaml":  "extends: null.yaml",
		"null.yaml":   "labels: {a: ~}",
	})
	for name, want := range map[string]string{
		"a.yaml":      `b.yaml:2: the files extend each other in a circle: a.yaml, b.b.yaml, a.yaml`,
		"self.yaml":   `self.yaml:2: .* in a circle`,
		"lost.yaml":   `lost.yaml:2: cannot read gone.yaml, which this file extends`,
		"folder.yaml": `folder.yaml:2: cannot read b,`,
		"child.yaml":  `null.yaml:2: a is null`,
	} {
		_, err := Read(tree.Disk{}, name)
		testutil.Matches(t, name, want, fmt.Sprint(err))
	}
}

func TestWhichFileABundleTakes(t *testing.T) {
	for _, hasRoot := range []bool{false, true} {
		files := testutil.Tree{
			"alone/olmlabel.yaml":    "labels: {from: alone}",
			"alone/v2/olmlabel.yaml": "extends: ../olmlabel.yaml\nlabels: {from: v2}",
		}
		want := map[string]string{"alone/v1/bundle": "from=alone", "alone/v2": "from=v2"}
		if hasRoot {
			files["olmlabel.yaml"] = "labels: {from: root, root: x}"
			files["heir/olmlabel.yaml"] = "extends: ../olmlabel.yaml\nlabels: {from: heir}"
			want = map[string]string{
				"heir/bundle": "from=heir,root=x",
				"alone/v1":    "from=root,root=x note ignored-config",
				"other":       "from=root,root=x",
				"../outside":  "from=root,root=x",
			}
		}
		inRepository(t, files)
		root, err := Read(tree.Disk{}, "")
		testutil.Check(t, err)
		for dir, labels := range want {
			in, err := Inputs{File: root, Nearest: &Nearest{}}.For(tree.RealPath(dir))
			testutil.Check(t, err)
			s, err := in.Resolve("lamp", Settings{})
			testutil.Check(t, err)
			got := labelsOf(s)
			for _, w := range s.Warnings {
				got += fmt.Sprintf(" %s %s", w.Level(), w.Name())
			}
			testutil.Same(t, dir, labels, got)
		}
	}
}
