package server

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

func deployment(f *faults, d *appsv1.Deployment) {
	f.refuse(d.Spec.Replicas != nil && *d.Spec.Replicas < 0, spec.Child("replicas"), "must not be negative")
	f.selector(spec.Child("selector"), d.Spec.Selector)

	strategy := d.Spec.Strategy
	at := spec.Child("strategy")
	oneOf(f, at.Child("type"), strategy.Type, appsv1.RecreateDeploymentStrategyType,
		appsv1.RollingUpdateDeploymentStrategyType)
	if rolling := strategy.RollingUpdate; rolling != nil {
		at = at.Child("rollingUpdate")
		f.refuse(strategy.Type == appsv1.RecreateDeploymentStrategyType, at, "may not be given with the type Recreate")
		f.amount(at.Child("maxSurge"), rolling.MaxSurge)
		f.amount(at.Child("maxUnavailable"), rolling.MaxUnavailable)
	}
	f.pod(spec.Child("template", "spec"), &d.Spec.Template.Spec)
}

func (f *faults) pod(at path, pod *corev1.PodSpec) {
	f.refuse(len(pod.Containers) == 0, at.Child("containers"), "must have a container")
	f.refuse(pod.ActiveDeadlineSeconds != nil, at.Child("activeDeadlineSeconds"), "is not for a Deployment")
	oneOf(f, at.Child("restartPolicy"), pod.RestartPolicy, corev1.RestartPolicyAlways)
	oneOf(f, at.Child("dnsPolicy"), pod.DNSPolicy,
		corev1.DNSClusterFirst, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)
	f.list = append(f.list, metavalidation.ValidateLabels(pod.NodeSelector, at.Child("nodeSelector"))...)
	if pod.SecurityContext != nil {
		f.seccomp(at.Child("securityContext"), pod.SecurityContext.SeccompProfile)
	}
	for i, t := range pod.Tolerations {
		f.toleration(at.Child("tolerations").Index(i), t)
	}
	volumes := sets.New[string]()
	for i, v := range pod.Volumes {
		f.once(at.Child("volumes").Index(i).Child("name"), v.Name, volumes)
		f.volume(at.Child("volumes").Index(i), v)
	}
	names := sets.New[string]()
	for i, c := range pod.Containers {
		f.container(at.Child("containers").Index(i), c, names, volumes)
	}
	for i, c := range pod.InitContainers {
		here := at.Child("initContainers").Index(i)
		f.container(here, c, names, volumes)
		hasProbe := cmp.Or(c.LivenessProbe, c.ReadinessProbe, c.StartupProbe) != nil
		f.refuse(hasProbe && c.RestartPolicy == nil, here, "may have a probe only with restartPolicy: Always")
	}
}

func (f *faults) toleration(at path, t corev1.Toleration) {
	exists := t.Operator == corev1.TolerationOpExists
	f.refuse(exists && t.Value != "", at.Child("value"), "must be empty with the operator Exists")
	f.refuse(!exists && t.Key == "", at.Child("operator"), "must be Exists if there is no key")
	oneOf(f, at.Child("effect"), t.Effect,
		corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
}

func (f *faults) volume(at path, v corev1.Volume) {
	f.ask(at.Child("name"), v.Name, validation.IsDNS1123Label)
	f.refuse(setFields(v.VolumeSource) > 1, at, "may have only one type")
	mode := func(kind string, mode *int32) {
		f.refuse(mode != nil && (*mode < 0 || *mode > 0o777), at.Child(kind, "defaultMode"),
			"must be between 0 and 0777 in octal, which is 511")
	}
	if v.ConfigMap != nil {
		f.refuse(v.ConfigMap.Name == "", at.Child("configMap"), "must have a name")
		mode("configMap", v.ConfigMap.DefaultMode)
	}
	if v.Secret != nil {
		f.refuse(v.Secret.SecretName == "", at.Child("secret"), "must have a secretName")
		mode("secret", v.Secret.DefaultMode)
	}
}

func (f *faults) seccomp(at path, profile *corev1.SeccompProfile) {
	if profile != nil {
		oneOf(f, at.Child("seccompProfile", "type"), profile.Type,
			corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeUnconfined)
	}
}

func (f *faults) container(at path, c corev1.Container, names, volumes sets.Set[string]) {
	f.ask(at.Child("name"), c.Name, validation.IsDNS1123Label)
	f.once(at.Child("name"), c.Name, names)
	f.refuse(c.Image == "", at.Child("image"), "must be given")
	oneOf(f, at.Child("imagePullPolicy"), c.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	portNames := sets.New[string]()
	for i, p := range c.Ports {
		here := at.Child("ports").Index(i)
		f.portNumber(here.Child("containerPort"), p.ContainerPort)
		f.protocol(here.Child("protocol"), p.Protocol)
		if p.Name != "" {
			f.ask(here.Child("name"), p.Name, validation.IsValidPortName)
			f.once(here.Child("name"), p.Name, portNames)
		}
	}
	for i, v := range c.Env {
		f.variable(at.Child("env").Index(i), v)
	}
	paths := sets.New[string]()
	for i, m := range c.VolumeMounts {
		here := at.Child("volumeMounts").Index(i)
		f.refuse(!volumes.Has(m.Name), here.Child("name"), "the pod has no volume "+strconv.Quote(m.Name))
		f.refuse(m.MountPath == "", here.Child("mountPath"), "must be given")
		f.once(here.Child("mountPath"), m.MountPath, paths)
	}
	f.resources(at.Child("resources"), c.Resources)
	f.probe(at.Child("livenessProbe"), c.LivenessProbe, true)
	f.probe(at.Child("startupProbe"), c.StartupProbe, true)
	f.probe(at.Child("readinessProbe"), c.ReadinessProbe, false)
	if s := c.SecurityContext; s != nil {
		forbidsEscalation := s.AllowPrivilegeEscalation != nil && !*s.AllowPrivilegeEscalation
		f.refuse(forbidsEscalation && s.Privileged != nil && *s.Privileged, at.Child("securityContext", "privileged"),
			"cannot be true while allowPrivilegeEscalation is false")
		f.seccomp(at.Child("securityContext"), s.SeccompProfile)
	}
}

// downward matches the fields of a pod that a variable can take.
var downward = regexp.MustCompile(`^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|` +
	`spec\.(nodeName|serviceAccountName|host)|status\.(hostIP|podIP)s?)$`)

func (f *faults) variable(at path, v corev1.EnvVar) {
	f.ask(at.Child("name"), v.Name, validation.IsRelaxedEnvVarName)
	from := v.ValueFrom
	if from == nil {
		return
	}
	at = at.Child("valueFrom")
	f.refuse(v.Value != "", at, "may not be given beside a value")
	f.refuse(setFields(*from) != 1, at, "must have exactly one source")
	if from.FieldRef != nil {
		f.refuse(!downward.MatchString(from.FieldRef.FieldPath), at.Child("fieldRef", "fieldPath"),
			"a variable cannot take the field "+strconv.Quote(from.FieldRef.FieldPath))
	}
}

// standardResource matches those of a container. Any other has a domain.
var standardResource = regexp.MustCompile(`^(cpu|memory|ephemeral-storage|hugepages-.+|.+/.+)$`)

func (f *faults) resources(at path, r corev1.ResourceRequirements) {
	for _, name := range slices.Sorted(maps.Keys(r.Limits)) {
		f.refuse(!standardResource.MatchString(string(name)), at.Child("limits").Key(string(name)), "is no resource")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Requests)) {
		here := at.Child("requests").Key(string(name))
		f.refuse(!standardResource.MatchString(string(name)), here, "is no resource")
		limit, hasLimit := r.Limits[name]
		f.refuse(hasLimit && limit.Cmp(r.Requests[name]) < 0, here, "must not be above the limit of "+limit.String())
	}
}

func (f *faults) probe(at path, p *corev1.Probe, succeedsOnce bool) {
	if p == nil {
		return
	}
	f.refuse(setFields(p.ProbeHandler) != 1, at, "must have exactly one of httpGet, tcpSocket, grpc and exec")
	f.refuse(succeedsOnce && p.SuccessThreshold > 1, at.Child("successThreshold"), "must be 1")
	if p.HTTPGet != nil {
		f.port(at.Child("httpGet", "port"), p.HTTPGet.Port)
		oneOf(f, at.Child("httpGet", "scheme"), p.HTTPGet.Scheme, corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
	}
	if p.TCPSocket != nil {
		f.port(at.Child("tcpSocket", "port"), p.TCPSocket.Port)
	}
}
