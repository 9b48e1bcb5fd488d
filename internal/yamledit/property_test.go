package yamledit

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// Valid label text that some YAML version reads as something else.
var awkward = strings.Fields("y N yes On off true NULL 1 1.10 1e3 0x1F 0o14 017 1_000 2026-01-01 1.2.3 a a.b-c_d NaN")

type sample struct {
	M struct {
		Annotations map[string]string `json:"annotations,omitempty" yaml:"annotations,omitempty"`
		Labels      map[string]string `json:"labels,omitempty" yaml:"labels,omitempty"`
		Name        string            `json:"name" yaml:"name"`
	} `json:"m" yaml:"m"`
	Z []string `json:"z" yaml:"z"`
}

func randomLabels(r *rand.Rand, n int) map[string]string {
	var out map[string]string
	for range n {
		if out == nil {
			out = map[string]string{}
		}
		out[awkward[r.IntN(len(awkward))]] = awkward[r.IntN(len(awkward))]
	}
	return out
}

func randomText(t *testing.T, r *rand.Rand, s sample) string {
	var text strings.Builder
	if r.IntN(3) == 0 {
		enc := json.NewEncoder(&text)
		enc.SetIndent("", []string{"", "  ", "\t"}[r.IntN(3)])
		testutil.Check(t, enc.Encode(s))
	} else {
		var n yaml.Node
		testutil.Check(t, n.Encode(s))
		for _, path := range [][]string{{"m"}, labelsPath} {
			if m := Get(&n, path...); m != nil && r.IntN(4) == 0 {
				m.Style = yaml.FlowStyle
			}
		}
		enc := yaml.NewEncoder(&text)
		enc.SetIndent(2 + r.IntN(4))
		testutil.Check(t, enc.Encode(&n))
	}
	out := text.String()
	if r.IntN(3) == 0 {
		out = strings.ReplaceAll(out, "\n", "\r\n")
	}
	if r.IntN(3) == 0 {
		out = strings.TrimSpace(out)
	}
	return out
}

// OLM's own parser is the judge of what an edited file says.
func TestRandomEditsMeanWhatWasAskedAndRevertExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var want sample
		want.M.Name = "ünï # {"
		want.Z = []string{"x"}
		want.M.Annotations = map[string]string{"note": "two\n# lines\n"}
		want.M.Labels = randomLabels(r, r.IntN(3))
		in := randomText(t, r, want)

		add := randomLabels(r, 1+r.IntN(3))
		add["example.com/empty"] = ""
		maps.DeleteFunc(add, func(k, _ string) bool { return want.M.Labels[k] != "" })
		out, undos, err := mustParse(t, in).Narrow("m").Apply([]Edit{{Path: labelsPath, Add: add}})
		if err != nil {
			t.Fatalf("%v in\n%s", err, in)
		}

		var got sample
		asJSON, err := k8syaml.YAMLToJSON(out)
		testutil.Check(t, err)
		testutil.Check(t, json.Unmarshal(asJSON, &got))
		maps.Copy(add, want.M.Labels)
		want.M.Labels = add
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-want +got):\n%s\nin\n%s", diff, out)
		}
		back, err := mustParse(t, string(out)).Revert(labelsPath, undos[0])
		if err != nil || string(back.Bytes()) != in {
			t.Fatalf("Revert of\n%s\ndid not give back\n%s\nerror: %v", out, in, err)
		}
	}
}

// Whatever the input, an edit is refused or arrives, and nothing panics.
func FuzzApply(f *testing.F) {
	for _, seed := range []string{
		"m:\n  labels:\n    a: b\n", `{"m": {"labels": {"a": "b"}}}`, "m:\n  labels: &a {}\nb: *a\n",
		"s: &s {a: b}\nm:\n  labels: *s\n", "m: {}\n", "- a\n", "m:\n  ? labels\n  : ~\n", "m:\n  a: |\n    x\n",
		"!0\n  ?", "m:\n  a: \"x\n  # y\"\n  z: 1\n", "a: |+\n  x\n\nm:\n  # c\n  z: [1,\n  2]\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		doc, err := Parse("f.yaml", []byte(in))
		if err != nil || doc.Root == nil {
			return
		}
		if _, has := Strings(Get(doc.Root, labelsPath...))["k"]; has {
			return
		}
		out, undos, err := doc.Narrow("m").Apply([]Edit{addKV})
		if err != nil {
			return
		}
		whole := mustParse(t, string(out))
		want := plain(doc.Root)
		mapAt(want, labelsPath)["k"] = "v"
		if diff := cmp.Diff(want, plain(whole.Root)); diff != "" {
			t.Fatalf("a full parse of %q differs (-want +got):\n%s", out, diff)
		}
		if got := Strings(Get(whole.Root, labelsPath...))["k"]; got != "v" {
			t.Fatalf("the label did not arrive in %q", out)
		}
		if back, err := whole.Revert(labelsPath, undos[0]); err == nil && Strings(Get(back.Root, labelsPath...))["k"] != "" {
			t.Fatalf("the label stayed in %q", back.Bytes())
		}
	})
}

const crdHead = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: x\n"

var crdSpec = "spec:\n  # " + strings.Repeat("x", skimFrom) + "\n  group: x\n"

func TestAnOrdinaryCRDIsSkimmed(t *testing.T) {
	for _, in := range []string{
		crdHead + crdSpec,
		"\ufeff---\n" + crdHead + crdSpec + "status: {}",
		strings.ReplaceAll(crdHead+crdSpec, "\n", "\r\n"),
	} {
		if doc := SkimCRD("f.yaml", []byte(in)); doc == nil || Get(doc.Root, "spec") != nil || string(doc.Bytes()) != in {
			t.Errorf("%.60q was not skimmed, or lost bytes", in)
		}
	}
}

// Whatever surrounds the spec, a skim sees the metadata that a full parse does, or gives up.
func FuzzSkim(f *testing.F) {
	for _, seed := range [][2]string{
		{crdHead, ""}, {crdHead, "metadata:\n  name: y\n"}, {crdHead, "---\nkind: Other\n"}, {crdHead + "---\n", ""},
		{crdHead + "  labels: &a {b: c}\n", "  d: *a\n"}, {crdHead + "  a: \"open\n", "  \"\n"},
		{crdHead, "  a: b\rmetadata: {}\n"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, head, tail string) {
		in := []byte(head + crdSpec + tail)
		skimmed := SkimCRD("f.yaml", in)
		full, err := Parse("f.yaml", in)
		if skimmed == nil || err != nil {
			return
		}
		diff := cmp.Diff(plain(Get(full.Root, "metadata")), plain(Get(skimmed.Root, "metadata")))
		if diff != "" || full.NextLine != 0 || Get(full.Root, "spec") == nil {
			t.Fatalf("a full parse of %q + spec + %q differs:\n%s", head, tail, diff)
		}
	})
}
