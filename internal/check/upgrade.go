package check

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/selector"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/webhooks"
)

// release is what is kept of a bundle, to compare it with others of the same run.
type release struct {
	pkg, name    string
	predecessors []string
	selectors    map[string]selector.Selector
	services     map[string]corev1.ServiceSpec
	// standIns says where each Service that has a stand-in has its spec.
	standIns map[string]diag.Pos
}

func releaseOf(b *manifest.Snapshot) *release {
	r := &release{b.Release.Package, b.CSV.Name, b.Predecessors(), map[string]selector.Selector{}, map[string]corev1.ServiceSpec{}, map[string]diag.Pos{}}
	for _, d := range olm.Deployments(b.CSV) {
		r.selectors[d.Name] = selectorOf(b, d)
	}
	servers, _ := webhooks.Servers(b.CSV, "") // an error is reported with the plan
	for _, s := range servers {
		spec := s.Service.Spec
		slices.SortFunc(spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Port, b.Port) })
		r.services[s.Service.Name] = spec
		if m := b.Current.Find(manifest.ID{Kind: "Service", Name: s.Service.Name}); m != nil && manifest.IsStandIn(m.File) {
			r.standIns[s.Service.Name] = m.Pos("spec")
		}
	}
	return r
}

func selectorOf(b *manifest.Snapshot, d *olm.Deployment) selector.Selector {
	return selector.Selector{LabelSelector: d.Selector, Pos: b.InstallPos("deployments", strconv.Itoa(d.Position), "spec", "selector")}
}

// upgradeFrom returns what would go wrong in an upgrade.
func (r *release) upgradeFrom(before *release) (out []diag.Problem) {
	for name, now := range r.selectors {
		if was, ok := before.selectors[name]; ok && !equality.Semantic.DeepEqual(was.LabelSelector, now.LabelSelector) {
			out = append(out, diag.Named("selector-changed", now.Pos, "restore the selector, or rename the deployment so that OLM replaces it",
				"the selector of Deployment %s was %s in %s and is %s now; a selector is immutable, so the upgrade would fail",
				name, metav1.FormatLabelSelector(&was.LabelSelector), before.name, metav1.FormatLabelSelector(&now.LabelSelector)))
		}
	}
	// OLM v0 replaces a shipped Service when the InstallPlan runs, but its own only once the new version installs.
	for name, pos := range r.standIns {
		if was, ok := before.services[name]; ok && !equality.Semantic.DeepEqual(was, r.services[name]) {
			out = append(out, diag.Named("service-changed", pos, "expand this release with --skip-kind Service",
				"Service %s has other ports or another selector than in %s; while the upgrade is Pending, the running version's webhooks would not be reached",
				name, before.name))
		}
	}
	return out
}

// checkUpgrades compares each bundle with the given previous one, and with those of the run that it replaces or skips.
func (r *Request) checkUpgrades(results []*result) {
	byName := map[[2]string][]*release{}
	for _, res := range results {
		if this := res.release; this != nil {
			byName[[2]string{this.pkg, this.name}] = append(byName[[2]string{this.pkg, this.name}], this)
		}
	}
	for _, res := range results {
		this := res.release
		if this == nil {
			continue
		}
		for _, name := range this.predecessors {
			for _, before := range byName[[2]string{this.pkg, name}] {
				res.found.Add(this.upgradeFrom(before)...)
			}
		}
		switch p := r.previous; {
		case p == nil:
		case p.Release.Package != this.pkg:
			res.found.Addf(diag.CannotRun, diag.Pos{File: "--previous"}, "give an earlier release of the same operator",
				"%s is of the package %q, and %s of %q", p.Tree.Name, p.Release.Package, res.path, this.pkg)
		default:
			res.found.Add(this.upgradeFrom(releaseOf(p.Snapshot))...)
		}
	}
}
