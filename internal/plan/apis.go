package plan

import (
	"fmt"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// forAPI is an entry of apis.
type forAPI struct {
	matches func(name string) bool
	values  Values
}

// putAPIs needs the objects, because each entry must match one.
func (d *declarer) putAPIs(declared []config.API, source string, objects []*olm.Object) {
	var names []string
	for _, o := range objects {
		if name := o.APIName(); name != "" {
			names = append(names, name)
		}
	}
	for n, c := range declared {
		api := forAPI{matches: config.Glob(c.Name).Matcher(), values: Values{}}
		if slices.ContainsFunc(names, api.matches) {
			d.put(api.values, c.Fields(), fmt.Sprintf("%sapis[%d].", source, n), false)
			d.apis = append(d.apis, api)
		} else if !c.Optional {
			d.noMatch(c.Pos, finding.Suggest(c.Name, names), "no CRD or APIService matches the name %q", c.Name)
		}
	}
}

// ofAPI returns the values for the API that an object belongs to. A later entry wins.
func (d Declared) ofAPI(o *olm.Object, f *field.Field) (out Level) {
	for _, api := range d.apis {
		if api.matches(o.APIName()) {
			out = overlay(out, api.values[f])
		}
	}
	return out
}
