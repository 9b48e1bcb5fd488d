package report

import (
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/secret"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/report/output"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Manifests renders every object of an installation as a YAML stream.
func Manifests(in *plan.Installation) (string, error) {
	var out strings.Builder
	for _, o := range in.Objects {
		w, err := in.Whole(o)
		if err != nil {
			return "", err
		}
		out.WriteString("---\n")
		if w.LacksCertificate {
			out.WriteString("# The generated certificate is left empty.\n")
		}
		var file []byte
		if w.File != nil {
			file = in.Tree.Files[w.File.File].Data
		}
		hadValues, err := secret.Blank(w.Content.Object, file)
		if err != nil {
			return "", err
		}
		if hadValues {
			out.WriteString("# The values of the Secret are left empty.\n")
		}
		data, err := yamledit.MarshalTree(w.Content.Object)
		text := string(data)
		if err == nil && finding.Printable(text) != text { // JSON is YAML too, and escapes what would steer a terminal
			text, err = output.JSON(w.Content.Object)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}
