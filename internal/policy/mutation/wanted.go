package mutation

import (
	"fmt"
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
	keys := b.keys()
	rows := b.Define(f.Key()+"Rows", cel.Dict(index, strconv.Itoa))
	return fmt.Sprintf("%s[(%s.filter(k, k in %s).map(k, %[3]s[k]) + [0])[0]]",
		b.Define(f.Key()+"Sets", "["+cel.Wrap(sets)+"]"), keys, rows)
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

// During an upgrade, and on a CRD after it, there are two CSVs. The later one is installed.
const installed = `variables.mine.size() == 0 ? "" :
variables.mine.all(name, name == variables.mine[0]) ? variables.mine[0] :
!variables.mine.all(name, name.matches(%[1]s)) ? "" :
variables.mine.filter(a, variables.mine.all(b,
  !semver((b + "-0").find(%[2]s)).isGreaterThan(semver((a + "-0").find(%[2]s)))))[0]`

// forInstalledVersion lets the values that state a version follow it, or leaves them out.
func (b *builder) forInstalledVersion(f field.Slot, declared string) string {
	versioned, following := b.versionValues(f)
	if len(versioned) == 0 {
		return declared
	}
	v := b.Versions
	plain := cel.Text(b.Versions.PlainPattern())
	withRelease := cel.Text(olm.PlainVersion + "-[0-9]+")
	isThis := b.Define("installed", fmt.Sprintf(installed, plain, withRelease)) + " == " + cel.Text(v.Name)
	keep := fmt.Sprintf(`%s || !(k + "=" + v in %s)`, isThis, cel.Set(versioned))
	if len(following) == 0 {
		return fmt.Sprintf("%s.transformMap(k, v,\n  %s, v)", b.Define("declared"+title(f), declared), keep)
	}
	b.Define("version",
		fmt.Sprintf(`variables.installed.matches(%s) ? (variables.installed + "-0").find(%s).split("-")[0] : ""`,
			plain, withRelease))
	renewed := fmt.Sprintf(
		`(v.contains(%[1]s) ? v.replace(%[1]s, variables.installed) : v.replace(%[2]s, variables.version))`,
		cel.Text(v.Name), cel.Text(v.Version))
	follows := `k + "=" + v in ` + cel.Set(following) + ` && variables.version != ""`
	if f.Field == field.Labels {
		follows += " &&\n    " + renewed + ".size() <= 63"
	}
	return fmt.Sprintf("%s.transformMap(k, v,\n  %s ||\n    %s,\n  %[2]s ? v :\n    %[4]s)",
		b.Define("declared"+title(f), declared), keep, follows, renewed)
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
