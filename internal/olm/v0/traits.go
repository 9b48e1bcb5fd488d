package v0

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Name is what --olm takes.
const Name = "v0"

// Traits implements olm.Target.
func (Target) Traits() olm.Traits {
	return olm.Traits{
		Name:         Name,
		LimitsSize:   true,
		NamespaceUse: "which OLM builds into names, owners and subjects",
		Routes: `say where the bundle is going:
    my own catalog, on OLM v0   --namespace NS            labels them; the bundle then installs in NS only
                                --any-namespace           leaves them unlabelled; it installs in any namespace
    my own catalog, on OLM v1   --olm v1 --namespace NS   labels them; it then installs in NS only, on v1 only` +
			olm.OtherRoutes,
	}
}

// managedLabel is on all that OLM writes, but for the OperatorCondition.
const managedLabel = "olm.managed"

var kinds = sets.List(manifest.ShippableKinds().Insert(
	"APIService", "Deployment", "MutatingWebhookConfiguration", "OperatorCondition", "ValidatingWebhookConfiguration"))

// Marks implements olm.Target.
func (Target) Marks() olm.Marks {
	return olm.Marks{
		Kinds:        kinds,
		Selector:     managedLabel + "=true",
		Working:      workingKinds,
		Unmarked:     []string{"InstallPlan", "Operator", "OperatorCondition"},
		Reads:        []olm.Query{csvs, subscriptions, installPlans, operatorGroups},
		Managers:     []string{"catalog", "olm"},
		IsHashed:     isHashed,
		KeepsCSV:     true,
		NamesVersion: true,
	}
}

// The hash has 38 digits, and now and then a few less.
var hashedName = regexp.MustCompile(`-[0-9a-zA-Z]{33,38}$`)

func isHashed(name string) bool {
	hash := hashedName.FindString(name)
	return hash != strings.ToLower(hash) // other hashes in names, such as Helm's and kustomize's, are in lower case
}

// Confinement implements olm.Target.
func (Target) Confinement(x olm.Expansion) []string {
	switch {
	case x.PinnedTo != "":
		return []string{
			fmt.Sprintf("The bundle is now for the namespace %q only, and for OLM v0 (0.28 or later) only.", x.PinnedTo),
		}
	case x.HasStandIns:
		return []string{"The bundle is now for OLM v0 (0.28 or later) only, in any namespace."}
	}
	return nil
}

// Unportable implements olm.Target.
func (Target) Unportable(x olm.Expansion) []finding.Problem {
	if !x.HasStandIns || len(x.Moved) > 0 {
		return nil
	}
	var out finding.Problems
	if x.PinnedTo != "" {
		out.Addf(olm.NotPortable, x.Pos, olm.MakePortable,
			"the bundle installs only in the namespace %q, so it also fails Red Hat's certification", x.PinnedTo)
	}
	if !statesOldest(x.Snapshot) {
		out.Addf(olm.NotPortable, x.Pos,
			"set minKubeVersion to 1.28.0 or com.redhat.openshift.versions to v4.15, or "+olm.MakePortable,
			"the bundle can be installed on clusters before OpenShift 4.15 (OLM 0.28), where stand-ins do not work")
	}
	for _, old := range tooOld(x.Snapshot) {
		out.Addf(olm.NotPortable, old.Pos, old.Fix, "%s", old.What)
	}
	return out
}
