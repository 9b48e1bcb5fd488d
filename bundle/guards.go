package bundle

import (
	"cmp"
	"fmt"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/lock"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/owner"
)

// The checks here stop an expansion that would change more than labels.

// refuseLeftover catches a stand-in whose lock entry was lost and that OLM would no longer generate.
// It would grant rights that the CSV does not ask for, or fail the install for want of its owner.
func (p *planner) refuseLeftover(m *manifest.Manifest) {
	if manifest.IsStandIn(m.File) {
		p.errs = append(p.errs, leftover(m, "OLM would not generate it with these options"))
	}
}

// refuseOldOwner catches such a stand-in whose name is still right but that was made for another version or namespace.
func (p *planner) refuseOldOwner(m *manifest.Manifest) {
	if !manifest.IsStandIn(m.File) {
		return
	}
	labels := m.LabelsAt(manifest.Labels)
	name := cmp.Or(labels[owner.NameLabel], m.Text("metadata", "ownerReferences", "0", "name"), p.csv.Name)
	if name != p.csv.Name {
		p.errs = append(p.errs, leftover(m, "it belongs to "+name))
	} else if ns := labels[owner.NamespaceLabel]; ns != "" && ns != p.opts.Namespace {
		p.errs = append(p.errs, leftover(m, "it is for the namespace "+ns))
	} else if ns != "" {
		p.PinnedTo = ns
	}
}

func leftover(m *manifest.Manifest, why string) error {
	return diag.Errorf(m.Pos("metadata", "name"), "restore the lock file, or delete this file",
		"olmlabel wrote this file, but %s does not list it and %s", lock.Path, why)
}

func (p *planner) warnOfSuggestion() {
	if suggested := p.csv.SuggestedNamespace; p.PinnedTo != "" && suggested != "" && suggested != p.PinnedTo {
		p.warn(diag.Named("suggested-namespace", p.b.pos(p.b.csvFile, "metadata", "annotations", "operatorframework.io/suggested-namespace"),
			"make the two agree", "suggested-namespace is %q, but the bundle is for %q: an install that follows the suggestion will not work", suggested, p.PinnedTo))
	}
}

// requireChoice stops when labels need a namespace and the user has not said what to do about it.
func (p *planner) requireChoice() error {
	if p.unpinned == 0 || p.opts.AnyNamespace {
		return nil
	}
	fix := `choose one:
    --namespace NS    label them; the bundle will install in NS and nowhere else
    --any-namespace   leave them unlabelled; the bundle will install anywhere
    --edit-only       add no manifests at all; the bundle will work on OLM v1 too`
	if ns := p.csv.SuggestedNamespace; ns != "" {
		fix += fmt.Sprintf("\n  The CSV's suggested-namespace is %q. If every user installs there, use --namespace %s.", ns, ns)
	}
	return diag.Errorf(p.b.csvPos(0), fix,
		"the labels for %d RBAC object(s) need the install namespace, which OLM builds into their names, owners or subjects", p.unpinned)
}
