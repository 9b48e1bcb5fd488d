// Package v0 describes what OLM v0 creates. The paths in its comments are below pkg/controller in
// operator-lifecycle-manager.
package v0

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
	"github.com/olmlabel/olmlabel/rbac"
	"github.com/olmlabel/olmlabel/webhooks"
)

// Why no bundle can label an object.
const (
	labelsReset     olm.Obstacle = "OLM resets its labels"
	otherNamespace  olm.Obstacle = "it is in another namespace"
	racesController olm.Obstacle = "a shipped one would race with OLM's controller"
)

const rbacVersion = rbacv1.GroupName + "/v1"

// Target is OLM v0.
type Target struct{}

// Modes implements olm.Target. One bundle serves all modes.
func (Target) Modes(b *manifest.Snapshot, asked olm.InstallMode) ([]v1alpha1.InstallModeType, error) {
	return asked.ModesOf(b.CSV)
}

// Objects implements olm.Target.
func (Target) Objects(in olm.Install) ([]*olm.Object, error) {
	objects, err := olm.Generate(in, theCSV, olm.Workloads, accounts, roles, clusterRoles, servers, condition, apiRoles)
	for _, o := range objects {
		o.Obstacle = cmp.Or(o.Obstacle, notInstalled(o))
		if o.Selector == nil {
			o.Selector = labels.Set{managedLabel: "true"}
		}
		if !isUnowned(o.ID()) || o.Files == nil || o.CopyOf != nil || o.Obstacle != "" {
			continue
		}
		o.Identity = olm.ByLocalName
		if o.Namespace == "" {
			o.Identity = olm.ByUniqueName
		}
	}
	return objects, err
}

// notInstalled returns why OLM would not install an object's file, or "".
func notInstalled(o *olm.Object) olm.Obstacle {
	switch {
	case len(o.Files) == 0 || o.Purpose == olm.Workload:
		return ""
	case o.Kind == "PodMonitor": // see operators/catalog/supportedresources.go
		return kindRefused
	case o.Files[0].Doc.EmptyFirst() > 0:
		return `OLM v0 reads nothing from a file that has something above its first "---"`
	}
	return ""
}

// kindRefused holds for a kind that opm accepts.
const kindRefused olm.Obstacle = "OLM v0 refuses this kind, as of 0.46"

func theCSV(in olm.Install) ([]*olm.Object, error) {
	m := in.Original.CSV
	return []*olm.Object{in.Object(olm.CSV, m.APIVersion, m.ID.Kind, m.ID.Name)}, nil
}

// condition mirrors operators/operatorconditiongenerator_controller.go and operatorcondition_controller.go.
func condition(in olm.Install) ([]*olm.Object, error) {
	out := []*olm.Object{
		in.Object(olm.Condition, "operators.coreos.com/v2", "OperatorCondition", in.CSV.Name),
		in.Object(olm.Condition, rbacVersion, "Role", in.CSV.Name),
		in.Object(olm.Condition, rbacVersion, "RoleBinding", in.CSV.Name),
	}
	for _, o := range out {
		o.Obstacle = racesController
	}
	return out, nil
}

// apiRoles mirrors ensureClusterRolesForCSV in operators/olm/operatorgroup.go.
func apiRoles(in olm.Install) (out []*olm.Object, _ error) {
	apiOf := map[string]string{}
	for _, api := range in.CSV.CRDs {
		for _, role := range rbac.APIRoleNames(&csv.CSV{CRDs: []csv.API{api}}) {
			apiOf[role] = api.Name
		}
	}
	for _, api := range in.CSV.APIServices {
		for _, role := range rbac.APIRoleNames(&csv.CSV{APIServices: []csv.API{api}}) {
			apiOf[role] = api.Version + "." + api.Group
		}
	}
	for _, name := range slices.Sorted(maps.Keys(apiOf)) {
		o := in.Object(olm.APIRole, rbacVersion, "ClusterRole", name)
		o.API = apiOf[name]
		o.Identity = olm.ByAPI
		o.Obstacle = labelsReset
		o.Resets = "the next time it looks at the CSV"
		out = append(out, o)
	}
	return out, nil
}

// servers mirrors install/certresources.go, webhook.go and apiservice.go.
func servers(in olm.Install) (out []*olm.Object, err error) {
	all, err := webhooks.Servers(in.CSV, in.Namespace)
	deployments := olm.Deployments(in.CSV)
	for _, s := range all {
		d := deployments[slices.IndexFunc(deployments, func(d *olm.Deployment) bool { return d.Name == s.Deployment.Name })]
		add := func(o *olm.Object, obstacle olm.Obstacle) *olm.Object {
			o.Deployment = d
			o.Obstacle = obstacle
			o.Selector = owner.Labels(in.CSV.Name, in.Namespace)
			out = append(out, o)
			return o
		}
		service := add(in.StandInFor(olm.Serving, olm.StandIn{Manifest: s.Service, Subject: s.Service.Name}), "")
		delegator := olm.StandIn{
			Manifest:       s.AuthDelegator,
			Subject:        d.Name + "-auth-delegator",
			NeedsNamespace: true,
			GoesWith:       service,
		}
		add(in.StandInFor(olm.Serving, delegator), "")
		for _, o := range []*olm.Object{
			in.Object(olm.Certificate, "v1", "Secret", s.Cert),
			in.Object(olm.Certificate, rbacVersion, "Role", s.Cert),
			in.Object(olm.Certificate, rbacVersion, "RoleBinding", s.Cert),
		} {
			add(o, labelsReset).Resets = "when it renews the certificate or upgrades"
		}
		reader := add(in.Object(olm.Serving, rbacVersion, "RoleBinding", s.AuthReader), otherNamespace)
		reader.Namespace = metav1.NamespaceSystem
		reader.Identity = olm.ByUniqueName

		const admission = "admissionregistration.k8s.io/v1"
		for _, prefix := range s.Validating {
			add(in.Object(olm.Serving, admission, "ValidatingWebhookConfiguration", ""),
				olm.KindNotAllowed).GenerateName = prefix
		}
		for _, prefix := range s.Mutating {
			add(in.Object(olm.Serving, admission, "MutatingWebhookConfiguration", ""), olm.KindNotAllowed).GenerateName = prefix
		}
		for _, name := range s.APIServices {
			add(in.Object(olm.Serving, "apiregistration.k8s.io/v1", "APIService", name), olm.KindNotAllowed)
		}
	}
	return out, err
}

// Warnings implements olm.Target.
func (Target) Warnings(in olm.Install, standIns []*olm.Object) []finding.Problem {
	if len(standIns) == 0 {
		return nil
	}
	return tooOld(in.Snapshot)
}
