package upgrade

import (
	"fmt"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

func (j *judge) crd(id manifest.ID, was *crd.Outline, now *shipped) {
	if was == now.crd && !j.From.installs[j.Target].converted.Has(id) {
		return
	}
	if was.Scope != now.crd.Scope {
		j.add(j.verdictOn(olm.ScopeChanged), change{
			check:  finding.CRDScopeChanged,
			object: now.ref,
			pos:    now.pos,
			what: fmt.Sprintf("the spec.scope of the CRD %s was %s in %s, and is %s",
				id.Name, was.Scope, j.From.Name, now.crd.Scope),
			fix: "restore the scope, and add a CRD of another name for the new one",
		})
	}
	j.droppedVersions(id, was, now)
	j.unservedVersions(id, was, now)

	// Each OLM has one of these two checks, and both are costly.
	if verdict := j.Target.Upgrade(olm.Step{Change: olm.SchemaNarrowed, Converts: now.crd.Converts}); verdict.Sees != "" {
		j.schema(verdict, now, narrowed(was, now.crd))
	}
	if verdict := j.verdictOn(olm.SchemaUnsafe); verdict.Sees != "" {
		j.schema(verdict, now, refusedByCrdify(j.installed(j.From, id), j.installed(j.To, id)))
	}
}

// installed returns a CRD as the OLM compares it.
func (j *judge) installed(r *Release, id manifest.ID) *crd.Outline {
	outline := *r.Outline(id)
	outline.Converts = outline.Converts || r.installs[j.Target].converted.Has(id)
	return &outline
}

// narrowed spells the changes that a stored object may not fit, in the versions that both releases serve.
func narrowed(was, now *crd.Outline) (lines []string) {
	for _, v := range now.Versions {
		old := was.Version(v.Name)
		if old == nil || !old.Served || !v.Served {
			continue
		}
		for _, c := range schema.Compare(old.Schema, v.Schema) {
			if c.Narrows {
				lines = append(lines, schemaLine(v.Name, c))
			}
		}
	}
	return lines
}

func schemaLine(version string, c schema.Change) string {
	const longest = 200
	line := version + " " + c.String()
	if short := fmt.Sprintf("%.*s", longest, line); short != line {
		line = short + "..."
	}
	return finding.OneLine(line)
}

func (j *judge) schema(verdict olm.Verdict, now *shipped, lines []string) {
	if len(lines) == 0 {
		return
	}
	what := fmt.Sprintf("the CRD %s changes since %s: %s", now.ref.Name, j.From.Name, lines[0])
	if len(lines) > 1 {
		what += ", and " + finding.Count(len(lines)-1, "more change")
	}
	j.add(verdict, change{
		check:  finding.CRDSchemaChanged,
		object: now.ref,
		pos:    now.pos,
		what:   what,
		fix:    "make the change in a new version of the API, with a conversion webhook",
		detail: lines,
	})
}

// droppedVersions reports the worst of a CRD's dropped versions, and names them all.
func (j *judge) droppedVersions(id manifest.ID, was *crd.Outline, now *shipped) {
	var dropped []string
	verdict := olm.Verdict{Sees: "The upgrade fails only where an earlier release did"}
	storage := "which " + j.From.Name + " did not store"
	for _, v := range was.Versions {
		if now.crd.Version(v.Name) != nil {
			continue
		}
		dropped = append(dropped, v.Name)
		if v.Stored {
			verdict = j.verdictOn(olm.StoredVersionDropped)
			storage = fmt.Sprintf("and %s stores %s", j.From.Name, v.Name)
		} else if by := j.storedBy(id, v.Name); by != "" && verdict.Outcome == olm.Succeeds {
			verdict = j.verdictOn(olm.FormerVersionDropped)
			storage = fmt.Sprintf("and %s stored %s", by, v.Name)
		}
	}
	if len(dropped) == 0 {
		return
	}
	j.add(verdict, change{
		check:  finding.CRDVersionDropped,
		object: now.ref,
		pos:    now.pos,
		what:   fmt.Sprintf("the CRD %s drops %s, %s", id.Name, strings.Join(dropped, ", "), storage),
		fix: "keep it in spec.versions until every cluster has migrated its objects and its status.storedVersions. " +
			"If you set served: false, list a served version last for this CRD in the CSV's owned CRDs",
	})
}

func (j *judge) storedBy(id manifest.ID, version string) string {
	if j.StoredBy == nil {
		return ""
	}
	return j.StoredBy(CRDVersion{id.Name, version})
}

// unservedVersions reports the versions that the running CSV owns, and that the new CRD has but no longer serves.
func (j *judge) unservedVersions(id manifest.ID, was *crd.Outline, now *shipped) {
	var names []string
	for _, v := range was.Versions {
		kept := now.crd.Version(v.Name)
		if v.Served && kept != nil && !kept.Served && j.From.owned.Has(CRDVersion{id.Name, v.Name}) {
			names = append(names, v.Name)
		}
	}
	if len(names) == 0 {
		return
	}
	j.add(j.verdictOn(olm.OwnedVersionUnserved), change{
		check:  finding.CRDVersionTurnedOff,
		object: now.ref,
		pos:    now.pos,
		what:   fmt.Sprintf("the CRD %s no longer serves %s, which %s owns", id.Name, strings.Join(names, ", "), j.From.Name),
		fix:    "take the version out of the CSV's owned CRDs in one release, and stop serving it in the next",
	})
}
