package v1

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// Complete implements olm.Target.
func (Target) Complete(in olm.Install, csv *v1alpha1.ClusterServiceVersion, w *olm.Whole) {
	switch {
	case w.File != nil:
		if hook := olm.Converter(csv, w); hook != nil {
			service, certificate, _ := servingNames(hook.DeploymentName)
			w.SetConversion(hook, in.ShownNamespace(), service)
			askForCA(in, w, certificate)
		}
	case w.Purpose == olm.Workload:
		w.Set(deploymentSpec(in, csv, w.Deployment), "spec")
	case w.Purpose == olm.Serving:
		completeServing(in, csv, w)
	case w.Purpose == olm.Certificate:
		completeCertificate(in, w)
	case w.Purpose == olm.Grant && w.StandIn == nil:
		role, binding := grantOf(in, w.Entries[0])
		if w.IsRole() {
			w.Set(role.Rules, "rules")
		} else {
			w.Set(binding.RoleRef, "roleRef")
			w.Set(binding.Subjects, "subjects")
		}
	}
	w.AddLabels(w.Selector)
}

func deploymentSpec(in olm.Install, csv *v1alpha1.ClusterServiceVersion, d *olm.Deployment) *appsv1.DeploymentSpec {
	spec := olm.DeploymentSpec(csv, d)
	spec.Template.Annotations = labels.Merge(csv.Annotations, spec.Template.Annotations)
	spec.Template.Annotations["olm.targetNamespaces"] = strings.Join(in.Watched(), ",")
	if len(webhooksOf(csv, d)) > 0 {
		_, certificate, _ := servingNames(d.Name)
		replaceCertVolumes(&spec.Template.Spec, certificate)
	}
	return spec
}

// replaceCertVolumes also removes each volume that is mounted where a certificate goes.
func replaceCertVolumes(pod *corev1.PodSpec, secret string) {
	certs := olm.CertVolumes(secret)
	slices.Reverse(certs)
	removed := sets.New[string]()
	for _, cert := range certs {
		removed.Insert(cert.Name)
		for _, c := range pod.Containers {
			for _, m := range c.VolumeMounts {
				if m.MountPath == cert.Mount.MountPath {
					removed.Insert(m.Name)
				}
			}
		}
	}
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return removed.Has(v.Name) })
	for _, cert := range certs {
		pod.Volumes = append(pod.Volumes, cert.Volume)
	}
	for i := range pod.Containers {
		c := &pod.Containers[i]
		c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return removed.Has(m.Name) })
		for _, cert := range certs {
			c.VolumeMounts = append(c.VolumeMounts, cert.Mount)
		}
	}
}

func webhooksOf(csv *v1alpha1.ClusterServiceVersion, d *olm.Deployment) []v1alpha1.WebhookDescription {
	return slices.DeleteFunc(slices.Clone(csv.Spec.WebhookDefinitions), func(hook v1alpha1.WebhookDescription) bool {
		return hook.DeploymentName != d.Name
	})
}

func completeServing(in olm.Install, csv *v1alpha1.ClusterServiceVersion, w *olm.Whole) {
	service, certificate, _ := servingNames(w.Deployment.Name)
	var ports []corev1.ServicePort
	for _, hook := range webhooksOf(csv, w.Deployment) {
		number := cmp.Or(max(hook.ContainerPort, 0), olm.DefaultPort)
		target := cmp.Or(hook.TargetPort, new(intstr.FromInt32(number)))
		port := corev1.ServicePort{Name: strconv.Itoa(int(number)), Port: number, TargetPort: *target}
		if !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
		hook.GenerateName = strings.TrimSuffix(hook.GenerateName, "-")
		if configurationKinds[hook.Type] == w.Kind && hook.GenerateName == w.Name {
			w.SetWebhook(hook, in, service)
			askForCA(in, w, certificate)
		}
	}
	if w.Kind != "Service" {
		return
	}
	slices.SortStableFunc(ports, func(a, b corev1.ServicePort) int { return cmp.Compare(a.Port, b.Port) })
	w.Set(corev1.ServiceSpec{Ports: ports, Selector: w.Deployment.Selector.MatchLabels}, "spec")
	if in.CertProvider == olm.ServiceCA {
		w.Set(certificate, "metadata", "annotations", olm.ServingCertKey)
	}
}

func askForCA(in olm.Install, w *olm.Whole, certificate string) {
	request := map[string]string{"cert-manager.io/inject-ca-from": in.ShownNamespace() + "/" + certificate}
	if in.CertProvider == olm.ServiceCA {
		request = map[string]string{olm.InjectCAKey: "true"}
	}
	w.Add(request, "metadata", "annotations")
}

func completeCertificate(in olm.Install, w *olm.Whole) {
	if w.Kind == "Issuer" {
		w.Set(struct{}{}, "spec", "selfSigned")
		return
	}
	service, certificate, issuer := servingNames(w.Deployment.Name)
	host := service + "." + in.ShownNamespace()
	w.Set(map[string]any{
		"secretName":  certificate,
		"commonName":  host,
		"usages":      []string{"server auth"},
		"dnsNames":    []string{host, host + ".svc", host + ".svc.cluster.local"},
		"issuerRef":   map[string]string{"name": issuer},
		"duration":    "17520h0m0s",
		"renewBefore": "24h0m0s",
	}, "spec")
}
