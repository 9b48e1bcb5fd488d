package catalogs

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/catalog"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
)

// The pipeline judges only the release that is submitted, so earlier ones do not count.
var _ = rule.Members.Add(catalog.PipelineRefuses, func(m rule.Member, report rule.Report) {
	p := m.Package
	if !p.Tree.IsPublic || m.Release != p.Latest() {
		return
	}
	if folder := filepath.Base(m.Ref.Name); m.HasOwnFolder() && filepath.Dir(m.Ref.Name) == p.Source {
		if strings.TrimPrefix(folder, "v") != m.Claim.VersionText() {
			report.Add(report.At(m.Claim.Place(), "rename the folder, or correct spec.version",
				"the folder %s holds the version %s", folder, m.Claim.VersionText()).In("folder"))
		}
	}
	replaced := p.Named(m.Claim.Replaces)
	if replaced == nil || !slices.ContainsFunc(p.Channels, func(c *graph.Channel) bool { return c.IsFinal }) {
		return
	}
	var lacking []int
	for minor := openshift.Oldest; minor <= openshift.Newest; minor++ {
		if m.Claim.OpenShift.Has(minor) && !replaced.Claim.OpenShift.Has(minor) {
			lacking = append(lacking, minor)
		}
	}
	for _, run := range openshift.Runs(lacking) {
		report.Add(report.At(m.Claim.Edges(), "replace a release that is offered there too, or narrow "+openshift.Key,
			"%s is offered on %s, and %s, which it replaces, is not", m.Name(), run, replaced.Name()).In("replaces"))
	}
})
