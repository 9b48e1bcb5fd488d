package upgrade

import (
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/finding/example"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/crd"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/upgrade/crdify"
	"github.com/olmlabel/olmlabel/internal/upgrade/schema"
)

var _ = rule.ForStep(rule.Doc{
	Name:     "crd-schema-changed",
	Family:   finding.OfUpgrade,
	Severity: finding.Error,
	Finds:    "A CRD's schema changes in a way that an OLM may refuse.",
	OnV0: "The InstallPlan fails if a stored object does not fit the new schema of a version that both releases " +
		"serve. So any change that is not known to widen the schema is a warning. If the CRD's file has a conversion " +
		"webhook, OLM only records an event.",
	OnV1:         "OLM refuses almost every change but a new field, a description or a longer enum.",
	Fix:          "Make the change in a new version of the API, with a conversion webhook.",
	Example:      example.Of(example.CRD("watts: {type: integer}", "watts: {type: integer, maximum: 100}")),
	IsOfContents: true,
}, checkCRDSchemaChanged)

func checkCRDSchemaChanged(s *history.Step, report rule.Report) {
	for was, now := range changedCRDs(s) {
		add := func(lines []schema.Line, verdict olm.Verdict) {
			if len(lines) > 0 {
				report.Add(listChanges(s, now, lines, verdict, report))
			}
		}
		// Each OLM has one of these two checks, and both are costly.
		if verdict := s.Target.Upgrade(olm.Step{Change: olm.SchemaNarrowed, Converts: now.CRD.Converts}); verdict.Sees != "" {
			lines, newFields := narrowed(was, now.CRD)
			if len(lines) == 0 {
				lines = newFields
				verdict = olm.Verdict{Sees: "The upgrade fails only if a stored object has such a field with another type"}
			}
			add(lines, verdict)
		}
		if verdict := verdictOn(s, olm.SchemaUnsafe); verdict.Sees != "" {
			add(crdify.Refused(installed(s.Was, s.Target, now.ID), installed(s.Now, s.Target, now.ID)), verdict)
		}
	}
}

// installed returns a CRD as the OLM compares it.
func installed(c *history.Contents, target olm.Target, id manifest.ID) *crd.Outline {
	outline := *c.Outline(id)
	outline.Converts = outline.Converts || c.Installs[target].Converted.Has(id)
	return &outline
}

// narrowed returns the changes that a stored object may not fit, in the versions that both releases serve.
func narrowed(was, now *crd.Outline) (lines, newFields []schema.Line) {
	for _, v := range now.Versions {
		old := was.Version(v.Name)
		if old == nil || !old.Served || !v.Served {
			continue
		}
		for _, c := range schema.Compare(old.Schema, v.Schema) {
			if c.Narrows && c.IsNewField() {
				newFields = append(newFields, c.In(v.Name))
			} else if c.Narrows {
				lines = append(lines, c.In(v.Name))
			}
		}
	}
	return lines, newFields
}

func listChanges(s *history.Step, now *history.Shipped, lines []schema.Line, verdict olm.Verdict, report rule.Report) (
	f finding.Problem,
) {
	var fields []string
	texts := map[string]string{}
	for _, line := range lines {
		fields = append(fields, line.Field)
		texts[line.Field] = line.Text
	}
	f = finding.Listing(fields, func(fields []string) finding.Problem {
		var detail []string
		for _, field := range fields {
			detail = append(detail, texts[field])
		}
		what := detail[0]
		if len(detail) > 1 {
			what += ", and " + finding.Count(len(detail)-1, "more change")
		}
		change := report.At(now.Pos, "make the change in a new version of the API, with a conversion webhook",
			"the CRD %s changes since %s: %s", now.ID.Name, s.From.Name(), what)
		return judged(change.WithDetail(detail...).About(about(now.Ref)), verdict)[0]
	})
	f.IsQuiet = verdict.Outcome == olm.Succeeds
	return f
}
