package v1

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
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
		Install struct {
			Bundle struct{ Name, Version string }
		}
	}
}

func (e extension) mode() olm.InstallMode {
	watched := cmp.Or(e.Spec.Config.Inline.WatchNamespace, e.Annotations["olm.operatorframework.io/watch-namespace"])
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
	return &olm.Installed{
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
