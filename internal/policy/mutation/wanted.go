package mutation

import (
	"maps"
	"slices"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// wanted defines the values of a slot that the object should have. It returns "" if there are none.
func (b *builder) wanted(f field.Slot) string {
	t := b.Tables[f]
	if t == nil {
		return ""
	}
	declared := cel.Dict(t.Default, cel.Text)
	if len(t.Rows) > 0 {
		declared = b.lookUp(f, t)
	}
	return b.defineWanted(f, b.forInstalledVersion(f, declared))
}

// lookUp spells each set of values once. The default is the first.
func (b *builder) lookUp(f field.Slot, t *rules.Table) string {
	var sets []string
	for _, row := range t.All() {
		if literal := cel.Dict(row, cel.Text); !slices.Contains(sets, literal) {
			sets = append(sets, literal)
		}
	}
	index := map[string]int{}
	for key, row := range t.Rows {
		index[key.String()] = slices.Index(sets, cel.Dict(row, cel.Text))
	}
	return cel.Fill("${sets}[(${keys}.filter(k, k in ${rows}).map(k, ${rows}[k]) + [0])[0]]", cel.Parts{
		"keys": b.keys(),
		"rows": b.Define(f.Key()+"Rows", cel.Dict(index, strconv.Itoa)),
		"sets": b.Define(f.Key()+"Sets", cel.List(sets)),
	})
}

const entryKeys = `[variables.key] +
(!variables.ofEntry ? [] :
 object.kind.endsWith("Binding") ? object.?subjects.orValue([]).map(s, object.kind + "@" + string(s.name)) :
 [object.kind + "#" + string(variables.labels[?"olm.permissions.hash"].orValue("")), object.kind + "#"]) +
[string(object.kind)]`

// keys defines what the object is known by, from the most specific.
func (b *builder) keys() string {
	b.Define("key", cel.Key)
	if !slices.ContainsFunc(slices.Collect(maps.Values(b.Tables)), (*rules.Table).KnowsEntries) {
		return b.Define("keys", `[variables.key, string(object.kind)]`)
	}
	writers := olm.Writers{
		OfLabels: func() string { return b.managers(field.Slot{Field: field.Labels}) },
		Ours:     b.ourManagers(),
	}
	b.Define("ofEntry", b.recogniser.OfEntry(b.Operator, writers))
	return b.Define("keys", entryKeys)
}

// renewed is the value v with the installed version in place of the bundle's.
const renewed = `(v.contains(${csv}) ? v.replace(${csv}, variables.installed) : ` +
	`v.replace(${version}, variables.version))`

// forInstalledVersion lets the values that state a version follow the installed version, or leaves them out.
func (b *builder) forInstalledVersion(f field.Slot, declared string) string {
	versioned, following := b.versionValues(f)
	if len(versioned) == 0 {
		return declared
	}
	plain := b.Versions.PlainPattern()
	installed := b.Define("installed", olm.LatestCSV("variables.mine", plain))
	parts := cel.Parts{"csv": cel.Text(b.Versions.Name), "version": cel.Text(b.Versions.Version)}
	parts["holds"] = installed + " == " + parts["csv"] + ` || !(k + "=" + v in ` + cel.Set(versioned) + ")"
	if len(following) == 0 {
		parts["declared"] = b.Define("declared"+title(f), declared)
		return cel.Fill("${declared}.transformMap(k, v,\n  ${holds}, v)", parts)
	}
	b.Define("version", olm.VersionIn(installed, plain))
	parts["declared"] = b.Define("declared"+title(f), declared)
	parts["renewed"] = cel.Fill(renewed, parts)
	parts["follows"] = `k + "=" + v in ` + cel.Set(following) + ` && variables.version != ""`
	if f.Field == field.Labels {
		parts["follows"] += " &&\n    " + parts["renewed"] + ".size() <= 63"
	}
	return cel.Fill("${declared}.transformMap(k, v,\n  ${holds} ||\n    ${follows},\n  ${holds} ? v :\n    ${renewed})",
		parts)
}

// versionValues returns, as key=value, the values that state a version and those of them that can follow it.
func (b *builder) versionValues(f field.Slot) (versioned, following []string) {
	for _, row := range b.Tables[f].All() {
		for k, v := range row {
			if !b.Versions.States(f.Field, k, v) {
				continue
			}
			versioned = append(versioned, k+"="+v)
			if b.Versions.Follows(k, v) {
				following = append(following, k+"="+v)
			}
		}
	}
	return versioned, following
}
