package yamledit

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var addNames = Edit{Path: []string{"list"}, ItemKey: "name", Add: map[string]string{"new": "", "1": ""}}

var lists = []string{
	"a: 1\nz: 2\n", "z: 2", "list:\nz: 2\n", "list: [] # none\n", "list: null\n", "list:\n- name: own\n",
	"list:\n  - name: own # why\n\n# end\nz: 2\n",
	"list: [{name: own}]\n", "list:\n-\n  name: own\r\n", `{"a":1}`, `{"list":[]}`, `{"list": null}`,
	`{"list":[{"name":"own"}],"z":2}`,
	"{\n  \"a\": 1,\n  \"z\": 2\n}", "{\n  \"list\": [\n    {\n      \"name\": \"own\"\n    }\n  ]\n}",
}

func namesIn(data []byte) (names []string, err error) {
	var doc struct{ List []struct{ Name string } }
	err = k8syaml.Unmarshal(data, &doc)
	for _, item := range doc.List {
		names = append(names, item.Name)
	}
	slices.Sort(names)
	return names, err
}

func TestNamesJoinAListAndLeaveItExactly(t *testing.T) {
	for _, in := range lists {
		out, undos, err := mustParse(t, in).Apply([]Edit{addNames})
		testutil.Check(t, err)
		want, _ := namesIn([]byte(in))
		got, err := namesIn(out)
		if err != nil ||
			!slices.Equal(got, append([]string{"1", "new"}, want...)) ||
			json.Valid([]byte(in)) != json.Valid(out) {
			t.Errorf("%q became %q: %v", in, out, err)
		}
		if back, err := mustParse(t, string(out)).Revert(addNames.Path, undos[0]); err != nil || string(back.Bytes()) != in {
			t.Errorf("%q did not revert to %q: %v", out, in, err)
		}
	}
}

func TestAListThatCannotBeEditedIsAnError(t *testing.T) {
	for in, want := range map[string]string{
		"list: text\n":         "not a list",
		"list: &a []\nb: *a\n": "anchor",
		"b: &a []\nlist: *a\n": "anchor",
	} {
		if _, _, err := mustParse(t, in).Apply([]Edit{addNames}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", in, err)
		}
	}
}

// Whatever the input, the names are refused or arrive, and nothing panics.
func FuzzList(f *testing.F) {
	for _, seed := range lists {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		doc, err := Parse("f.yaml", []byte(in))
		if err != nil || !IsMap(doc.Root) {
			return
		}
		out, undos, err := doc.Apply([]Edit{addNames})
		if err != nil {
			return
		}
		whole := mustParse(t, string(out))
		if _, has := Names(Get(whole.Root, "list"), "name")["new"]; !has {
			t.Fatalf("the name did not arrive in %q", out)
		}
		back, err := whole.Revert(addNames.Path, undos[0])
		if err == nil && len(Items(Get(back.Root, "list"))) != len(Items(Get(doc.Root, "list"))) {
			t.Fatalf("%q reverts to %q", out, back.Bytes())
		}
	})
}

// OLM's parser and ours must read any text back, from an edit and from a generated file.
func FuzzText(f *testing.F) {
	for _, seed := range testutil.AwkwardTexts {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		want := map[string]map[string]string{"m": {"a": "b", "k": text}}
		generated, err := Marshal(want)
		testutil.Check(t, err)
		files := [][]byte{generated}
		for _, in := range []string{"m:\n  a: b\n", "m: {a: b}", `{"m": {"a": "b"}, "n": {"o": "\/\ud83d\ude00"}}`} {
			out, _, err := mustParse(t, in).Apply([]Edit{{Path: []string{"m"}, Add: map[string]string{"k": text}}})
			testutil.Check(t, err)
			files = append(files, out)
		}
		for _, data := range files {
			var got map[string]map[string]string
			err := utilyaml.Unmarshal(data, &got)
			if json.Valid(data) {
				err = json.Unmarshal(data, &got)
			}
			ours := Text(Get(mustParse(t, string(data)).Root, "m", "k"))
			if err != nil || got["m"]["k"] != text || ours != text {
				t.Fatalf("%q reads as %q and as %q: %v", data, got["m"]["k"], ours, err)
			}
		}
	})
}
