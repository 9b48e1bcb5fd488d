// Package webhooks derives what OLM v0 generates for a deployment that serves webhooks or an owned
// APIService. It mirrors OLM v0's pkg/controller/install/certresources.go. OLM v1 makes other objects.
package webhooks

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmlabel/olmlabel/csv"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

// Server is a deployment that the API server calls, and what OLM makes for it.
// The manifests have none of the user's labels.
type Server struct {
	Deployment csv.Deployment
	Service    *corev1.Service
	// AuthDelegator is valid only if Servers was given the install namespace.
	AuthDelegator *rbacv1.ClusterRoleBinding
	// Cert names the Secret with the serving certificate, and the Role and RoleBinding for reading it.
	Cert string
	// AuthReader names a RoleBinding in kube-system.
	AuthReader string
	// Validating and Mutating hold the generateName of each webhook configuration.
	Validating, Mutating []string
	APIServices          []string
}

// Servers returns the servers in the order of the CSV's deployments.
func Servers(c *csv.CSV, namespace string) ([]Server, error) {
	var out []Server
	var errs []error
	for _, d := range c.Deployments {
		name := d.Name + "-service"
		s := Server{
			Deployment: d,
			// OLM adds the owner reference to any Service in a bundle, and ignores matchExpressions.
			Service: &corev1.Service{
				TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
				ObjectMeta: metav1.ObjectMeta{Name: name},
				Spec:       corev1.ServiceSpec{Selector: maps.Clone(d.Selector.MatchLabels)},
			},
			AuthDelegator: authDelegator(c, d, name, namespace),
			Cert:          name + "-cert",
			AuthReader:    name + "-auth-reader",
		}
		errs = append(errs, s.addAPIServices(c), s.addWebhooks(c))
		if len(s.Service.Spec.Ports) == 0 {
			continue
		}
		if len(validation.IsDNS1035Label(name)) > 0 {
			errs = append(errs, finding.Errorf(finding.Pos{File: c.File, Line: d.Line},
				"rename the deployment: at most 55 lower-case letters, digits or '-', starting with a letter",
				"OLM would name this deployment's Service %q, which Kubernetes refuses", name))
		}
		out = append(out, s)
	}
	return out, errors.Join(errs...)
}

// addAPIServices follows OLM, which keeps the last entry for each version and group, in name order.
func (s *Server) addAPIServices(c *csv.CSV) error {
	byName := map[string]csv.API{}
	for _, api := range c.APIServices {
		byName[api.Version+"."+api.Group] = api
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if api := byName[name]; api.Deployment == s.Deployment.Name {
			s.APIServices = append(s.APIServices, name)
			errs = append(errs, s.addPort(finding.Pos{File: c.File, Line: api.Line}, api.ContainerPort, nil))
		}
	}
	return errors.Join(errs...)
}

func (s *Server) addWebhooks(c *csv.CSV) error {
	var errs []error
	for _, w := range c.Webhooks {
		if w.Deployment != s.Deployment.Name {
			continue
		}
		errs = append(errs, s.addPort(finding.Pos{File: c.File, Line: w.Line}, w.ContainerPort, w.TargetPort))
		// A conversion webhook has no object of its own: OLM writes it into the CRD.
		switch name := w.GenerateName + "-"; {
		case w.Type == v1alpha1.ValidatingAdmissionWebhook && !slices.Contains(s.Validating, name):
			s.Validating = append(s.Validating, name)
		case w.Type == v1alpha1.MutatingAdmissionWebhook && !slices.Contains(s.Mutating, name):
			s.Mutating = append(s.Mutating, name)
		}
	}
	return errors.Join(errs...)
}

func (s *Server) addPort(pos finding.Pos, number int32, target *intstr.IntOrString) error {
	if number <= 0 {
		number = 443
	}
	port := corev1.ServicePort{Name: strconv.Itoa(int(number)), Port: number, TargetPort: intstr.FromInt32(number)}
	// Kubernetes reads a targetPort of 0 or "" as the port itself.
	if target != nil && (target.IntVal != 0 || target.StrVal != "") {
		port.TargetPort = *target
	}
	for _, other := range s.Service.Spec.Ports {
		if other == port {
			return nil
		}
		if other.Port == number {
			return finding.Errorf(pos, "give each targetPort its own containerPort",
				"Service %s would have port %d twice, for targets %s and %s, which Kubernetes refuses",
				s.Service.Name, number, &other.TargetPort, &port.TargetPort)
		}
	}
	s.Service.Spec.Ports = append(s.Service.Spec.Ports, port)
	return nil
}

// authDelegator has its subject from the start: without one, an upgrade would drop the grant until OLM
// applies its own.
func authDelegator(c *csv.CSV, d csv.Deployment, service, namespace string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding"},
		ObjectMeta: metav1.ObjectMeta{Name: service + "-system:auth-delegator", Labels: owner.Labels(c.Name, namespace)},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "system:auth-delegator"},
		Subjects: []rbacv1.Subject{
			{Kind: rbacv1.ServiceAccountKind, Name: cmp.Or(d.ServiceAccount, "default"), Namespace: namespace},
		},
	}
}
