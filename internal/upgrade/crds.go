package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
)

func (j *judge) crd(id manifest.ID, was *crd.Outline, now *shipped) {
	report := compareCRDs(was, now.crd)
	if report.scopeChanged {
		j.add(olm.Step{Change: olm.ScopeChanged}, id.Name, diag.CRDScopeChanged.At(now.pos,
			"restore the scope, and add a CRD of another name for the new one",
			"the spec.scope of the CRD %s was %s in %s, and is %s", id.Name, was.Scope, j.From.Name, now.crd.Scope))
	}
	j.versions(id, was, now, report.storedVersionDropped)

	tightened := olm.Step{Change: olm.SchemaTightened}
	unsafe := olm.Step{Change: olm.SchemaUnsafe}
	if j.To.Target.Upgrade(tightened) == j.To.Target.Upgrade(unsafe) {
		j.schema(tightened, id, now.pos, slices.Concat(report.tightened, report.unsafe))
		return
	}
	j.schema(tightened, id, now.pos, report.tightened)
	j.schema(unsafe, id, now.pos, report.unsafe)
}

func (j *judge) schema(step olm.Step, id manifest.ID, pos diag.Pos, fields []string) {
	if len(fields) == 0 {
		return
	}
	p := diag.CRDSchemaChanged.At(pos, "make the change in a new version of the API, with a conversion webhook",
		"the CRD %s changes since %s: %s", id.Name, j.From.Name, fields[0])
	if len(fields) > 1 {
		p.What += ", and " + diag.Count(len(fields)-1, "more change")
	}
	p.Detail = strings.Join(fields, "\n")
	j.add(step, id.Name, p)
}

// versions reports the worst of the CRD's dropped versions, and names them all.
func (j *judge) versions(id manifest.ID, was *crd.Outline, now *shipped, storedDropped bool) {
	var dropped []string
	var stored, storedBy string
	for _, v := range was.Versions {
		if now.crd.Version(v.Name) != nil {
			continue
		}
		dropped = append(dropped, v.Name)
		if by := j.history.storedBy(id, v.Name, j.From); v.Stored || (stored == "" && by != "") {
			stored = v.Name
			storedBy = by
		}
	}
	if len(dropped) == 0 {
		return
	}
	p := diag.CRDVersionDropped.At(now.pos,
		"keep it in spec.versions with served: false, until every cluster has migrated its objects and its "+
			"status.storedVersions",
		"the CRD %s drops %s", id.Name, strings.Join(dropped, ", "))
	switch {
	case storedDropped:
		p.What += fmt.Sprintf(", and %s stores %s", j.From.Name, stored)
		j.add(olm.Step{Change: olm.StoredVersionDropped}, id.Name, p)
	case stored != "":
		p.What += fmt.Sprintf(", and %s stored %s", storedBy, stored)
		j.add(olm.Step{Change: olm.FormerVersionDropped}, id.Name, p)
	default:
		p.What += ", which " + j.From.Name + " did not store. The upgrade fails only where an earlier release did"
		j.found = append(j.found, Finding{p.AsNote(), id.Name})
	}
}
