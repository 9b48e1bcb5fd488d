package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/report/review"
)

// leaf is one scalar of a file.
type leaf struct {
	path  string
	value values.Value
	set   func(values.Value)
}

func leavesOf(at string, v values.Value, set func(values.Value)) (out []leaf) {
	switch v := v.(type) {
	case values.Map:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out = append(out, leavesOf(at+"/"+key, v[key], func(changed values.Value) { v[key] = changed })...)
		}
	case []values.Value:
		for i := range v {
			out = append(out, leavesOf(at+"/[]", v[i], func(changed values.Value) { v[i] = changed })...)
		}
	case string, bool, float64:
		out = append(out, leaf{at, v, set})
	}
	return out
}

// unread matches what no OLM and no catalog reads: a status, a namespace that OLM replaces, and the name of an
// install mode, which counts only where it is supported.
var unread = regexp.MustCompile(`^/(status/|metadata/(namespace|creationTimestamp)$|spec/installModes/\[\]/type$)`)

// change gives a leaf another value. It returns a text that the report must have, or "" for a number or a boolean.
func (l leaf) change() string {
	switch v := l.value.(type) {
	case bool:
		l.set(!v)
	case float64:
		l.set(v + 1)
	case string:
		l.set(v + "zq")
		return "zq"
	}
	return ""
}

// requireShown changes some values of a bundle, one at a time, and returns how many of those changes it could compare.
func requireShown(t *testing.T, files testutil.Tree, random *rand.Rand, tries int) (compared int) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return !slices.Contains([]string{"manifests", "metadata"}, path.Dir(name)) || !tree.IsYAML(name)
	})
	csv := slices.IndexFunc(names, func(name string) bool { return strings.Contains(files[name], "installModes") })
	for range tries {
		name := names[csv] // it has the most sorts of values
		if random.IntN(2) == 0 {
			name = names[random.IntN(len(names))]
		}
		var content values.Value
		testutil.Check(t, yaml.Unmarshal([]byte(files[name]), &content))
		leaves := leavesOf("", content, nil)
		leaves = slices.DeleteFunc(leaves, func(l leaf) bool { return unread.MatchString(l.path) })
		if len(leaves) == 0 {
			continue
		}
		withContent := func() testutil.Tree {
			data, err := json.Marshal(content)
			testutil.Check(t, err)
			out := maps.Clone(files)
			out[name] = string(data)
			return out
		}
		was := withContent()
		l := leaves[random.IntN(len(leaves))]
		mark := l.change()
		d, err := checked.Review(t, was, withContent(), "")
		if err != nil { // the change has broken the bundle, and the error says so
			continue
		}
		compared++
		text, err := review.Render(d, "text", true)
		testutil.Check(t, err)
		isHidden := len(d.DisplayOnly) > 0 || strings.Contains(text, "(hidden)")
		// The word that takes the place of a wildcard grants nothing new.
		isNarrower := l.value == "*" && strings.Contains(text, "Access lost")
		if (strings.Contains(text, "nothing else changes") && d.Old.Name == d.New.Name) ||
			(!strings.Contains(text, mark) && !isHidden && !isNarrower) {
			t.Errorf("%s: the change of %s from %.80v is not shown:\n%s", name, l.path, l.value, text)
		}
	}
	return compared
}

func TestEveryValueOfTheFixturesIsCompared(t *testing.T) {
	for _, name := range []string{"shop", "wiki", "backup"} {
		files := testutil.ReadTree(t, filepath.Join("..", "..", "testdata", name))
		compared := requireShown(t, files, rand.New(rand.NewPCG(1, 1)), 150)
		testutil.Same(t, fmt.Sprint(name, " has enough changes that compare, with ", compared), true, compared > 100)
	}
}

func TestEveryValueOfPublicBundlesIsCompared(t *testing.T) {
	_, dirs := testutil.PublicBundles(t)
	const largest = 300 << 10
	for i, dir := range dirs {
		files := testutil.ReadTree(t, dir)
		if len(strings.Join(slices.Collect(maps.Values(files)), "")) > largest {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
			t.Parallel()
			requireShown(t, files, rand.New(rand.NewPCG(uint64(i), 1)), 3)
		})
	}
}
