package v1

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// rebuilt is OLM v1 for an extension whose bundle is not at hand. It goes from the objects back to their causes.
type rebuilt struct {
	Target
	claims []olm.Claim
	// grants holds the generated roles and bindings by their name.
	grants map[string]*grant
}

// grant is a role and its binding.
type grant struct {
	v1alpha1.StrategyDeploymentPermissions
	isCluster bool
	// list is empty if the cluster cannot tell.
	list olm.List
}

func isGenerated(u *olm.Live) bool {
	return u.GroupVersionKind().Group == rbacv1.GroupName && hashedName.MatchString(u.GetName())
}

func grantsOf(claims []olm.Claim) map[string]*grant {
	out := map[string]*grant{}
	for _, c := range claims {
		u := c.Object
		if !isGenerated(u) {
			continue
		}
		g := cmp.Or(out[u.GetName()], &grant{})
		out[u.GetName()] = g
		g.isCluster = strings.HasPrefix(u.GetKind(), "Cluster")
		if strings.HasSuffix(u.GetKind(), "Role") {
			g.Rules = olm.Decode[rbacv1.Role](u).Rules
		}
		for _, subject := range olm.Decode[rbacv1.RoleBinding](u).Subjects {
			g.ServiceAccountName = subject.Name
		}
	}
	maps.DeleteFunc(out, func(_ string, g *grant) bool { return g.ServiceAccountName == "" })
	return out
}

// sortGrants sets the list of each. For all namespaces, OLM makes an entry of permissions look just like one of
// clusterPermissions whose last rule reads namespaces. Like operator-sdk, it takes an account to have one entry
// in each list at most. It returns the accounts for which that does not settle it.
func sortGrants(grants map[string]*grant, allNamespaces bool, declared []olm.DeclaredEntry) (unsettled []string) {
	doubtful := map[string][]*grant{}
	hasCluster := map[string]bool{}
	for _, g := range grants {
		n := len(g.Rules)
		switch {
		case !g.isCluster:
			g.list = olm.Permissions
		case allNamespaces && n > 0 && reflect.DeepEqual(g.Rules[n-1], olm.ReadNamespaces):
			doubtful[g.ServiceAccountName] = append(doubtful[g.ServiceAccountName], g)
		default:
			g.list = olm.ClusterPermissions
			hasCluster[g.ServiceAccountName] = true
		}
	}
	for _, account := range slices.Sorted(maps.Keys(doubtful)) {
		declares := func(list olm.List) bool {
			return slices.ContainsFunc(declared, func(e olm.DeclaredEntry) bool {
				return e.Account == account && e.List == list
			})
		}
		switch first := doubtful[account][0]; {
		case len(doubtful[account]) > 1 && (declares(olm.Permissions) || declares(olm.ClusterPermissions)):
			unsettled = append(unsettled, account)
		case len(doubtful[account]) == 1 && !hasCluster[account] && declares(olm.ClusterPermissions):
			first.list = olm.ClusterPermissions
		default:
			for _, g := range doubtful[account] {
				g.list = olm.Permissions
			}
		}
	}
	return unsettled
}

func rebuild(name string, e extension, claims []olm.Claim, declared []olm.DeclaredEntry) (out olm.Rebuilt, err error) {
	pos := finding.Pos{File: name}
	bundle := e.Status.Install.Bundle
	if i := slices.IndexFunc(declared, func(e olm.DeclaredEntry) bool { return e.HasIndex }); i >= 0 {
		return out, finding.Errorf(declared[i].Pos, "pass the operator's bundle to verify",
			"OLM v1 keeps no CSV, so the cluster does not say which entry has this index")
	}
	t := rebuilt{claims: claims, grants: grantsOf(claims)}
	for _, account := range sortGrants(t.grants, e.mode().Type == v1alpha1.InstallModeTypeAllNamespaces, declared) {
		out.Gaps = append(out.Gaps, olm.LabelLeftOut.At(pos, "pass the operator's bundle to verify",
			"the cluster does not say which roles of %s are from permissions and which from clusterPermissions, "+
				"so the values of those entries are not looked for", account))
	}
	csv, shipped := t.bundle()
	csv.Name = bundle.Name
	if err := csv.Spec.Version.UnmarshalJSON([]byte(strconv.Quote(bundle.Version))); err != nil {
		return out, err
	}
	out.Target = t
	out.Snapshot, err = olm.BundleOf(name, e.Spec.Source.Catalog.PackageName, csv, shipped)
	return out, err
}

func (t rebuilt) grantOf(u *olm.Live) *grant {
	if !isGenerated(u) {
		return nil
	}
	return t.grants[u.GetName()]
}

// bundle returns a CSV with the deployments and entries that the objects tell of, and the other objects.
func (t rebuilt) bundle() (csv *v1alpha1.ClusterServiceVersion, shipped []*olm.Live) {
	csv = &v1alpha1.ClusterServiceVersion{}
	csv.APIVersion = v1alpha1.ClusterServiceVersionAPIVersion
	csv.Kind = v1alpha1.ClusterServiceVersionKind
	install := &csv.Spec.InstallStrategy.StrategySpec
	for _, c := range t.claims {
		u := c.Object
		if u.GetKind() == "Deployment" {
			install.DeploymentSpecs = append(install.DeploymentSpecs, deploymentOf(u))
		} else if t.grantOf(u) == nil {
			shipped = append(shipped, u)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.grants)) {
		// One that may be of either list is in both, so that what is declared for it finds its entry.
		g := t.grants[name]
		if g.list != olm.ClusterPermissions {
			install.Permissions = append(install.Permissions, g.StrategyDeploymentPermissions)
		}
		if g.list != olm.Permissions {
			install.ClusterPermissions = append(install.ClusterPermissions, g.StrategyDeploymentPermissions)
		}
	}
	return csv, shipped
}

// deploymentOf takes off the pod template what olmlabel's policies have added, or it would pass for the author's.
func deploymentOf(u *olm.Live) v1alpha1.StrategyDeploymentSpec {
	spec := olm.Decode[appsv1.Deployment](u).Spec
	var ours []string
	for _, e := range u.GetManagedFields() {
		if strings.HasPrefix(e.Manager, field.Manager) {
			ours = append(ours, e.Manager)
		}
	}
	for key := range (field.Slot{Field: field.Labels, Pods: true}).WrittenBy(u.GetManagedFields(), ours...) {
		delete(spec.Template.Labels, key)
	}
	for key := range (field.Slot{Field: field.Annotations, Pods: true}).WrittenBy(u.GetManagedFields(), ours...) {
		delete(spec.Template.Annotations, key)
	}
	return v1alpha1.StrategyDeploymentSpec{Name: u.GetName(), Spec: spec, Label: labelsFromCSV(u)}
}

// labelsFromCSV returns the labels that OLM wrote on a Deployment, less its own and Helm's.
func labelsFromCSV(u *unstructured.Unstructured) labels.Set {
	out := u.GetLabels()
	written := field.Labels.WrittenBy(u.GetManagedFields(), managers...)
	maps.DeleteFunc(out, func(k, v string) bool { return !written[k] || label.Reserved(k) || v == helmValue })
	return out
}

// Modes implements olm.Target.
func (rebuilt) Modes(_ *manifest.Snapshot, asked olm.InstallMode) ([]v1alpha1.InstallModeType, error) {
	return []v1alpha1.InstallModeType{asked.Type}, nil
}

// Refusals implements olm.Target. What is installed was not refused.
func (rebuilt) Refusals(olm.Install) []finding.Problem { return nil }

// Objects implements olm.Target.
func (t rebuilt) Objects(in olm.Install) (out []*olm.Object, _ error) {
	for _, c := range t.claims {
		u := c.Object
		o := in.Object(olm.Shipped, u.GetAPIVersion(), u.GetKind(), u.GetName())
		o.Namespace = u.GetNamespace()
		o.Identity = olm.ByExtension
		o.Obstacle = "no bundle is at hand"
		g := t.grantOf(u)
		for _, e := range olm.Entries(in.CSV, olm.Lists...) {
			if g != nil && g.isFrom(e) {
				o.Purpose = olm.Grant
				o.Entries = []olm.Entry{e}
			} else if o.Kind == rbacv1.ServiceAccountKind && e.ServiceAccount == o.Name {
				o.Purpose = olm.Account
				o.Entries = append(o.Entries, e)
			}
		}
		for _, d := range olm.Deployments(in.CSV) {
			if purpose := purposeFor(d, u); purpose != olm.Shipped {
				o.Purpose = purpose
				o.Deployment = d
			}
		}
		out = append(out, o)
	}
	return out, nil
}

func (g *grant) isFrom(e olm.Entry) bool {
	return e.List == g.list && e.ServiceAccount == g.ServiceAccountName && equality.Semantic.DeepEqual(e.Rules, g.Rules)
}

// purposeFor returns what an object does for a deployment, or olm.Shipped.
func purposeFor(d *olm.Deployment, u *unstructured.Unstructured) olm.Purpose {
	service, certificate, issuer := servingNames(d.Name)
	switch id := u.GetKind() + " " + u.GetName(); id {
	case "Deployment " + d.Name:
		return olm.Workload
	case "Service " + service:
		return olm.Serving
	case "Certificate " + certificate, "Issuer " + issuer:
		return olm.Certificate
	}
	if strings.HasSuffix(u.GetKind(), "WebhookConfiguration") {
		for _, hook := range olm.Decode[admissionv1.ValidatingWebhookConfiguration](u).Webhooks {
			if called := hook.ClientConfig.Service; called != nil && called.Name == service {
				return olm.Serving
			}
		}
	}
	return olm.Shipped
}
