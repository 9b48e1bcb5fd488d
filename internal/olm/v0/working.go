package v0

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/cel"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// OLM makes these working objects, and nothing installs on a cluster that refuses them:
//
//	for an OperatorGroup  the ClusterRoles olm.og.*                          operators/olm/operatorgroup.go
//	for a CatalogSource   a Pod, a ServiceAccount, a Service, NetworkPolicies registry/reconciler/grpc.go
//	                      and, if a ConfigMap holds it, a Role and a binding  registry/reconciler/configmap.go
//	to unpack a bundle    a ConfigMap, which owns a ServiceAccount, a Role,
//	                      a RoleBinding, and a Job with its Pod               bundle/bundle_unpacker.go
//	for a Subscription    InstallPlans, the Subscriptions of dependencies     operators/catalog/operator.go
//	                      and an Operator                                     operators/operator_controller.go
//
// It compares only their specs and its own labels, so it leaves further labels alone.
var workingKinds = []string{
	"ClusterRole", "ConfigMap", "InstallPlan", "Job", "NetworkPolicy", "Operator", "Pod", "Role", "RoleBinding",
	"Service", "ServiceAccount", "Subscription",
}

const (
	catalogLabel = "olm.catalogSource"
	unpackLabel  = "operatorframework.io/bundle-unpack-ref"
	// uncutName is the length below which an Operator's name surely ends in all of its namespace.
	uncutName = 62

	knownAsWorking olm.Evidence = "olm-own"
)

var workingOwners = []string{"CatalogSource", "ConfigMap", "OperatorGroup"}

// isWorking tells OLM's working objects from an operator's, among those of the kinds that both have.
var isWorking = `object.metadata.?labels[?"olm.owner.kind"].orValue("") == "OperatorGroup" ||
object.metadata.?labels[?"` + catalogLabel + `"].hasValue() ||
object.metadata.?ownerReferences.orValue([]).exists(r, r.kind in ` + cel.Set(workingOwners) + `)`

var isAnyWorking = `object.kind in ["InstallPlan", "Operator"] ||
object.metadata.?labels[?"` + managedLabel + `"].orValue("") == "true" && (object.kind == "Subscription" ||
object.metadata.?labels[?"` + unpackLabel + `"].hasValue() ||
` + isWorking + `)`

// isWorkingObject is isAnyWorking in Go.
func isWorkingObject(u *olm.Live) bool {
	labels := u.GetLabels()
	_, ofCatalog := labels[catalogLabel]
	_, unpacks := labels[unpackLabel]
	switch u.GetKind() {
	case v1alpha1.InstallPlanKind, "Operator":
		return true
	case v1alpha1.SubscriptionKind:
		return labels[managedLabel] == "true"
	}
	isOwned := slices.ContainsFunc(u.GetOwnerReferences(), func(r metav1.OwnerReference) bool {
		return slices.Contains(workingOwners, r.Kind)
	})
	return labels["olm.owner.kind"] == "OperatorGroup" || ofCatalog || unpacks || isOwned
}

// An Operator is named <package>.<namespace>.
var servedNamespace = cel.Fill(`object.kind != "Operator" ?
  object.metadata.?labels[?"`+owner.NamespaceLabel+`"].or(object.metadata.?namespace).orValue("") :
object.metadata.name.size() < ${uncut} ? object.metadata.name.find("[^.]*$") : ""`,
	cel.Parts{"uncut": strconv.Itoa(uncutName)})

// namespaceServedBy is servedNamespace in Go.
func namespaceServedBy(u *olm.Live) string {
	name := u.GetName()
	switch {
	case u.GetKind() != "Operator":
		return cmp.Or(u.GetLabels()[owner.NamespaceLabel], u.GetNamespace())
	case len(name) < uncutName:
		return name[strings.LastIndex(name, ".")+1:]
	}
	return ""
}

func (recogniser) MatchWorking(w cel.Writer) (map[string]string, string) {
	w.Require("olms-own", isAnyWorking)
	return map[string]string{managedLabel: "true"}, servedNamespace
}

// workingOf sorts the working objects among some by the namespace that they serve.
func workingOf(objects []*olm.Live) (out []*olm.Installed) {
	claims := map[string][]olm.Claim{}
	for _, u := range objects {
		if home := namespaceServedBy(u); isWorkingObject(u) && slices.Contains(workingKinds, u.GetKind()) {
			claims[home] = append(claims[home], olm.Claim{Object: u, KnownBy: knownAsWorking})
		}
	}
	for _, home := range slices.Sorted(maps.Keys(claims)) {
		target := working{claims: claims[home]}
		out = append(out, &olm.Installed{Namespace: home, Claims: target.claims, Target: target, Rebuild: target.rebuild})
	}
	return out
}

// working is OLM v0 for the working objects of one namespace. No bundle causes those.
type working struct {
	Target
	claims []olm.Claim
}

// Objects implements olm.Target.
func (t working) Objects(olm.Install) ([]*olm.Object, error) {
	return olm.Unpredicted(t.claims, nil), nil
}

// Refusals implements olm.Target.
func (working) Refusals(olm.Install) []finding.Problem { return nil }

// rebuild returns an empty bundle, since a plan needs one.
func (t working) rebuild(name string, _ []olm.DeclaredEntry) (out olm.Rebuilt, err error) {
	empty := &v1alpha1.ClusterServiceVersion{}
	empty.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind))
	empty.Name = "olm"
	empty.Spec.InstallStrategy.StrategyName = v1alpha1.InstallStrategyNameDeployment
	empty.Spec.InstallModes = []v1alpha1.InstallMode{{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}}
	out.Target = t
	out.Snapshot, err = olm.BundleOf(name, "", empty, nil)
	return out, err
}
