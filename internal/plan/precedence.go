package plan

import (
	"errors"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Outcome is what becomes of one field's values in one place. OLM's own keys are left out.
type Outcome struct {
	// Values will be there. Added is the part of them that is not there yet.
	Values, Added map[string]string
	// Replaced holds the object's own values that give way to those of Added.
	Replaced map[string]string
	// Missing should be there, but the bundle cannot deliver them. Reasons say why.
	Missing map[string]string
	Reasons []olm.Obstacle
	// Conflicts lists the keys of Missing that no route may add, such as for changing what a selector matches.
	Conflicts []string
	// Sources names the declaration of each key of Values and Missing. A value that the object keeps has none.
	Sources map[string]Source
	// Overridden lost to a value of higher precedence. Skipped are what a skipped object would have inherited.
	Overridden, Skipped map[string]string
}

// Declares reports whether a key has its value from a declaration.
func (o *Outcome) Declares(key string) bool {
	_, declared := o.Sources[key]
	return declared
}

// Wanted returns the declared values that the object should have, whether or not a bundle can deliver them.
func (o *Outcome) Wanted() map[string]string {
	out := labels.Merge(o.Values, o.Missing)
	maps.DeleteFunc(out, func(k, _ string) bool { return !o.Declares(k) || slices.Contains(o.Conflicts, k) })
	return out
}

// Reason returns why the missing values are not delivered.
func (o *Outcome) Reason() string {
	return o.spellReasons(func(why olm.Obstacle) string { return string(why) })
}

// ReasonForMany is Reason in words that fit any number of objects.
func (o *Outcome) ReasonForMany() string { return o.spellReasons(olm.Obstacle.ForMany) }

func (o *Outcome) spellReasons(spell func(olm.Obstacle) string) string {
	var texts []string
	for _, why := range o.Reasons {
		texts = append(texts, spell(why))
	}
	return strings.Join(texts, "; ")
}

// withhold gives up all that was to be added.
func (o *Outcome) withhold(why olm.Obstacle) {
	for k, v := range o.Added {
		o.takeBack(k)
		o.Missing[k] = v
	}
	o.Added = nil
	o.Reasons = append(o.Reasons, why)
}

// takeBack leaves a key as the object has it.
func (o *Outcome) takeBack(key string) {
	delete(o.Added, key)
	delete(o.Values, key)
	if own, has := o.Replaced[key]; has {
		o.Values[key] = own
		delete(o.Replaced, key)
	}
}

// skip records the values of these levels that the object does not get.
func (o *Outcome) skip(levels ...Level) {
	o.Skipped = overlay(levels...).Texts()
	maps.DeleteFunc(o.Skipped, func(k, _ string) bool { _, has := o.Values[k]; return has })
}

// miss records the values that the object should have besides, and that the bundle cannot deliver.
func (o *Outcome) miss(values Level, why olm.Obstacle) {
	for k, l := range values {
		if have, has := o.Values[k]; has && have == l.Text {
			continue
		}
		o.Missing[k] = l.Text
		o.Sources[k] = l.Source
		if !slices.Contains(o.Reasons, why) {
			o.Reasons = append(o.Reasons, why)
		}
	}
}

// clone returns a copy that may be changed.
func (o *Outcome) clone() *Outcome {
	out := *o
	out.Values = maps.Clone(o.Values)
	out.Added = maps.Clone(o.Added)
	out.Missing = maps.Clone(o.Missing)
	out.Sources = maps.Clone(o.Sources)
	out.Replaced = maps.Clone(o.Replaced)
	out.Reasons = slices.Clip(o.Reasons)
	out.Conflicts = slices.Clip(o.Conflicts)
	return &out
}

// refuse gives up one value, on every route.
func (o *Outcome) refuse(key, value string, why olm.Obstacle) {
	if _, added := o.Added[key]; added {
		o.takeBack(key)
	}
	o.Missing[key] = value
	o.Reasons = append(o.Reasons, why)
	o.Conflicts = append(o.Conflicts, key)
}

// merge lets each level win over those before it, and what the object has already over all.
func merge(f *field.Field, own map[string]string, levels ...Level) *Outcome {
	declared := overlay(levels...)
	o := &Outcome{
		Values: declared.Texts(), Added: declared.Texts(),
		Missing: map[string]string{}, Sources: map[string]Source{}, Overridden: map[string]string{},
	}
	for k, l := range declared {
		if v, has := own[k]; !has || v == l.Text {
			o.Sources[k] = l.Source
		}
	}
	for k, v := range own {
		delete(o.Added, k)
		if !f.Reserved(k) {
			o.Values[k] = v
		}
	}
	for _, level := range levels {
		for k, l := range level {
			if o.Values[k] != l.Text {
				o.Overridden[k] = l.Text
			}
		}
	}
	return o
}

// levels holds what is declared for an object in one field, lowest first.
type levels struct {
	install Level
	// spread comes from the deployments of an account.
	spread Level
	// recovered were the object's before operator-sdk dropped them.
	recovered Level
	// inherited are declared for something that the object belongs to, and direct for the object itself.
	inherited, direct Level
	// aimed are from entries of objects.
	aimed Level
}

func (d Declared) levelsFor(o *olm.Object, f *field.Field) levels {
	l := levels{install: d.Install[f], aimed: d.aimedAt(o, f)}
	switch o.Purpose {
	case olm.Workload:
		l.direct = d.deployments[o.Deployment.Position][f]
	case olm.Serving, olm.Certificate:
		l.inherited = d.shared[o.Deployment.Position][f]
	case olm.Account: // gets what all its entries agree on
		var entries []Level
		for _, e := range o.Entries {
			entries = append(entries, d.ofEntry(e, f))
		}
		l.spread = d.accounts[o.Name][f]
		l.recovered = d.recovered[recoveredKey{o.Kind, o.Name, 0}][f]
		l.inherited = common(entries)
	case olm.Grant: // gets what any of its identical entries has
		first := o.Entries[0]
		l.spread = d.accounts[first.ServiceAccount][f]
		l.recovered = d.recovered[recoveredKey{declaredKind(o), first.ServiceAccount, first.Index}][f]
		for _, e := range o.Entries {
			l.direct = overlay(d.ofEntry(e, f), l.direct)
		}
	case olm.Shipped:
		if o.Kind == rbacv1.ServiceAccountKind {
			l.spread = d.accounts[o.Name][f]
		}
	}
	if o.APIName() != "" {
		l.direct = d.ofAPI(o, f)
	}
	if len(d.Overwrite) > 0 {
		l.recovered = d.withoutOverwritten(l.recovered, overlay(l.install, l.spread))
	}
	return l
}

// declaredKind returns the kind that a grant has in the CSV. OLM v1 may make a ClusterRole of a Role.
func declaredKind(o *olm.Object) string {
	if o.Purpose == olm.Grant && o.Entries[0].List == olm.Permissions {
		return strings.TrimPrefix(o.Kind, "Cluster")
	}
	return o.Kind
}

func (d Declared) ofEntry(e olm.Entry, f *field.Field) Level {
	return d.entries[e.List][e.Position][f]
}

// conflicts finds the identical entries that disagree on a value.
func (d Declared) conflicts(b *manifest.Snapshot, objects []*olm.Object) error {
	var errs []error
	for _, o := range objects {
		if o.Purpose != olm.Grant || !o.IsRole() || o.CopyOf != nil {
			continue
		}
		for _, f := range field.All {
			joined := d.levelsFor(o, f).direct
			for _, e := range o.Entries[1:] {
				for _, k := range slices.Sorted(maps.Keys(d.ofEntry(e, f))) {
					if l := d.ofEntry(e, f)[k]; l.Text != joined[k].Text {
						errs = append(errs,
							finding.Errorf(finding.Pos{File: b.CSV.File, Line: l.Line}, "give both the same value, or remove one entry",
								"%s and %s have the same account and rules, so OLM makes one role of them, but they disagree on %s %s",
								o.Origin(), e.Field, f.Noun, k))
					}
				}
			}
		}
	}
	return errors.Join(errs...)
}
