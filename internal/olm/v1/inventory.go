package v1

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/olm"
)

var extensions = olm.Query{GroupKind: extensionKind.GroupKind()}

const knownByExtension olm.Evidence = "extension-label"

// extension is the part of a ClusterExtension that matters here.
type extension struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Namespace string
		Source    struct{ Catalog struct{ PackageName string } }
		Config    struct {
			Inline struct{ WatchNamespace string }
		}
	}
	Status struct {
		Conditions []metav1.Condition
		Install    struct {
			Bundle struct{ Name, Version string }
		}
	}
}

// complete fills in what the extension's Deployments know better than its spec. Their pods are told which namespace
// they watch. The annotation watch-namespace proves nothing, since OLM has ignored it since 1.6.
func (e *extension) complete(claims []olm.Claim) {
	for _, c := range claims {
		if c.Object.GetKind() != "Deployment" {
			continue
		}
		d := olm.Decode[appsv1.Deployment](c.Object)
		e.Spec.Namespace = cmp.Or(e.Spec.Namespace, d.Namespace)
		if watched, isTold := d.Spec.Template.Annotations["olm.targetNamespaces"]; isTold {
			e.Spec.Config.Inline.WatchNamespace = watched
		}
	}
}

// stuck returns why OLM does not get on with the extension, or "".
func (e extension) stuck() string {
	progress := cmp.Or(meta.FindStatusCondition(e.Status.Conditions, "Progressing"), &metav1.Condition{})
	switch {
	case progress.Reason == "Retrying" || progress.Reason == "Blocked" || progress.Reason == "InvalidConfiguration":
		return fmt.Sprintf("the ClusterExtension %s says %s: %s", e.Name, progress.Reason, progress.Message)
	case e.Status.Install.Bundle.Name == "":
		return "the ClusterExtension " + e.Name + " says: " + cmp.Or(progress.Message, "nothing yet")
	}
	return ""
}

func (e extension) mode() olm.InstallMode {
	watched := e.Spec.Config.Inline.WatchNamespace
	switch watched {
	case "":
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeAllNamespaces}
	case e.Spec.Namespace:
		return olm.InstallMode{Type: v1alpha1.InstallModeTypeOwnNamespace}
	}
	return olm.InstallMode{Type: v1alpha1.InstallModeTypeSingleNamespace, Targets: []string{watched}}
}

// Inventory implements olm.Target. Helm lets no two extensions share an object.
func (Target) Inventory(c olm.Cluster, marked []*olm.Live) (out olm.Inventory, err error) {
	all, err := c.List(extensions)
	if err != nil {
		return out, err
	}
	claims := map[string][]olm.Claim{}
	for _, u := range marked {
		if name := u.GetLabels()[OwnerNameLabel]; !isRelease(u) {
			claims[name] = append(claims[name], olm.Claim{Object: u, KnownBy: knownByExtension})
		}
	}
	for _, u := range all {
		out.Operators = append(out.Operators, installedOf(olm.Decode[extension](u), claims[u.GetName()]))
		delete(claims, u.GetName())
	}
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		for _, claim := range claims[name] {
			out.LeftBehind = append(out.LeftBehind, olm.Leftover{Claim: claim, Operator: name})
		}
	}
	return out, nil
}

// ModeIn implements olm.Target. Each extension has its own, so this is the default.
func (Target) ModeIn(olm.Cluster, string) (olm.InstallMode, error) { return extension{}.mode(), nil }

func installedOf(e extension, claims []olm.Claim) *olm.Installed {
	e.complete(claims)
	return &olm.Installed{
		Stuck:     e.stuck(),
		Misbound:  misbound(claims, e.Spec.Namespace),
		Package:   e.Spec.Source.Catalog.PackageName,
		Namespace: e.Spec.Namespace,
		Extension: e.Name,
		CSV:       e.Status.Install.Bundle.Name,
		Mode:      e.mode(),
		Claims:    claims,
		Target:    installed{claims: claims},
		Rebuild: func(name string, declared []olm.DeclaredEntry) (olm.Rebuilt, error) {
			return rebuild(name, e, claims, declared)
		},
	}
}

// misbound finds the stand-ins of a bundle that is pinned to another namespace. They have the names that OLM generates,
// and OLM itself binds only accounts at home.
func misbound(claims []olm.Claim, home string) (out []olm.Misbinding) {
	for _, c := range claims {
		if isGenerated(c.Object) {
			out = append(out, olm.Misbindings(c.Object, home)...)
		}
	}
	return out
}

// installed is OLM v1 for an extension whose bundle is at hand.
type installed struct {
	Target
	claims []olm.Claim
}

// Objects implements olm.Target.
func (t installed) Objects(in olm.Install) ([]*olm.Object, error) {
	objects, err := t.Target.Objects(in)
	return append(objects, olm.Unpredicted(t.claims, objects)...), err
}
