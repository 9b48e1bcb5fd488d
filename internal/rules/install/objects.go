package install

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/olmlabel/olmlabel/internal/diff/values"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/olm/kube/server"
	"github.com/olmlabel/olmlabel/internal/plan"
	"github.com/olmlabel/olmlabel/internal/rules/rule"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// installation is nil without a plan. Offline, any namespace will do.
var installation = rule.Fact(func(b *history.Bundle) *plan.Installation {
	if b.Plan == nil {
		return nil
	}
	return b.Plan.In(cmp.Or(cmp.Or(b.Cluster, &history.Cluster{}).InstallNamespace, metav1.NamespaceDefault))
})

// wholes returns the objects of built-in kinds whose contents the author has written. Those that do not decode are
// left to the validators.
var wholes = rule.Fact(func(b *history.Bundle) (out []*olm.Whole) {
	in := installation(b)
	if in == nil {
		return nil
	}
	for _, o := range in.Objects {
		isAuthors := o.Purpose == olm.Shipped || o.Purpose == olm.Workload || o.Kind == "Service" || len(o.Files) > 0
		isBuiltIn := server.Judges(o.Kind) && o.ID().Group == manifest.Kinds[o.Kind].Group
		if !isAuthors || !isBuiltIn || o.CopyOf != nil || o.Obstacle == olm.KindNotAllowed {
			continue
		}
		if w, err := in.Whole(o); err == nil {
			out = append(out, w)
		}
	}
	return out
})

// pod is the template of a Deployment, after the OLM's additions.
type pod struct {
	corev1.PodSpec
	deployment *olm.Whole
}

var pods = rule.Fact(func(b *history.Bundle) (out []pod) {
	for _, w := range wholes(b) {
		var d appsv1.Deployment
		if w.Purpose == olm.Workload && runtime.DefaultUnstructuredConverter.FromUnstructured(w.Content.Object, &d) == nil {
			out = append(out, pod{d.Spec.Template.Spec, w})
		}
	}
	return out
})

// containers yields each with its path in the Deployment.
func (p pod) containers() iter.Seq2[string, corev1.Container] {
	return func(yield func(string, corev1.Container) bool) {
		for i, c := range slices.Concat(p.Containers, p.InitContainers) {
			path := fmt.Sprintf("spec.template.spec.containers[%d]", i)
			if i >= len(p.Containers) {
				path = fmt.Sprintf("spec.template.spec.initContainers[%d]", i-len(p.Containers))
			}
			if !yield(path, c) {
				return
			}
		}
	}
}

// placeOf returns where the author has written a field of an object, or what causes it.
func placeOf(b *history.Bundle, w *olm.Whole, path string) finding.Pos {
	steps := stepsOf(path)
	switch {
	case w.File != nil:
		return wholeDoc(b, w.File).PosOf(steps...)
	case w.Purpose == olm.Workload:
		at := slices.Concat(field.Deployments, []string{strconv.Itoa(w.Deployment.Position)})
		own := yamledit.Get(b.Current.CSV.Doc.Root, at...)
		return b.Current.CSV.Pos(append(at, authorsSteps(own, w.Content.Object, steps)...)...)
	case w.Kind == "Service":
		for _, hook := range slices.Backward(kube.Webhooks(b.Snapshot)) {
			if hook.DeploymentName == w.Deployment.Name && hook.TargetPort != nil {
				return hook.Pos("targetPort")
			}
		}
	}
	return w.Pos(b.Snapshot)
}

var pathStep = regexp.MustCompile(`\[[^\]]*\]|[^.\[\]]+`)

// stepsOf splits a path of the API server's, such as a.b[0].c[key.with.dots].
func stepsOf(path string) (steps []string) {
	for _, step := range pathStep.FindAllString(path, -1) {
		steps = append(steps, strings.Trim(step, "[]"))
	}
	return steps
}

// authorsSteps finds a list's items by their names, since an OLM may have taken others out.
func authorsSteps(own *goyaml.Node, sent values.Value, steps []string) (out []string) {
	for _, step := range steps {
		if i, err := strconv.Atoi(step); err == nil && i < len(values.Items(sent)) {
			sent = values.Items(sent)[i]
			isSame := func(n *goyaml.Node) bool { return yamledit.Text(yamledit.Get(n, "name")) == values.Text(sent, "name") }
			items := yamledit.Items(own)
			if further := slices.IndexFunc(items[min(i, len(items)):], isSame); further > 0 {
				step = strconv.Itoa(i + further)
			}
		} else {
			sent = values.Get(sent, step)
		}
		own = yamledit.Get(own, step)
		out = append(out, step)
	}
	return out
}

// wholeDoc parses a manifest again, since the snapshot has only the metadata of most.
func wholeDoc(b *history.Bundle, m *manifest.Manifest) *yamledit.Doc {
	if m != b.Current.CSV && b.Current.Find(m.ID) != nil {
		if doc, err := yamledit.Parse(b.Tree.Path(m.File), b.Tree.Files[m.File].Data); err == nil {
			return doc
		}
	}
	return m.Doc
}
