package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// overwrite takes the keys whose declared values replace the bundle's own.
func (d *declarer) overwrite(keys []strict.Text) {
	if len(keys) == 0 {
		return
	}
	all := newSelectors(d.b, nil)
	for _, key := range keys {
		d.Overwrite = append(d.Overwrite, key.Value)
		if why := all.whyFixed(key.Value); why != "" {
			d.errs = append(d.errs, finding.Errorf(key.Pos, "take it out of overwrite, or use another key",
				"%s cannot be overwritten, because %s", key.Value, why))
		}
	}
}

// whyFixed says why the values of a label must stay as they are, or returns "".
func (all *selectors) whyFixed(key string) string {
	for _, kind := range slices.Sorted(maps.Keys(all.byKind)) {
		for _, s := range all.byKind[kind] {
			if s.Uses(key) {
				return fmt.Sprintf("%s selects %ss by it, at %s", s.Owner, kind, s.Pos)
			}
		}
	}
	if label.Aggregates(key) {
		return "aggregated roles select by it"
	}
	return ""
}

// yieldToInstall drops the deployments' own labels that the install level overwrites, so that they do not travel.
func (d *declarer) yieldToInstall() {
	for _, key := range d.Overwrite {
		_, isDeclared := d.Install[field.Labels][key]
		for _, values := range d.deployments {
			if isDeclared && values[field.Labels][key].Source.WasOnDeployment {
				delete(values[field.Labels], key)
			}
		}
	}
}

// withoutOverwritten returns an object's recovered values, but for those that a lower level overwrites.
func (d Declared) withoutOverwritten(recovered, lower Level) Level {
	out := maps.Clone(recovered)
	for _, key := range d.Overwrite {
		if _, isDeclared := lower[key]; isDeclared {
			delete(out, key)
		}
	}
	return out
}

// merge is the function of that name, but lets a declared value replace the object's own for a key of overwrite.
func (d Declared) merge(f *field.Field, own map[string]string, levels ...Level) *Outcome {
	if len(d.Overwrite) == 0 {
		return merge(f, own, levels...)
	}
	declared := overlay(levels...)
	kept := maps.Clone(own)
	replaced := map[string]string{}
	for _, key := range d.Overwrite {
		was, has := own[key]
		if value, isDeclared := declared[key]; has && isDeclared && value.Text != was {
			replaced[key] = was
			delete(kept, key)
		}
	}
	out := merge(f, kept, levels...)
	out.Replaced = replaced
	return out
}
