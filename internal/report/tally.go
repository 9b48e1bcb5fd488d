package report

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/plan"
)

// Tally counts objects by what becomes of one field's values. Every figure that a command prints is from here.
type Tally struct {
	Objects, Delivered, ByStandIn, BeyondReach int

	field *field.Field
	// skipped is by what skips, heldBack by reason, and overridden by the value that lost.
	skipped, heldBack, overridden map[string]int
	// replaced is by the bundle's own value.
	replaced map[string]int
	pods     []string
}

func newTally(f *field.Field) *Tally {
	return &Tally{
		field:      f,
		skipped:    map[string]int{},
		heldBack:   map[string]int{},
		overridden: map[string]int{},
		replaced:   map[string]int{},
	}
}

// TallyOf counts some objects.
func TallyOf(objects []*plan.Object, f *field.Field) *Tally { return newTally(f).add(objects) }

func (t *Tally) add(objects []*plan.Object) *Tally {
	for _, o := range objects {
		t.count(o)
		t.countLosses(o)
	}
	return t
}

func (t *Tally) count(o *plan.Object) {
	t.Objects++
	switch o.Fate(t.field) {
	case plan.BeyondReach:
		t.BeyondReach++
	case plan.HeldBack:
		t.heldBack[o.Fields[t.field].ReasonForMany()]++
	case plan.Skipped:
		t.skipped[o.SkippedBy]++
	case plan.Delivered:
		t.Delivered++
		if o.Delivery == plan.ByStandIn {
			t.ByStandIn++
		}
	}
}

func (t *Tally) countLosses(o *plan.Object) {
	lost := maps.Clone(o.Fields[t.field].Overridden)
	replaced := o.Fields[t.field].Replaced
	if pods := o.Pods[t.field]; pods != nil {
		replaced = labels.Merge(replaced, pods.Replaced)
		maps.Copy(lost, pods.Overridden)
		if n := len(pods.Missing); n > 0 {
			t.pods = append(t.pods,
				fmt.Sprintf("The pods of %s lack %s: %s.", o.Name, finding.Count(n, t.field.Noun), pods.Reason()))
		}
	}
	for k, v := range replaced {
		t.replaced[field.Value{Field: t.field, Key: k, Value: v}.String()]++
	}
	for k, v := range lost {
		t.overridden[field.Value{Field: t.field, Key: k, Value: v}.String()]++
	}
}

// Share spells how many of the objects get all their values.
func (t *Tally) Share() string {
	return fmt.Sprintf("%d of %s", t.Delivered, finding.Count(t.Objects, "object"))
}

// lines tells of the values that arrive, and of those that do not.
func (t *Tally) lines() (lines []string) {
	switch {
	case t.field == field.Labels && t.ByStandIn > 0:
		lines = []string{fmt.Sprintf("%s labelled, %d of them through stand-ins.", t.Share(), t.ByStandIn)}
	case t.field == field.Labels:
		lines = []string{t.Share() + " labelled."}
	case t.Delivered > 0:
		lines = []string{fmt.Sprintf("%s given %ss.", finding.Count(t.Delivered, "object"), t.field.Noun)}
	}
	for _, value := range slices.Sorted(maps.Keys(t.replaced)) {
		lines = append(lines, fmt.Sprintf("%s is overwritten on %s.", value, finding.Count(t.replaced[value], "object")))
	}
	return append(lines, t.shortfall()...)
}

// shortfall tells of the values that do not arrive.
func (t *Tally) shortfall() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	without := "not labelled"
	beyondReach := "that no bundle can label"
	if t.field != field.Labels {
		without = "without " + t.field.Noun + "s"
		beyondReach = "cannot get " + t.field.Noun + "s from any bundle"
	}
	for _, by := range slices.Sorted(maps.Keys(t.skipped)) {
		switch {
		case by == "":
			add("The CSV does not get the install level's annotations, because OLM would copy them to every pod.")
		case t.field == field.Labels:
			add("%s skipped by %s.", finding.Count(t.skipped[by], "object"), by)
		default:
			add("%s %s: skipped by %s.", finding.Count(t.skipped[by], "object"), without, by)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(t.heldBack)) {
		add("%s %s: %s.", finding.Count(t.heldBack[reason], "object"), without, reason)
	}
	if t.BeyondReach > 0 {
		add(`%s %s; "olmlabel plan" lists them.`, finding.Count(t.BeyondReach, "object"), beyondReach)
	}
	lines = append(lines, slices.Compact(t.pods)...)
	for _, value := range slices.Sorted(maps.Keys(t.overridden)) {
		add(`%s is not set on %s with another value; "olmlabel plan --full" shows which.`,
			value, finding.Count(t.overridden[value], "object"))
	}
	return lines
}

// otherFields tells of annotations and pull secrets, if any are declared.
func otherFields(p *plan.Plan) (lines []string) {
	for _, f := range field.All[1:] {
		lines = append(lines, TallyOf(p.Objects, f).lines()...)
	}
	if name := p.Declared.SuggestsNamespace; name != "" {
		lines = append(lines,
			fmt.Sprintf("The Namespace's values are in the CSV's suggested-namespace-template. They arrive "+
				"only where OpenShift's console creates the namespace %q.", name))
	}
	if p.UninstalledCSV != nil {
		lines = append(lines,
			"Values for the CSV are written to its file, for catalogs to show. This OLM does not install a CSV.")
	}
	isAnnotatedCSV := func(o *plan.Object) bool {
		return o.Purpose == olm.CSV && len(o.Fields[field.Annotations].Added) > 0
	}
	if !p.Settings.Pods && slices.ContainsFunc(p.Everything(), isAnnotatedCSV) {
		lines = append(lines, "OLM copies the CSV's new annotations to every pod.")
	}
	return lines
}
