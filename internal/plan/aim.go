package plan

import (
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Aim is an entry of objects.
type Aim struct {
	// Kind is spelled as Kubernetes does. Glob is empty for every name.
	Kind, Glob string
	Values     Values
	// Skip is nil if the entry leaves that as it was.
	Skip *bool

	source      string
	matchesName func(string) bool
}

// Matches reports whether the entry is for an object. One with a generated name goes by its generateName.
func (a Aim) Matches(o *olm.Object) bool {
	return o.Kind == a.Kind && a.matchesName(o.ID().Name)
}

// putObjects needs the objects, because each entry must match one.
func (d *declarer) putObjects(declared []config.Object, source string, objects []*olm.Object) {
	for n, c := range declared {
		aim := Aim{
			Kind:   d.kindOf(c.Kind),
			Glob:   c.Name,
			Values: Values{},
			Skip:   c.Skip,
			source: fmt.Sprintf("%sobjects[%d]", source, n),
		}
		aim.matchesName = config.Glob(c.Name).Matcher()
		matched := slices.DeleteFunc(slices.Clone(objects), func(o *olm.Object) bool { return !aim.Matches(o) })
		if len(matched) == 0 {
			if !c.Optional || aim.Kind == "" {
				d.noObject(c, aim.Kind, objects)
			}
			continue
		}
		if len(c.PullSecrets) > 0 && aim.Kind != field.PullSecrets.Kind {
			d.errs = append(d.errs,
				finding.Errorf(c.PullSecrets[0].Pos, "declare them for the account that the pods use, with kind: ServiceAccount",
					"a %s has no imagePullSecrets", aim.Kind))
		}
		// As on an entry, an aggregation label must be for one role, and one that its author wrote as a ClusterRole.
		oneClusterRole := len(matched) == 1 && declaredKind(matched[0]) == "ClusterRole"
		d.put(aim.Values, c.Fields(), aim.source+".", oneClusterRole || !matched[0].IsRole())
		d.Aims = append(d.Aims, aim)
	}
}

func (d *declarer) noObject(c config.Object, kind string, objects []*olm.Object) {
	var kinds, names []string
	for _, o := range objects {
		kinds = append(kinds, o.Kind)
		if o.Kind == kind {
			names = append(names, o.ID().Name)
		}
	}
	if len(names) == 0 {
		d.noMatch(c.Pos, finding.Suggest(c.Kind, kinds), "this bundle has no object of the kind %q", c.Kind)
		return
	}
	d.noMatch(c.Pos, finding.Suggest(c.Name, names), "no %s of this bundle matches the name %q", kind, c.Name)
}

// aimedAt returns the values of the entries that match an object. A later one wins.
func (d Declared) aimedAt(o *olm.Object, f *field.Field) (out Level) {
	for _, aim := range d.Aims {
		if aim.Matches(o) {
			out = overlay(out, aim.Values[f])
		}
	}
	return out
}

// SkippedByKind is the reason for a skip that no entry of objects asks for.
const SkippedByKind = "kind"

// skippedBy names what keeps inherited values off an object, or returns "".
func (d Declared) skippedBy(o *olm.Object) string {
	for _, aim := range slices.Backward(d.Aims) {
		if aim.Skip == nil || !aim.Matches(o) {
			continue
		}
		if *aim.Skip {
			return aim.source
		}
		return ""
	}
	if slices.Contains(d.SkipKinds, o.Kind) {
		return SkippedByKind
	}
	return ""
}

// ForKind returns what any object of a kind gets, whatever it is for and whatever its name.
func (d Declared) ForKind(kind string, f *field.Field) map[string]string {
	d.Aims = slices.DeleteFunc(slices.Clone(d.Aims), func(a Aim) bool { return a.Glob != "" && a.Glob != "*" })
	o := &olm.Object{Kind: kind}
	if d.skippedBy(o) != "" {
		return d.aimedAt(o, f).Texts()
	}
	return overlay(d.Install[f], d.aimedAt(o, f)).Texts()
}
