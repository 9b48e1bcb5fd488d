package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

const marker = "sesame"

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// plantedSecret returns a file with the word WORD at a random place in a Secret, in a random wrapping.
func plantedSecret(r *rand.Rand) string {
	copied := `'{"apiVersion":"v1","kind":"Secret","stringData":{"key":"WORD"}}'`
	value := pick(r, "WORD", "WORD", `"WORD"`, "*WORD", "[WORD]", "{a: {WORD: b}}", "!!int WORD", "a: WORD", "'WORD",
		"|\n      WORD\n      WORD", "&WORD WORD", "!!binary WORD!", "{? [WORD]: a}", "{~: WORD}")
	key := pick(r, "data", "stringData", "stringdata", "Data", "spec", "status")
	body := pick(r,
		key+":\n  key: "+value+"\n",
		key+": "+value+"\n",
		key+": {key:WORD}\n",
		"  annotations:\n    example.com/copy: "+pick(r, copied, value)+"\n",
		"  creationTimestamp: "+value+"\n",
		"  managedFields: [{manager: WORD}]\n")
	kind := pick(r, "kind: Secret", "kind: Secret", "kind: Secret", "kind: secret", "Kind: Secret")
	text := "apiVersion: v1\n" + kind + "\nmetadata:\n  name: login\n" + body
	indented := strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
	const other = "apiVersion: v1\nkind: %s\nmetadata:\n  name: other\n"
	text = pick(r, text, text, text,
		fmt.Sprintf(other, "List")+"items:\n- "+indented+"\n",
		fmt.Sprintf(other, "ConfigMap")+"---\n"+text,
		text+fmt.Sprintf(other, "Service"),
		fmt.Sprintf(other, "ConfigMap")+"data:\n  login.json: "+copied+"\n")
	// Where a later kind overrides the Secret's, JSON has no trace of that.
	if asJSON, _ := yaml.YAMLToJSON([]byte(text)); strings.Contains(string(asJSON), "ecret") && r.IntN(4) == 0 {
		return string(asJSON)
	}
	return text
}

func TestNoCommandPrintsASecretsValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const values = " --edit-only --label a=b --annotation c=d "
	for range 60 {
		planted := plantedSecret(r)
		file := pick(r, "manifests/login.yaml", "manifests/login.yaml", "manifests/login", "metadata/login.yaml")
		dir := t.TempDir()
		for name, version := range map[string]string{"old": "1.0.0", "new": "1.1.0"} {
			files := testutil.LampRelease(t, version, "")
			files[file] = strings.ReplaceAll(planted, "WORD", marker+name)
			files.Write(t, filepath.Join(dir, name))
		}
		testutil.Lamp().Write(t, filepath.Join(dir, "plain"))
		testutil.Tree{"a.yaml": "schema: olm.package\nname: a\n---\n" + strings.ReplaceAll(planted, "WORD", marker)}.
			Write(t, filepath.Join(dir, "catalog"))
		t.Chdir(dir)
		for _, command := range []string{
			"diff -o " + pick(r, "text", "markdown", "json") + " --olm " + pick(r, "v0", "v1") + " old new",
			"diff -o json " + pick(r, "plain new", "old plain"),
			"check -o " + pick(r, "text", "json", "sarif", "junit", "github") + values + "--previous old new",
			"check catalog",
			"plan -o " + pick(r, "table", "json") + values + "new",
			"plan -o manifests" + values + "new",
			"policy" + values + "new",
			"expand --dry-run" + values + "new",
			"expand --dry-run --from-manifests new/" + file + values + "plain",
			"expand" + values + "new",
			"revert --dry-run new",
			"render" + values + "old",
		} {
			stdout, stderr, err := olmlabel(t, append(strings.Fields(command), "--verbose")...)
			if strings.HasPrefix(command, "render") { // it prints the bundle itself
				stdout = ""
			}
			if all := fmt.Sprint(stdout, stderr, err); strings.Contains(all, marker) {
				t.Fatalf("%s, with this in %s:\n%s\nprints:\n%s", command, file, planted, all)
			}
		}
	}
}

func TestADryRunBesideASecretStillApplies(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("there is no git")
	}
	const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  key: " + marker + "\n"
	files := testutil.Lamp().With(secret)
	want := files.Write(t, t.TempDir())
	t.Chdir(files.Write(t, t.TempDir()))
	expand := []string{"expand", "--edit-only", "--label", "a=b", "--annotation", "c=d"}
	mustRun(t, append(expand, want)...)
	patch := filepath.Join(t.TempDir(), "patch")
	testutil.Check(t, os.WriteFile(patch, []byte(mustRun(t, append(expand, "--dry-run", ".")...)), 0o644))
	testutil.Git(t, ".", "apply", "-p0", patch)
	testutil.Same(t, "the patched files", testutil.ReadTree(t, want), testutil.ReadTree(t, "."))
}
