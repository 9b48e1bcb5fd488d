package v1

import (
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Name is what --olm takes.
const Name = "v1"

// Traits implements olm.Target.
func (Target) Traits() olm.Traits {
	return olm.Traits{
		Name:         Name,
		OneMode:      true,
		PicksHighest: true,
		TiesRebuilds: true,
		RefusesMany:  true,
		MovesLists:   true,
		NamespaceUse: "which bindings must name",
		Routes: `say where the bundle is going:
    my own catalog              --namespace NS            labels them; it then installs in NS only, on v1 only` +
			olm.OtherRoutes,
	}
}

// The labels that OLM v1 puts on all that it installs.
const (
	OwnerKindLabel = "olm.operatorframework.io/owner-kind"
	OwnerNameLabel = "olm.operatorframework.io/owner-name"
	OwnerKind      = "ClusterExtension"
)

// OwnerLabels returns the labels that OLM puts on every object of an extension.
func OwnerLabels(extension string) labels.Set {
	return labels.Set{OwnerKindLabel: OwnerKind, OwnerNameLabel: extension}
}

// managers are those of its two appliers, Helm and Boxcutter.
var managers = []string{"operator-controller", "olm.operatorframework.io"}

var kinds = sets.List(manifest.ShippableKinds().Delete("ClusterServiceVersion").Insert(
	"Certificate", "Deployment", "Issuer", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"))

// hashedName matches the end of a generated role's or binding's name. The hash has 44 digits, and now and then fewer.
var hashedName = regexp.MustCompile(`-[0-9a-z]{39,44}$`)

// Marks implements olm.Target.
func (Target) Marks() olm.Marks {
	return olm.Marks{
		Kinds:        kinds,
		Selector:     OwnerKindLabel + "=" + OwnerKind,
		Reads:        []olm.Query{extensions},
		Managers:     managers,
		Restores:     true,
		Request:      OwnerKind,
		PolicySuffix: ".v1",
		IsHashed:     hashedName.MatchString,
		Keep:         keepAnnotation,
		Protected:    protectedByHelm,
	}
}

// Confinement implements olm.Target.
func (Target) Confinement(x olm.Expansion) []string {
	if len(x.Moved) == 0 {
		return nil
	}
	where := fmt.Sprintf("The bundle is now for OLM v1 only, in the namespace %q only", x.PinnedTo)
	if slices.Contains(x.Moved, olm.Permissions) {
		where += fmt.Sprintf(", and its roles are those of %s mode, whatever the ClusterExtension watches", x.Modes[0])
	}
	return []string{
		where + ".",
		"Never offer it to OLM v0, which would leave its accounts, roles and bindings behind on uninstall.",
	}
}

// Unportable implements olm.Target.
func (t Target) Unportable(x olm.Expansion) []finding.Problem {
	var out finding.Problems
	switch {
	case len(x.Moved) > 0:
		out.Addf(olm.NotPortable, x.Current.CSV.Pos(x.Moved[0].Moved().Path()...), olm.MakePortable,
			"the bundle is for OLM v1 only, and for one namespace")
	case x.HasStandIns && t.canInstall(x.Snapshot):
		out.Addf(olm.NotPortable, x.Pos, olm.MakePortable,
			"OLM v1 can install this bundle, and there the stand-ins are duplicates or extra objects")
	}
	return out
}

// canInstall reports whether OLM v1 takes a bundle in any mode.
func (t Target) canInstall(b *manifest.Snapshot) bool {
	_, err := t.Objects(olm.Install{Snapshot: b, Modes: supportedModes(b.CSV)})
	return err == nil && len(dependencies(b)) == 0
}
