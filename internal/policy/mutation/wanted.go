package mutation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	olmv1 "github.com/olmlabel/olmlabel/internal/olm/v1"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// wanted defines the values of a field that the object should have.
func (b *builder) wanted(f *field.Field) string {
	t := b.Tables[f]
	declared := dict(t.Default, Text)
	if len(t.Rows) > 0 {
		declared = b.lookUp(f, t)
	}
	return b.define("wanted"+title(f), b.forInstalledVersion(f, declared))
}

func title(f *field.Field) string { return strings.ToUpper(f.Name[:1]) + f.Name[1:] }

// lookUp spells each set of values once. The default is the first.
func (b *builder) lookUp(f *field.Field, t *rules.Table) string {
	var sets []string
	for _, row := range t.All() {
		if literal := dict(row, Text); !slices.Contains(sets, literal) {
			sets = append(sets, literal)
		}
	}
	index := map[string]int{}
	for key, row := range t.Rows {
		index[keyText(key)] = slices.Index(sets, dict(row, Text))
	}
	keys := b.keys()
	rows := b.define(f.Name+"Rows", dict(index, strconv.Itoa))
	return fmt.Sprintf("%s[(%s.filter(k, k in %s).map(k, %[3]s[k]) + [0])[0]]", b.define(f.Name+"Sets", "["+wrap(sets)+"]"), keys, rows)
}

const entryKeys = `[variables.key] +
(!variables.ofEntry ? [] :
 object.kind.endsWith("Binding") ? object.?subjects.orValue([]).map(s, object.kind + "@" + string(s.name)) :
 [object.kind + "#" + string(variables.labels[?"olm.permissions.hash"].orValue("")), object.kind + "#"]) +
[string(object.kind)]`

// In a later version, the ClusterRole that OLM v0 makes of a Role looks like the ClusterRole of an entry. But another
// of OLM's programs writes it, and with the Role's labels.
const ofEntryOnV0 = `"olm.permissions.hash" in variables.labels && (%[1]s in variables.mine || !object.kind.startsWith("Cluster") ||
  !("olm" in %[2]s["olm.permissions.hash"]) && !%[3]s.exists(k, k in variables.labels &&
    (%[2]s[k].size() == 0 || %[2]s[k].exists(m, !(m in %[4]s)))))`

// keys defines what the object is known by, from the most specific.
func (b *builder) keys() string {
	b.define("key", key)
	if !slices.ContainsFunc(slices.Collect(maps.Values(b.Tables)), (*rules.Table).KnowsEntries) {
		return b.define("keys", `[variables.key, string(object.kind)]`)
	}
	if b.Extension != "" {
		b.define("ofEntry", `object.metadata.?name.orValue("").matches(`+Text(olmv1.HashedName)+`)`)
	} else {
		b.define("ofEntry", fmt.Sprintf(ofEntryOnV0, Text(b.Versions.Name), b.managers(field.Labels), set(b.CopiedKeys), b.ourManagers()))
	}
	return b.define("keys", entryKeys)
}

// During an upgrade, and on a CRD after it, there are two CSVs. The later one is installed.
const installed = `variables.mine.size() == 0 ? "" :
variables.mine.all(name, name == variables.mine[0]) ? variables.mine[0] :
!variables.mine.all(name, name.matches(%[1]s)) ? "" :
variables.mine.filter(a, variables.mine.all(b, !semver((b + "-0").find(%[2]s)).isGreaterThan(semver((a + "-0").find(%[2]s)))))[0]`

// forInstalledVersion lets the values that state a version follow it, or leaves them out.
func (b *builder) forInstalledVersion(f *field.Field, declared string) string {
	versioned, following := b.versionValues(f)
	if len(versioned) == 0 {
		return declared
	}
	v, plain, withRelease := b.Versions, Text(b.Versions.PlainPattern()), Text(olm.PlainVersion+"-[0-9]+")
	isThis := b.define("installed", fmt.Sprintf(installed, plain, withRelease)) + " == " + Text(v.Name)
	keep := fmt.Sprintf(`%s || !(k + "=" + v in %s)`, isThis, set(versioned))
	if len(following) == 0 {
		return fmt.Sprintf("%s.transformMap(k, v,\n  %s, v)", b.define("declared"+title(f), declared), keep)
	}
	b.define("version", fmt.Sprintf(`variables.installed.matches(%s) ? (variables.installed + "-0").find(%s).split("-")[0] : ""`, plain, withRelease))
	renewed := fmt.Sprintf(`(v.contains(%[1]s) ? v.replace(%[1]s, variables.installed) : v.replace(%[2]s, variables.version))`, Text(v.Name), Text(v.Version))
	follows := `k + "=" + v in ` + set(following) + ` && variables.version != ""`
	if f == field.Labels {
		follows += " &&\n    " + renewed + ".size() <= 63"
	}
	return fmt.Sprintf("%s.transformMap(k, v,\n  %s ||\n    %s,\n  %[2]s ? v :\n    %[4]s)", b.define("declared"+title(f), declared), keep, follows, renewed)
}

// versionValues returns, as key=value, the values that state a version and those of them that can follow it.
func (b *builder) versionValues(f *field.Field) (versioned, following []string) {
	for _, row := range b.Tables[f].All() {
		for k, v := range row {
			if !b.Versions.States(f, k, v) {
				continue
			}
			if versioned = append(versioned, k+"="+v); b.Versions.Follows(k, v) {
				following = append(following, k+"="+v)
			}
		}
	}
	return versioned, following
}
