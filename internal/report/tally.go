package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// tally counts the objects of a plan by what became of one field's values.
type tally struct {
	field                          *field.Field
	reached, byStandIn, impossible int
	// skipped is by what skips, withheld by reason, and overridden by the value that lost.
	skipped, withheld, overridden map[string]int
	pods                          []string
}

func newTally(f *field.Field) *tally {
	return &tally{field: f, skipped: map[string]int{}, withheld: map[string]int{}, overridden: map[string]int{}}
}

func tallyOf(p *plan.Plan, f *field.Field) *tally { return newTally(f).add(p) }

func (t *tally) add(p *plan.Plan) *tally {
	originals := map[*olm.Object]*plan.Outcome{}
	for _, o := range p.Objects {
		out := o.Fields[t.field]
		originals[o.Object] = out
		if o.CopyOf == nil {
			t.count(o, out)
		} else if len(out.Missing) > len(originals[o.CopyOf].Missing) { // otherwise a copy shares the fate of its original
			t.withheld[out.Reason()]++
		}
	}
	return t
}

func (t *tally) count(o *plan.Object, out *plan.Outcome) {
	switch {
	case len(out.Missing) > 0 && o.Delivery == plan.Impossible:
		t.impossible++
	case len(out.Missing) > 0:
		t.withheld[out.Reason()]++
	case len(out.Skipped) > 0:
		t.skipped[o.SkippedBy]++
	case len(out.Sources) > 0 || t.field == field.Labels && len(out.Values) > 0:
		if t.reached++; o.Delivery == plan.ByStandIn {
			t.byStandIn++
		}
	}
	lost := maps.Clone(out.Overridden)
	if pods := o.Pods[t.field]; pods != nil {
		maps.Copy(lost, pods.Overridden)
		if len(pods.Missing) > 0 {
			t.pods = append(t.pods, fmt.Sprintf("The pods of %s lack %s: %s.", o.Name, diag.Count(len(pods.Missing), t.field.Noun), pods.Reason()))
		}
	}
	for k, v := range lost {
		t.overridden[field.Value{Field: t.field, Key: k, Value: v}.String()]++
	}
}

// plainer has words for any number of objects. The plan's own are for one, and are part of its JSON.
var plainer = map[olm.Obstacle]string{
	olm.NeedsNamespace:       "roles and bindings need the install namespace, so pass --namespace",
	olm.NeedsServiceAccounts: "for an account that a deployment runs as, use --service-accounts; operator-sdk's validation then rejects the bundle",
	olm.NeedsManifest:        "OLM generates these, and --edit-only adds no manifests for them",
}

// lines tells of the values that arrive, and of those that do not.
func (t *tally) lines() (lines []string) {
	if t.field == field.Labels {
		lines = []string{fmt.Sprintf("%s labelled, %d of them through stand-ins.", diag.Count(t.reached, "object"), t.byStandIn)}
	} else if t.reached > 0 {
		lines = []string{fmt.Sprintf("%s given %ss.", diag.Count(t.reached, "object"), t.field.Noun)}
	}
	return append(lines, t.shortfall()...)
}

// shortfall tells of the values that do not arrive.
func (t *tally) shortfall() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	without, impossible := "not labelled", "that no bundle can label"
	if t.field != field.Labels {
		without, impossible = "without "+t.field.Noun+"s", "cannot get "+t.field.Noun+"s from any bundle"
	}
	for _, by := range slices.Sorted(maps.Keys(t.skipped)) {
		switch {
		case by == "":
			add("The CSV does not get the install level's annotations, because OLM would copy them to every pod.")
		case t.field == field.Labels:
			add("%s skipped by %s.", diag.Count(t.skipped[by], "object"), by)
		default:
			add("%s %s: skipped by %s.", diag.Count(t.skipped[by], "object"), without, by)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(t.withheld)) {
		add("%s %s: %s.", diag.Count(t.withheld[reason], "object"), without, cmp.Or(plainer[olm.Obstacle(reason)], reason))
	}
	if t.impossible > 0 {
		add(`%s %s; "olmlabel plan" lists them.`, diag.Count(t.impossible, "object"), impossible)
	}
	lines = append(lines, slices.Compact(t.pods)...)
	for _, value := range slices.Sorted(maps.Keys(t.overridden)) {
		add("%s gives way to a more specific value on %s.", value, diag.Count(t.overridden[value], "object"))
	}
	return lines
}

// otherFields tells of annotations and pull secrets, if any are declared.
func otherFields(p *plan.Plan) (lines []string) {
	for _, f := range field.All[1:] {
		lines = append(lines, tallyOf(p, f).lines()...)
	}
	if p.UninstalledCSV != nil {
		lines = append(lines, "The CSV's file has what is aimed at it. Catalogs show that; OLM v1 installs no CSV.")
	}
	isAnnotatedCSV := func(o *plan.Object) bool { return o.Purpose == olm.CSV && len(o.Fields[field.Annotations].Added) > 0 }
	if !p.Settings.Pods && slices.ContainsFunc(p.Everything(), isAnnotatedCSV) {
		lines = append(lines, "OLM copies the CSV's new annotations to every pod.")
	}
	return lines
}
