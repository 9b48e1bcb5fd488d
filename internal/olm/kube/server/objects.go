package server

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"
)

func service(f *faults, s *corev1.Service) {
	kind := cmp.Or(s.Spec.Type, corev1.ServiceTypeClusterIP)
	oneOf(f, spec.Child("type"), kind,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer,
		corev1.ServiceTypeExternalName)
	isHeadless := s.Spec.ClusterIP == corev1.ClusterIPNone || slices.Contains(s.Spec.ClusterIPs, corev1.ClusterIPNone)
	f.refuse(len(s.Spec.Ports) == 0 && !isHeadless && kind != corev1.ServiceTypeExternalName, spec.Child("ports"),
		"must be given, unless clusterIP is None")
	f.list = append(f.list, metavalidation.ValidateLabels(s.Spec.Selector, spec.Child("selector"))...)
	names := sets.New[string]()
	numbers := sets.New[string]()
	for i, p := range s.Spec.Ports {
		at := spec.Child("ports").Index(i)
		f.refuse(p.Name == "" && len(s.Spec.Ports) > 1, at.Child("name"), "each of several ports needs a name")
		if p.Name != "" {
			f.ask(at.Child("name"), p.Name, validation.IsDNS1123Label)
			f.once(at.Child("name"), p.Name, names)
		}
		f.portNumber(at.Child("port"), p.Port)
		f.once(at.Child("port"), fmt.Sprint(p.Port, "/", cmp.Or(p.Protocol, corev1.ProtocolTCP)), numbers)
		f.protocol(at.Child("protocol"), p.Protocol)
		if p.TargetPort.IntVal != 0 || p.TargetPort.StrVal != "" {
			f.port(at.Child("targetPort"), p.TargetPort)
		}
		f.refuse(p.NodePort != 0 && kind == corev1.ServiceTypeClusterIP, at.Child("nodePort"),
			"is not for the type ClusterIP")
	}
}

func keysOf[T any](f *faults, field string, data map[string]T) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		f.ask(k8sfield.NewPath(field).Key(key), key, validation.IsConfigMapKey)
	}
}

func configMap(f *faults, c *corev1.ConfigMap) {
	keysOf(f, "data", c.Data)
	keysOf(f, "binaryData", c.BinaryData)
}

var keysOfSecret = map[corev1.SecretType][]string{
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
}

// secretKeys names no key: where a space is missing after the colon, the value is a part of it.
func secretKeys[T any](f *faults, field string, data map[string]T) {
	isInvalid := func(key string) bool { return len(validation.IsConfigMapKey(key)) > 0 }
	f.refuse(slices.ContainsFunc(slices.Collect(maps.Keys(data)), isInvalid), k8sfield.NewPath(field),
		"a key must consist of letters, digits, '-', '_' and '.'")
}

func secretObject(f *faults, s *corev1.Secret) {
	secretKeys(f, "data", s.Data)
	secretKeys(f, "stringData", s.StringData)
	at := k8sfield.NewPath("type")
	has := sets.KeySet(s.Data).Union(sets.KeySet(s.StringData))
	for _, key := range keysOfSecret[s.Type] {
		f.refuse(!has.Has(key), at, "this type needs the key "+key)
	}
	f.refuse(s.Type == corev1.SecretTypeServiceAccountToken && s.Annotations[corev1.ServiceAccountNameKey] == "", at,
		"this type needs the annotation "+corev1.ServiceAccountNameKey)
}

func budget(f *faults, b *policyv1.PodDisruptionBudget) {
	f.refuse(b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil, spec.Child("minAvailable"),
		"may not be given beside maxUnavailable")
	f.amount(spec.Child("minAvailable"), b.Spec.MinAvailable)
	f.amount(spec.Child("maxUnavailable"), b.Spec.MaxUnavailable)
	f.selector(spec.Child("selector"), b.Spec.Selector)
}

func priorityClass(f *faults, c *schedulingv1.PriorityClass) {
	const highest = 1_000_000_000
	f.refuse(c.Value > highest, k8sfield.NewPath("value"), "must be at most 1000000000")
}

func clusterRole(f *faults, r *rbacv1.ClusterRole) {
	if r.AggregationRule == nil {
		return
	}
	at := k8sfield.NewPath("aggregationRule", "clusterRoleSelectors")
	f.refuse(len(r.AggregationRule.ClusterRoleSelectors) == 0, at, "must have a selector")
	for i, s := range r.AggregationRule.ClusterRoleSelectors {
		f.selector(at.Index(i), &s)
	}
}

// binding has all of pkg/apis/rbac/validation's rules for both kinds, which have the same fields.
func binding(f *faults, b *rbacv1.RoleBinding) {
	isClusterWide := b.Kind == "ClusterRoleBinding"
	at := k8sfield.NewPath("roleRef")
	oneOf(f, at.Child("apiGroup"), b.RoleRef.APIGroup, rbacv1.GroupName)
	f.refuse(b.RoleRef.Kind != "ClusterRole" && (isClusterWide || b.RoleRef.Kind != "Role"), at.Child("kind"),
		"must be ClusterRole, or Role in a RoleBinding")
	f.refuse(b.RoleRef.Name == "", at.Child("name"), "must be given")
	f.ask(at.Child("name"), b.RoleRef.Name, content.IsPathSegmentName)
	for i, s := range b.Subjects {
		at = k8sfield.NewPath("subjects").Index(i)
		f.refuse(s.Name == "", at.Child("name"), "must be given")
		if s.Kind != rbacv1.ServiceAccountKind {
			f.refuse(s.Kind != rbacv1.UserKind && s.Kind != rbacv1.GroupKind, at.Child("kind"),
				"must be ServiceAccount, User or Group")
			oneOf(f, at.Child("apiGroup"), s.APIGroup, rbacv1.GroupName)
			continue
		}
		if s.Name != "" {
			f.ask(at.Child("name"), s.Name, validation.IsDNS1123Subdomain)
		}
		f.refuse(s.APIGroup != "", at.Child("apiGroup"), "must be empty for a ServiceAccount")
		f.refuse(isClusterWide && s.Namespace == "", at.Child("namespace"), "must be given, and no OLM fills it in")
	}
}
