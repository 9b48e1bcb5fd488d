package report

import (
	"cmp"
	"encoding/csv"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Row is an object on a cluster.
type Row struct {
	// Operator is the package. For what was left behind, it is whatever name a mark has, if any.
	Operator    string `json:"operator"`
	OLM         string `json:"olm,omitempty"`
	InstalledIn string `json:"installedIn,omitempty"`
	LeftBehind  bool   `json:"leftBehind,omitempty"`
	finding.Object
	KnownBy    string   `json:"knownBy"`
	SharedWith []string `json:"sharedWith"`
	// Missing and Differs hold keys.
	Missing []string `json:"missing"`
	Differs []string `json:"differs"`
	// Package and Version are those of an installed operator.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	// MayBelongTo is set on an object whose operator is not known.
	MayBelongTo []string `json:"mayBelongTo,omitempty"`
	// Values has what the object has under each declared key, or nil if it lacks the key.
	Values map[string]*string `json:"values"`
	// PodsHaveValues is set on a Deployment for which anything is declared.
	PodsHaveValues *bool `json:"podsHaveValues,omitempty"`
}

// Keys returns the keys of all rows' values, in order.
func Keys(rows []Row) []string {
	keys := map[string]*string{}
	for _, r := range rows {
		maps.Copy(keys, r.Values)
	}
	return slices.Sorted(maps.Keys(keys))
}

// RowFormats lists the formats that Rows can print.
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
		if len(r.MayBelongTo) > 0 {
			operator = "(not known)"
		}
		cells := []string{
			operator, r.Kind, r.Namespace, r.Name, knownBy, strings.Join(slices.Concat(r.Missing, r.Differs), ","),
		}
		for i, cell := range cells {
			cells[i] = finding.OneLine(cmp.Or(cell, "-"))
		}
		table.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return finding.Printable(output.Align(table.String())), nil
}

var fixedColumns = []string{
	"operator", "olm", "installedIn", "leftBehind", "apiVersion", "kind", "namespace", "name",
	"knownBy", "sharedWith", "missing", "differs", "package", "version", "mayBelongTo", "podsHaveValues",
}

// rowsAsCSV has a column for each key after the fixed columns.
func rowsAsCSV(rows []Row) (string, error) {
	keys := Keys(rows)
	header := slices.Clone(fixedColumns)
	for _, key := range keys {
		if slices.Contains(fixedColumns, key) {
			key = "labels:" + key
		}
		header = append(header, key)
	}
	records := [][]string{header}
	for _, r := range rows {
		pods := ""
		if r.PodsHaveValues != nil {
			pods = strconv.FormatBool(*r.PodsHaveValues)
		}
		record := []string{
			r.Operator, r.OLM, r.InstalledIn, strconv.FormatBool(r.LeftBehind), r.APIVersion, r.Kind, r.Namespace, r.Name,
			r.KnownBy, strings.Join(r.SharedWith, " "), strings.Join(r.Missing, " "), strings.Join(r.Differs, " "),
			r.Package, r.Version, strings.Join(r.MayBelongTo, " "), pods,
		}
		for _, key := range keys {
			record = append(record, *cmp.Or(r.Values[key], new("")))
		}
		for i, cell := range record {
			record[i] = asText(cell)
		}
		records = append(records, record)
	}
	var out strings.Builder
	err := csv.NewWriter(&out).WriteAll(records)
	return finding.Printable(out.String()), err
}

// A spreadsheet may also split a line at semicolons.
var formulaStart = regexp.MustCompile(`(^|;)(\s*[=+\-@])`)

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string { return formulaStart.ReplaceAllString(finding.OneLine(cell), "$1'$2") }
