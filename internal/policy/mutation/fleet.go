package mutation

import (
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
	"github.com/olmlabel/olmlabel/internal/policy/rules"
)

// All is the policy for every operator of one OLM.
type All struct {
	Spec
	// Marked are the labels of the objects that it is for, but for those of the Unmarked kinds.
	Marked   map[string]string
	Unmarked []string
	// AsksWhose is set if any value depends on which operator an object is of.
	AsksWhose bool
}

type fleetBuilder struct {
	*writer
	*rules.Fleet
	// list is nil if other policies do the lookups.
	list Lister
	// home is set for working objects, of which only the namespace that they serve is known.
	home string
}

// ForFleet builds the policy for all operators. list is nil for an engine that cannot list objects.
func ForFleet(f *rules.Fleet, target olm.Target, list Lister) (All, error) {
	b := &fleetBuilder{writer: newWriter(target, target.Marks().Kinds), Fleet: f, list: list}
	return b.build(b.recogniser.MatchAll(b), target.Marks().Kinds, target)
}

// ForWorking builds the policy for an OLM's working objects, which needs no lookup.
func ForWorking(f *rules.Fleet, target olm.Target) (All, error) {
	b := &fleetBuilder{writer: newWriter(target, target.Marks().Working), Fleet: f.ForWorking()}
	marked, home := b.recogniser.MatchWorking(b)
	b.home = home
	return b.build(marked, target.Marks().Working, target)
}

func (b *fleetBuilder) build(marked map[string]string, kinds []string, target olm.Target) (all All, err error) {
	all.Marked = marked
	all.Unmarked = sets.List(sets.New(kinds...).Intersection(sets.New(target.Marks().Unmarked...)))
	// It must have the last word on its record, after the lookups and the policies for single operators.
	b.spec.ReinvocationPolicy = admissionv1.IfNeededReinvocationPolicy

	yields := func(managers string) string {
		return managers + `.exists(m, m.startsWith(` + cel.Text(field.Manager+"-") + `))`
	}
	delivery{
		writer:  b.writer,
		manager: field.Manager,
		mayChange: func(managers string) string {
			return cel.Text(field.Manager) + " in " + managers + " && !" + yields(managers)
		},
		yields:  yields,
		wanted:  b.wanted,
		hasPods: slices.Contains(kinds, "Deployment"),
	}.deliver()
	all.AsksWhose = b.has(Operator)
	all.Spec = b.finish()
	return all, requireFits(finding.Pos{File: "--all"}, all.Spec, fleetProbes(b.Fleet))
}

// fact defines something about the object's operator. The chosen operator wins over what the object tells.
func (b *fleetBuilder) fact(fact olm.Fact) string {
	if b.home != "" {
		return b.workingFact(fact)
	}
	told := b.recogniser.Tells(b, fact)
	switch fact {
	case olm.InstallNamespace:
		told = cel.Fill(`${operator} != "" ? ${operator}.split("/")[0] : ${homes}.size() > 0 ? ${homes}.min() : ""`,
			cel.Parts{"operator": b.chooseOperator(b.list), "homes": b.recogniser.Homes(b)})
	case olm.PackageName:
		told = cel.Fill(`${operator} != "" ? ${operator}.split("/")[1] : ${told}`,
			cel.Parts{"operator": b.chooseOperator(b.list), "told": b.orExtension(told)})
	}
	return b.Define(string(fact), "string("+told+")")
}

func (b *fleetBuilder) workingFact(fact olm.Fact) string {
	if fact == olm.InstallNamespace {
		return b.Define(string(fact), "string("+b.home+")")
	}
	return cel.Unknown
}

// orExtension takes the package from the name of the object's extension, if the OLM has extensions and the object
// does not tell its package. As for --extension, an extension is named after its package unless the config says not.
func (b *fleetBuilder) orExtension(told string) string {
	if b.recogniser.Tells(b, olm.ExtensionName) == cel.Unknown {
		return told
	}
	pkg := b.fact(olm.ExtensionName)
	rows := map[string]string{}
	for extension, name := range b.Extensions {
		rows[extension] = cel.Text(name)
	}
	if len(rows) > 0 {
		pkg = b.lookUp("packageOfExtension", rows, pkg, pkg)
	}
	return cel.Fill("\n${told} != \"\" ?\n  ${told} :\n${package}", cel.Parts{"told": told, "package": pkg})
}

// scopeKey returns the expression for the key of the tier's scope that the object is in.
func (b *fleetBuilder) scopeKey(tier rules.Tier) string {
	if tier.Glob == "" {
		return b.fact(tier.By)
	}
	return b.Define("scope"+tier.Name, cel.Fill(`${fact} != "" && ${fact}.matches(${pattern}) ? ${glob} : ""`, cel.Parts{
		"fact":    b.fact(tier.By),
		"pattern": cel.Text(tier.Glob.Pattern()),
		"glob":    cel.Text(string(tier.Glob)),
	}))
}

// byScope returns one expression for each tier of scopes that has a value, the highest tier first. Each gives the
// value of the scope that the object is in, or else fallback. spell returns "" for a scope without a value.
func (b *fleetBuilder) byScope(name, fallback string, spell func(rules.Scope) string) (tiers []string) {
	for _, tier := range b.Tiers() {
		rows := map[string]string{}
		for _, s := range tier.Scopes {
			if value := spell(s); value != "" {
				rows[s.Key()] = value
			}
		}
		switch {
		case len(rows) == 0:
			continue
		case tier.By == "":
			tiers = append(tiers, rows[""])
		default:
			tiers = append(tiers, b.lookUp(name+tier.Name, rows, b.scopeKey(tier), fallback))
		}
	}
	return tiers
}

// matchingAims is a list of values. It keeps those of the entries whose pattern matches the object's name.
const matchingAims = `(${aims})
  .filter(aim, aim.exists(pattern, variables.name.matches(pattern))).map(aim, aim.transformList(pattern, v, v)[0])`

var objectName = cel.Variable{Name: "name", Expression: cel.Name}

// aimed returns the list of the values that the entries of objects have for the object, the highest first. spell
// returns "" for an entry without a value, and so does aimed if all entries lack one.
func (b *fleetBuilder) aimed(name string, spell func(rules.Aim) string) string {
	var lists []string
	for _, tier := range b.Tiers() {
		entries := map[string][]string{}
		for _, s := range tier.Scopes {
			for _, aim := range slices.Backward(s.Aims) {
				if value := spell(aim); value != "" {
					row := strings.TrimPrefix(s.Key()+"/"+aim.Kind, "/")
					entries[row] = append(entries[row], "{"+cel.Text(aim.Glob.Pattern())+": "+value+"}")
				}
			}
		}
		if len(entries) == 0 {
			continue
		}
		rows := map[string]string{}
		for row, list := range entries {
			rows[row] = cel.List(list)
		}
		key := "string(object.kind)"
		if tier.By != "" {
			key = b.scopeKey(tier) + ` + "/" + ` + key
		}
		lists = append(lists, b.lookUp(name+tier.Name, rows, key, "[]"))
	}
	if len(lists) == 0 {
		return ""
	}
	objectName.In(b)
	return cel.Fill(matchingAims, cel.Parts{"aims": strings.Join(lists, " +\n ")})
}

func spellSwitch(on *bool) string {
	if on == nil {
		return ""
	}
	return strconv.FormatBool(*on)
}

// skipped defines whether the object inherits nothing. It returns "" if no object is skipped.
func (b *fleetBuilder) skipped() string {
	kinds := b.byScope("skippedKinds", "[]", func(s rules.Scope) string {
		if len(s.SkipKinds) == 0 {
			return ""
		}
		return cel.Set(s.SkipKinds)
	})
	byKind := "false"
	if len(kinds) > 0 {
		byKind = "object.kind in " + strings.Join(kinds, " +\n  ")
	}
	byEntry := b.aimed("skips", func(aim rules.Aim) string { return spellSwitch(aim.Skip) })
	switch {
	case byEntry != "":
		return b.Define("skipped", "bool(("+byEntry+" +\n["+byKind+"])[0])")
	case len(kinds) > 0:
		return b.Define("skipped", byKind)
	}
	return ""
}

// passesToPods defines whether the operator's pods get the install level.
func (b *fleetBuilder) passesToPods() string {
	answers := b.byScope("pods", "[]", func(s rules.Scope) string {
		if s.Pods == nil {
			return ""
		}
		return "[" + spellSwitch(s.Pods) + "]"
	})
	return b.Define("passesToPods", "bool(("+strings.Join(append(answers, "[false]"), " +\n")+")[0])")
}

// inheritsNothing returns when a slot does not get the install level, or "" for never.
func (b *fleetBuilder) inheritsNothing(slot field.Slot) string {
	if slot.Pods {
		return "!" + b.passesToPods()
	}
	var cases []string
	if slot.Field == field.Annotations { // OLM would copy them to every pod
		cases = append(cases, `object.kind == "ClusterServiceVersion"`)
	}
	if skipped := b.skipped(); skipped != "" {
		cases = append(cases, skipped)
	}
	return strings.Join(cases, " || ")
}

// highestLayer merges a list of maps. Each key has its value from the first map that holds it.
const highestLayer = `${layers}.transformMapEntry(i, layer,
  layer.transformMap(k, v, !${layers}.exists(j, higher, j < i && k in higher), string(v)))`

// declared returns the templates for a slot of the object.
func (b *fleetBuilder) declared(slot field.Slot) string {
	inherited := b.byScope(slot.Name, "{}", func(s rules.Scope) string { return spellTemplates(s.Install[slot.Field]) })
	aimed := ""
	if !slot.Pods {
		aimed = b.aimed(slot.Name+"Aimed", func(aim rules.Aim) string { return spellTemplates(aim.Values[slot.Field]) })
	}
	unless := func(nothing, values string) string {
		if condition := b.inheritsNothing(slot); condition != "" {
			return condition + " ? " + nothing + " : " + values
		}
		return values
	}
	if aimed == "" && len(inherited) == 1 {
		return unless("{}", inherited[0])
	}
	var lists []string
	if aimed != "" {
		lists = append(lists, aimed)
	}
	if len(inherited) > 0 {
		lists = append(lists, "("+unless("[]", "[\n  "+strings.Join(inherited, ",\n  ")+"\n]")+")")
	}
	return cel.Fill(highestLayer, cel.Parts{"layers": b.Define(slot.Key()+"Layers", strings.Join(lists, " +\n"))})
}

func (b *fleetBuilder) wanted(slot field.Slot) string {
	if !b.Declares(slot) {
		return ""
	}
	return b.defineWanted(slot, b.fillTemplates(slot, b.declared(slot)))
}
