package mutation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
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
	// list is nil if other policies record whose an object is.
	list Lister
}

// ForFleet returns it. list may be nil.
func ForFleet(f *rules.Fleet, target olm.Target, list Lister) (all All, err error) {
	b := &fleetBuilder{newWriter(target, target.Marks().Kinds), f, list}
	all.Marked = b.recogniser.MatchAll(b)
	all.Unmarked = target.Marks().Unmarked
	// It must have the last word on its record, after the policies that find the operator and those that win over it.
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
		hasPods: true,
	}.deliver()
	all.AsksWhose = b.has("operator")
	all.Spec, err = b.finish(diag.Pos{File: "--all"})
	return all, err
}

// operator defines "<namespace>/<package>", or "" if that is not known.
func (b *fleetBuilder) operator() string {
	switch {
	case b.has("operator"):
		return "variables.operator"
	case b.list != nil:
		return b.Define("operator", "string("+b.lookUpOwners(b.list)+")")
	}
	return b.Define("operator", "("+b.onRecord()+` + [""])[0]`)
}

// fact defines something about the object's operator. What is on record wins over what the object tells.
func (b *fleetBuilder) fact(fact olm.Fact) string {
	told := b.recogniser.Tells(b, fact)
	if part := slices.Index([]olm.Fact{olm.InstallNamespace, olm.PackageName}, fact); part >= 0 {
		told = fmt.Sprintf(`%[1]s != "" ? %[1]s.split("/")[%[2]d] : %[3]s`, b.operator(), part, told)
	}
	return b.Define(string(fact), "string("+told+")")
}

var facts = map[string]olm.Fact{".Package": olm.PackageName, ".Name": olm.CSVName, ".Version": olm.Version}

// literal returns a map of values. One whose variable is not known is left out.
func (b *fleetBuilder) literal(f *field.Field, values rules.Values) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var terms, unknown []string
		for _, part := range label.Parts(values[key]) {
			if part.Variable == "" {
				terms = append(terms, cel.Text(part.Text))
				continue
			}
			variable := b.fact(facts[part.Variable])
			unknown = append(unknown, variable+` == ""`)
			terms = append(terms, variable)
		}
		value := strings.Join(terms, " + ")
		if len(unknown) == 0 {
			entries = append(entries, cel.Text(key)+": "+value)
			continue
		}
		if f == field.Labels { // the API server would refuse the object
			value = "(" + value + `).replace("+", "_")`
			unknown = append(unknown, "!"+value+`.matches("^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$")`)
		}
		entries = append(entries,
			fmt.Sprintf("?%s: %s ?\n    optional.none() : optional.of(%s)", cel.Text(key), strings.Join(unknown, " || "), value))
	}
	return "{" + cel.Wrap(entries) + "}"
}

// within returns the conditions for being in a scope.
func (b *fleetBuilder) within(s rules.Scope) []string {
	switch {
	case s.Namespace != "":
		return []string{b.fact(olm.InstallNamespace) + " == " + cel.Text(s.Namespace)}
	case s.Package != "":
		return []string{b.fact(olm.PackageName) + " == " + cel.Text(s.Package)}
	}
	return nil
}

func (b *fleetBuilder) matches(s rules.Scope, aim rules.Aim) string {
	terms := []string{"object.kind == " + cel.Text(aim.Kind)}
	if aim.Glob != "" {
		terms = append(terms, b.Define("key", cel.Key)+`.split("/")[1].matches(`+cel.Text(aim.Glob.Pattern())+")")
	}
	return strings.Join(append(terms, b.within(s)...), " && ")
}

// skipped defines whether the object inherits nothing. It returns "" if none is skipped.
func (b *fleetBuilder) skipped() string {
	var byKind []string
	byEntry := ""
	for _, s := range b.Scopes {
		if len(s.SkipKinds) > 0 {
			byKind = append(byKind, strings.Join(append(b.within(s), "object.kind in "+cel.Set(s.SkipKinds)), " && "))
		}
		for _, aim := range s.Aims {
			if aim.Skip != nil {
				byEntry = fmt.Sprintf("%s ? %v :\n", b.matches(s, aim), *aim.Skip) + byEntry
			}
		}
	}
	if byEntry == "" && len(byKind) == 0 {
		return ""
	}
	return b.Define("skipped", byEntry+cmp.Or(strings.Join(byKind, " ||\n"), "false"))
}

// passesToPods returns whether the operator's pods get the install level.
func (b *fleetBuilder) passesToPods() string {
	answer := "false"
	for _, s := range b.Scopes {
		if s.Pods == nil {
			continue
		}
		if within := b.within(s); len(within) > 0 {
			answer = fmt.Sprintf("%s ? %v : %s", within[0], *s.Pods, answer)
		} else {
			answer = strconv.FormatBool(*s.Pods)
		}
	}
	return answer
}

// installLevel returns the maps that any object of the operator gets, the highest first.
func (b *fleetBuilder) installLevel(f *field.Field) (layers []string) {
	byNamespace := map[string]string{}
	byPackage := map[string]string{}
	var above []string
	for _, s := range b.Scopes {
		if len(s.Install[f]) == 0 {
			continue
		}
		switch values := b.literal(f, s.Install[f]); {
		case s.Namespace != "":
			byNamespace[s.Namespace] = values
		case s.Package != "":
			byPackage[s.Package] = values
		case s.IsOverAll:
			above = append(above, values)
		default:
			layers = append(layers, values)
		}
	}
	lookUp := func(table map[string]string, fact olm.Fact) {
		if len(table) > 0 {
			values := cel.Dict(table, func(literal string) string { return literal })
			layers = append(layers, fmt.Sprintf("%s[?%s].orValue({})", values, b.fact(fact)))
		}
	}
	lookUp(byNamespace, olm.InstallNamespace)
	lookUp(byPackage, olm.PackageName)
	layers = append(layers, above...)
	slices.Reverse(layers)
	return layers
}

// inheritsNothing returns when a slot does not get the install level, or "" for never.
func (b *fleetBuilder) inheritsNothing(slot field.Slot) string {
	if slot.Pods {
		if passes := b.passesToPods(); passes != "true" {
			return "!(" + passes + ")"
		}
		return ""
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

// aimed returns the maps of the entries of objects, the highest first.
func (b *fleetBuilder) aimed(f *field.Field) (layers []string) {
	for _, s := range slices.Backward(b.Scopes) {
		for _, aim := range slices.Backward(s.Aims) {
			if len(aim.Values[f]) > 0 {
				layers = append(layers, b.matches(s, aim)+" ? "+b.literal(f, aim.Values[f])+" : {}")
			}
		}
	}
	return layers
}

const highestLayer = `%[1]s.filter(k, %[2]s.exists(layer, k in layer))
  .transformMapEntry(i, k, {k: string(%[2]s.filter(layer, k in layer)[0][k])})`

func (b *fleetBuilder) wanted(slot field.Slot) string {
	if !b.Declares(slot) {
		return ""
	}
	var layers []string
	if !slot.Pods {
		layers = b.aimed(slot.Field)
	}
	unless := b.inheritsNothing(slot)
	for _, layer := range b.installLevel(slot.Field) {
		if unless != "" {
			layer = unless + " ? {} : " + layer
		}
		layers = append(layers, layer)
	}
	if len(layers) == 1 {
		return b.defineWanted(slot, layers[0])
	}
	list := b.Define(slot.Key()+"Layers", "[\n  "+strings.Join(layers, ",\n  ")+"\n]")
	return b.defineWanted(slot, fmt.Sprintf(highestLayer, cel.Set(b.Keys(slot.Field)), list))
}
