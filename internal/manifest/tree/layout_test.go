package tree

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

const (
	realCSV = "kind: ClusterServiceVersion\nspec: {install: {strategy: deployment}}\n"
	baseCSV = "kind: ClusterServiceVersion\nspec: {install: {strategy: '', spec: {deployments: null}}}\n"
)

func filesOf(contents map[string]string) Files {
	files := Files{}
	for name, content := range contents {
		files[name] = &File{Data: []byte(content)}
	}
	return files
}

func TestManifestsIn(t *testing.T) {
	const meta = "metadata/annotations.yaml"
	for rule, tt := range map[string]struct {
		files map[string]string
		want  string
	}{
		"the usual layout needs no metadata": {map[string]string{"manifests/a.yaml": realCSV}, "manifests"},
		"a flat layout":                      {map[string]string{meta: "", "a.yaml": realCSV}, "."},
		"a CSV in flow style counts": {
			map[string]string{meta: "", "a.yaml": "{spec: {install: {strategy: d}}, kind: " + csvKind + "}"},
			".",
		},
		"a mention of the kind is no CSV": {map[string]string{meta: "", "a.yaml": "owner:\n  kind: " + csvKind}, ""},
		"one folder below manifests": {
			map[string]string{meta: "", "manifests/stable/a.yaml": realCSV},
			"manifests/stable",
		},
		"a base is no bundle":            {map[string]string{meta: "", "manifests/x/a.yaml": baseCSV}, ""},
		"nor is one that has a strategy": {map[string]string{meta: "", "manifests/bases/a.yaml": realCSV}, ""},
		"nor one in config/manifests":    {map[string]string{"manifests/a.yaml": baseCSV}, ""},
		"a base does not hide a bundle": {
			map[string]string{meta: "", "manifests/bases/a.yaml": baseCSV, "manifests/stable/a.yaml": realCSV},
			"manifests/stable",
		},
	} {
		if got := ManifestsIn(filesOf(tt.files)); got != tt.want {
			t.Errorf("%s: got %q, want %q", rule, got, tt.want)
		}
	}
}

func TestAManifestIsKnownByParsing(t *testing.T) {
	for content, want := range map[string]bool{
		"\ufeffkind: ConfigMap\n":                      true,
		"{\n  \"kind\" : \"ConfigMap\"\n}\n":           true,
		"---\n{\n  kind: \"ConfigMap\",\n}\n":          true,
		"  kind: ConfigMap\n":                          true,
		"'kind': ConfigMap\n":                          true,
		"{\"a\": 1,\n \"b\": 2, \"kind\": \"Role\"}\n": true,
		"kind: ConfigMap\nbroken: [\n":                 true,
		"{\"nested\": {\n\"kind\": \"Role\"}}\n":       false,
		"reviewers: [a]\n":                             false,
	} {
		got, err := Read("b", filesOf(map[string]string{"metadata/a.yaml": "", "csv.yaml": realCSV, "x.yaml": content}))
		testutil.Check(t, err)
		if taken := got.Files["manifests/x.yaml"] != nil; taken != want {
			t.Errorf("%q is taken: %v", content, taken)
		}
	}
}

func TestABrokenFileThatMayBeAManifestIsRecorded(t *testing.T) {
	got, err := Read("b",
		filesOf(map[string]string{"metadata/a.yaml": "", "csv.yaml": realCSV, "x.yaml": "{ kind: Role, ["}))
	if err != nil || len(got.Doubtful) != 1 {
		t.Errorf("got %v, %v", got.Doubtful, err)
	}
}
