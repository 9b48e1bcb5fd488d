package report

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Row is an object on a cluster.
type Row struct {
	// Operator is the package. For what was left behind, it is whatever name a mark has, if any.
	Operator    string `json:"operator"`
	OLM         string `json:"olm,omitempty"`
	InstalledIn string `json:"installedIn,omitempty"`
	LeftBehind  bool   `json:"leftBehind,omitempty"`
	diag.Object
	KnownBy    string   `json:"knownBy"`
	SharedWith []string `json:"sharedWith"`
	// Missing and Differs hold keys.
	Missing []string `json:"missing"`
	Differs []string `json:"differs"`
}

// RowFormats lists those of Rows.
var RowFormats = []string{"text", "json", "csv"}

// Rows renders one line for each object.
func Rows(rows []Row, format string) (string, error) {
	switch format {
	case "json":
		return output.JSON(map[string][]Row{"objects": output.List(rows)})
	case "csv":
		return rowsAsCSV(rows)
	}
	var table strings.Builder
	table.WriteString("OPERATOR\tKIND\tNAMESPACE\tNAME\tKNOWN BY\tLACKS\n")
	for _, r := range rows {
		knownBy := r.KnownBy
		if len(r.SharedWith) > 0 {
			knownBy += ", shared"
		}
		operator := r.InstalledIn + "/" + r.Operator
		if r.LeftBehind {
			operator = strings.TrimSpace(r.Operator + " (left behind)")
		}
		cells := []string{
			operator, r.Kind, r.Namespace, r.Name, knownBy, strings.Join(slices.Concat(r.Missing, r.Differs), ","),
		}
		for i, cell := range cells {
			cells[i] = diag.OneLine(cmp.Or(cell, "-"))
		}
		table.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return diag.Printable(output.Align(table.String())), nil
}

func rowsAsCSV(rows []Row) (string, error) {
	records := [][]string{{
		"operator", "olm", "installedIn", "leftBehind", "apiVersion", "kind", "namespace", "name",
		"knownBy", "sharedWith", "missing", "differs",
	}}
	for _, r := range rows {
		record := []string{
			r.Operator, r.OLM, r.InstalledIn, strconv.FormatBool(r.LeftBehind), r.APIVersion, r.Kind, r.Namespace, r.Name,
			r.KnownBy, strings.Join(r.SharedWith, " "), strings.Join(r.Missing, " "), strings.Join(r.Differs, " "),
		}
		for i, cell := range record {
			record[i] = asText(cell)
		}
		records = append(records, record)
	}
	var out strings.Builder
	err := csv.NewWriter(&out).WriteAll(records)
	return diag.Printable(out.String()), err
}

// A spreadsheet may also split a line at semicolons.
var formulaStart = regexp.MustCompile(`(^|;)(\s*[=+\-@])`)

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string { return formulaStart.ReplaceAllString(diag.OneLine(cell), "$1'$2") }
