package history

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"

	schedulingv1 "k8s.io/api/scheduling/v1"

	corev1 "k8s.io/api/core/v1"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Frozen holds those fields of an object that Kubernetes may refuse to change, by their paths.
type Frozen map[string]frozenField

type frozenField struct {
	// value is for people. For data it is a digest, since that may be secret.
	value string
	// sticks is set if an update that leaves the field out keeps it as it was.
	sticks bool
}

// frozenOf follows the Validate...Update functions of Kubernetes, for the kinds that a bundle may hold.
// A CRD has an Outline instead.
func frozenOf(m *manifest.Manifest, data []byte) Frozen {
	switch m.ID.Kind {
	case "RoleBinding", "ClusterRoleBinding":
		return Frozen{"roleRef": {value: m.RBAC.RoleRef.Kind + " " + m.RBAC.RoleRef.Name}}
	case "PriorityClass":
		class := decode[schedulingv1.PriorityClass](data)
		policy := cmp.Or(class.PreemptionPolicy, new(corev1.PreemptLowerPriority))
		return Frozen{"value": {value: fmt.Sprint(class.Value)}, "preemptionPolicy": {value: string(*policy)}}
	case "Secret":
		return frozenOfSecret(decode[corev1.Secret](data))
	case "ConfigMap":
		if !bytes.Contains(data, []byte("immutable")) { // most are not, and some are large
			return Frozen{}
		}
		configMap := decode[corev1.ConfigMap](data)
		return frozenData(configMap.Immutable, configMap.Data, configMap.BinaryData)
	case "Service":
		return frozenOfService(decode[corev1.Service](data).Spec)
	}
	return nil
}

func decode[T any](data []byte) (object T) {
	if doc, err := yamledit.Parse("", data); err == nil {
		_ = yamledit.Decode(doc.Root, &object) // validation reports it
	}
	return object
}

func frozenOfSecret(secret corev1.Secret) Frozen {
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	for key, text := range secret.StringData {
		data[key] = []byte(text)
	}
	out := frozenData(secret.Immutable, nil, data)
	out["type"] = frozenField{value: string(cmp.Or(secret.Type, corev1.SecretTypeOpaque))}
	return out
}

const immutableData = "immutable data"

func frozenData(immutable *bool, texts map[string]string, binary map[string][]byte) Frozen {
	if immutable == nil || !*immutable {
		return Frozen{}
	}
	return Frozen{immutableData: {value: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q", texts, binary)))}}
}

func frozenOfService(spec corev1.ServiceSpec) Frozen {
	if spec.Type == corev1.ServiceTypeExternalName { // it has no address, and may get any
		return nil
	}
	allocated := func(value string) frozenField { return frozenField{cmp.Or(value, "allocated"), value == ""} }
	address := spec.ClusterIP
	if len(spec.ClusterIPs) > 0 {
		address = spec.ClusterIPs[0]
	}
	out := Frozen{"spec.clusterIP": allocated(address)}
	if len(spec.IPFamilies) > 0 && address != corev1.ClusterIPNone {
		out["spec.ipFamilies[0]"] = allocated(string(spec.IPFamilies[0]))
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		out["spec.loadBalancerClass"] = frozenField{value: *cmp.Or(spec.LoadBalancerClass, new("unset"))}
	}
	if spec.HealthCheckNodePort != 0 {
		out["spec.healthCheckNodePort"] = allocated(fmt.Sprint(spec.HealthCheckNodePort))
	}
	return out
}

// ChangesTo spells each change that Kubernetes refuses, by its path.
func (was Frozen) ChangesTo(now Frozen) map[string]string {
	out := map[string]string{}
	for path := range was {
		field, has := now[path]
		switch {
		case path == immutableData && !has:
			out[path] = "it was immutable, and is no longer"
		case !has || field.sticks || field.value == was[path].value:
			continue
		case path == immutableData:
			out[path] = "it is immutable, and its data changes"
		default:
			out[path] = fmt.Sprintf("its %s was %s, and is %s", path, was[path].value, field.value)
		}
	}
	return out
}
