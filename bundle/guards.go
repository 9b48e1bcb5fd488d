package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/encoding"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/fsedit"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/owner"
)

// The checks here stop an expansion that would change more than labels.

// refuseAggregation catches labels that feed a ClusterRole into one of the bundle's aggregated roles.
// As with aggregate-to-*, only a clusterPermissions entry may ask for that.
func (p *planner) refuseAggregation() {
	for _, aggregate := range p.b.manifests {
		if aggregate.rbac.AggregationRule == nil {
			continue
		}
		for _, o := range p.Objects {
			if o.Kind != "ClusterRole" || o.Name == aggregate.id.name {
				continue
			}
			if key := p.aggregatingKey(o, aggregate); key != "" {
				p.errs = append(p.errs, diag.Errorf(aggregate.pos("metadata", "name"),
					"use another key, or declare it on the one clusterPermissions entry whose rules you mean to share",
					"label %s from %s would change whether this ClusterRole aggregates the rights of %s", key, o.Sources[key], o.Name))
				break
			}
		}
	}
}

func (p *planner) aggregatingKey(o Object, aggregate *manifest) string {
	held := map[string]string{}
	for _, m := range p.b.manifests {
		if m.id == o.id() {
			held = m.labelsAt(metadataLabels)
		}
	}
	for k, v := range o.Labels {
		if strings.HasPrefix(o.Sources[k], "clusterPermissions[") {
			held[k] = v
		}
	}
	for _, k := range slices.Sorted(maps.Keys(o.Labels)) {
		before := maps.Clone(held)
		held[k] = o.Labels[k]
		for _, selector := range aggregate.rbac.AggregationRule.ClusterRoleSelectors {
			if flips(&selector, before, held) {
				return k
			}
		}
	}
	return ""
}

// refuseLeftover catches a stand-in whose lock entry was lost and that OLM would no longer generate.
// It would grant rights that the CSV does not ask for, or fail the install for want of its owner.
func (p *planner) refuseLeftover(m *manifest) {
	if isStandInName(m.file) {
		p.errs = append(p.errs, leftover(m, "OLM would not generate it with these options"))
	}
}

// refuseOldOwner catches such a stand-in whose name is still right but that was made for another version or namespace.
func (p *planner) refuseOldOwner(m *manifest) {
	if !isStandInName(m.file) {
		return
	}
	labels := m.labelsAt(metadataLabels)
	name := cmp.Or(labels[owner.NameLabel], m.text("metadata", "ownerReferences", "0", "name"), p.b.csv.Name)
	if name != p.b.csv.Name {
		p.errs = append(p.errs, leftover(m, "it belongs to "+name))
	} else if ns := labels[owner.NamespaceLabel]; ns != "" && ns != p.opts.Namespace {
		p.errs = append(p.errs, leftover(m, "it is for the namespace "+ns))
	} else if ns != "" {
		p.PinnedTo = ns
	}
}

func leftover(m *manifest, why string) error {
	return diag.Errorf(m.pos("metadata", "name"), "restore the lock file, or delete this file",
		"olmlabel wrote this file, but %s does not list it and %s", lock.Path, why)
}

func (p *planner) warnOfSuggestion() {
	if suggested := p.b.csv.SuggestedNamespace; p.PinnedTo != "" && suggested != "" && suggested != p.PinnedTo {
		p.Warnings = append(p.Warnings, diag.Warnf(p.b.csvPos(0),
			"suggested-namespace is %q, but the bundle is for %q: an install that follows the suggestion will not work", suggested, p.PinnedTo))
	}
}

// requireChoice stops when labels need a namespace and the user has not said what to do about it.
func (p *planner) requireChoice() error {
	count := 0
	for _, o := range p.Objects {
		if o.Reason == needsNamespace && o.InstallModes == nil {
			count++
		}
	}
	if count == 0 || p.opts.AnyNamespace {
		return nil
	}
	fix := `choose one:
    --namespace NS    label them; the bundle will install in NS and nowhere else
    --any-namespace   leave them unlabelled; the bundle will install anywhere
    --edit-only       add no manifests at all; the bundle will work on OLM v1 too`
	if ns := p.b.csv.SuggestedNamespace; ns != "" {
		fix += fmt.Sprintf("\n  The CSV's suggested-namespace is %q. If every user installs there, use --namespace %s.", ns, ns)
	}
	return diag.Errorf(p.b.csvPos(0), fix,
		"the labels for %d RBAC object(s) need the install namespace, which OLM builds into their names, owners or subjects", count)
}

// maxSize is what OLM's unpack ConfigMap holds, each file gzipped and in base64.
const maxSize = 1 << 20

func (b *Bundle) refuseOversize(after map[string]*fsedit.File) error {
	if !oversize(after) || oversize(b.files) {
		return nil
	}
	return diag.Errorf(diag.Pos{File: b.dir}, "shrink the bundle, such as by dropping CRD descriptions, or use --edit-only",
		"with the labels, the bundle would pass OLM's limit of 1 MiB after compression")
}

func oversize(files map[string]*fsedit.File) bool {
	// Compressing is slow, and needless when the bundle would fit even if nothing shrank.
	bound, size := 0, 0
	for _, f := range files {
		bound += len(f.Data)*3/2 + 64
	}
	if bound <= maxSize {
		return false
	}
	for _, f := range files {
		packed, _ := encoding.GzipBase64Encode(f.Data) // writes to memory
		size += len(packed)
	}
	return size > maxSize
}
