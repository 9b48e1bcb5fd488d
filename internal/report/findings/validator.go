package findings

import (
	"strings"

	"github.com/operator-framework/api/pkg/validation/errors"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Validator renders a report as operator-sdk expects it of an external validator.
func Validator(r Report) (string, error) {
	result := errors.ManifestResult{Name: "olmlabel", Errors: []errors.Error{}, Warnings: []errors.Error{}}
	for _, f := range r.All() {
		e := errors.Error{Type: errors.ErrorFailedValidation, Level: errors.LevelWarn, Field: f.Pos.String(),
			Detail: "[" + f.Name() + "] " + strings.ReplaceAll(f.What+"; fix: "+f.Fix, "\n", " ")}
		if r.Fails(f) {
			e.Level = errors.LevelError
		}
		if f.Level() != finding.Note {
			result.Add(e)
		}
	}
	return output.JSON(result)
}
