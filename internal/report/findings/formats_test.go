package findings

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/validation/errors"
	schema "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

const hostile = "a \"b\" <c> & ]]> 100%\n::error::forged\r\x1b[2J"

var (
	drift = finding.OfLabels.Declare(finding.Check{Name: "drift", Severity: finding.Error, Finds: "Drift.",
		Fix: "Expand."})
	instanceOnCRD = finding.OfLabels.Declare(finding.Check{Name: "instance-on-crd", Severity: finding.Warning,
		Finds: "A label."})
)

var sample = Report{Result: finding.Result{Entries: []finding.Entry{
	{Path: "my bundle", Findings: []finding.Problem{
		drift.At(finding.Pos{File: "my bundle/a,b:c#.yaml", Line: 7}, "mend it", "%s", hostile),
		instanceOnCRD.At(finding.Pos{File: "my bundle/crd.yaml", Line: 3}, "mend it", "a warning"),
		finding.CannotRun.At(finding.Pos{File: "docker://example.com/b:v1"}, "mend it", "no line"),
	}},
	{Path: "clean"},
}}}

func render(t *testing.T, r Report, format string) string {
	t.Helper()
	out, err := r.Render(format)
	testutil.Check(t, err)
	return out
}

func decodeStrictly[T any](t *testing.T, text string) (v T) {
	t.Helper()
	dec := json.NewDecoder(strings.NewReader(text))
	dec.DisallowUnknownFields()
	testutil.Check(t, dec.Decode(&v))
	return v
}

// sarifSchema takes OASIS's schema from the source of go-sarif, whose own Validate checks its structs and not our text.
func sarifSchema(t *testing.T) func(text string) error {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}",
		reflect.TypeFor[schema.Report]().PkgPath()).Output()
	testutil.Check(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	testutil.Check(t, err)
	doc, err := jsonschema.UnmarshalJSON(
		bytes.NewReader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')]))
	testutil.Check(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	testutil.Check(t, compiler.AddResource("sarif.json", doc))
	compiled, err := compiler.Compile("sarif.json")
	testutil.Check(t, err)
	return func(text string) error {
		v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		testutil.Check(t, err)
		return compiled.Validate(v)
	}
}

func TestSARIFMatchesItsSchema(t *testing.T) {
	text := render(t, sample, "sarif")
	validate := sarifSchema(t)
	testutil.Check(t, validate(text))
	testutil.Check(t, validate(render(t, Report{}, "sarif")))
	if validate(strings.Replace(text, `"startLine": 7`, `"startLine": 0`, 1)) == nil {
		t.Error("the schema accepts line 0, so it checks nothing")
	}
	log := decodeStrictly[schema.Report](t, text)
	result := log.Runs[0].Results[0]
	at := result.Locations[0].PhysicalLocation
	if *at.ArtifactLocation.URI != "my%20bundle/a,b:c%23.yaml" ||
		*at.Region.StartLine != 7 ||
		!strings.HasPrefix(*result.Message.Text, hostile) {
		t.Errorf("wrong result in %s", text)
	}
}

func TestJUnit(t *testing.T) {
	for failures, strict := range map[int]bool{1: false, 2: true} {
		r := sample
		r.Strict = strict
		var got junitSuites
		testutil.Check(t, xml.Unmarshal([]byte(render(t, r, "junit")), &got))
		if want := (junitCounts{Tests: 4, Failures: failures, Errors: 1}); got.junitCounts != want {
			t.Errorf("strict %v: got %+v, want %+v", strict, got.junitCounts, want)
		}
		// XML cannot hold an escape character at all.
		if want := strings.ReplaceAll(hostile, "\x1b", "\uFFFD"); got.Suites[0].Cases[0].Failure.Message != want {
			t.Errorf("got the message %q", got.Suites[0].Cases[0].Failure.Message)
		}
	}
}

func TestGitHubKeepsTextInItsAnnotation(t *testing.T) {
	lines := strings.FieldsFunc(render(t, sample, "github"), func(r rune) bool { return r == '\n' || r == '\r' })
	const want = "::error file=my bundle/a%2Cb%3Ac#.yaml,line=7,title=olmlabel drift::my bundle/a,b:c#.yaml:7: " +
		"a \"b\" <c> & ]]> 100%25%0A::error::forged%0D"
	if len(lines) != 4 || !strings.HasPrefix(lines[0], want) || !strings.HasPrefix(lines[2], "::warning ") {
		t.Errorf("got %q", lines)
	}
}

func TestTextHasColourOnlyIfAsked(t *testing.T) {
	plain := render(t, sample, "text")
	if strings.Contains(plain, "\x1b") || !strings.HasSuffix(plain, "2 bundles: 2 errors, 1 warning\n") {
		t.Errorf("got %q", plain)
	}
	r := sample
	r.Colour = true
	coloured := render(t, r, "text")
	if !strings.Contains(coloured, "\x1b[1;31merror\x1b[0m") || strings.Contains(coloured, "\x1b[2J") {
		t.Errorf("got %q", coloured)
	}
}

func TestJSON(t *testing.T) {
	got := decodeStrictly[jsonReport](t, render(t, sample, "json"))
	first := JSON{"drift", finding.Error, "my bundle/a,b:c#.yaml", 7, hostile, "mend it", "", finding.Subject{}}
	if got.Errors != 2 || got.Warnings != 1 || got.Bundles[0].Findings[0] != first || got.Bundles[1].Findings == nil {
		t.Errorf("got %+v", got)
	}
}

func TestValidatorHasNoUnknownField(t *testing.T) {
	text, err := Validator(sample)
	testutil.Check(t, err)
	if got := decodeStrictly[errors.ManifestResult](t, text); len(got.Errors) != 2 || len(got.Warnings) != 1 {
		t.Errorf("got %+v", got)
	}
}
