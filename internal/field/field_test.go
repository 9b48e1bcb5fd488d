package field_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
)

func TestLocateReversesPath(t *testing.T) {
	for _, f := range field.All {
		at, ok := field.Locate(f.Path(field.Manifest, 0))
		testutil.Same(t, f.Noun, true, ok && at.Field == f && at.Place == field.Manifest)
	}
	_, ok := field.Locate([]string{"spec", "selector", "matchLabels"})
	testutil.Same(t, "a selector is no field", false, ok)
}

func TestFill(t *testing.T) {
	for _, tt := range []struct {
		field            *field.Field
		key, value, want string
	}{
		{field.Labels, "a", "v{{.Version}}", `^v1\.0\.0 <nil>$`},
		{field.Labels, "a", "two words", "fix: "},
		{field.Annotations, "a", "two words", "^two words <nil>$"},
		{field.Labels, "olm.owner", "a", "OLM owns"},
		{field.PullSecrets, "Key", "", "not a Secret's name"},
	} {
		install := label.Install{Release: label.Release{Version: "1.0.0"}}
		got, err := tt.field.Fill(install, finding.Pos{}, tt.key, tt.value, false)
		testutil.Matches(t, tt.key+"="+tt.value, tt.want, fmt.Sprintf("%s %v", got, err))
	}
}

func TestWrittenBy(t *testing.T) {
	entries := []metav1.ManagedFieldsEntry{
		{Manager: "ours", FieldsV1: metav1.NewFieldsV1(`{"f:metadata": {"f:labels": {".": {}, "f:a": {}}}}`)},
		{Manager: "ours", FieldsV1: metav1.NewFieldsV1(`{"f:metadata": {"f:annotations": {"f:b": {}}}}`)},
		{Manager: "theirs", FieldsV1: metav1.NewFieldsV1(`{"f:metadata": {"f:labels": {"f:c": {}}}}`)},
	}
	testutil.Same(t, "our labels", map[string]bool{"a": true}, field.Labels.WrittenBy(entries, "ours"))
}
