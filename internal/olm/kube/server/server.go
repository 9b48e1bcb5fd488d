// Package server says what the API server would say of a whole object. For a CSV it runs the server's own code. The
// code for built-in kinds is in k8s.io/kubernetes, which no library can import, so this package has only their common
// slips. A cluster test holds each against the real server.
package server

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	k8sfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmlabel/olmlabel/internal/manifest/secret"
)

// judges holds the built-in kinds that a bundle can bring about. Package kube has the names, the labels and the rules
// of roles.
var judges = map[string]func(content map[string]any) k8sfield.ErrorList{
	"Deployment":          judgeAs(deployment),
	"Service":             judgeAs(service),
	"ConfigMap":           judgeAs(configMap),
	"Secret":              judgeAs(secretObject),
	"PodDisruptionBudget": judgeAs(budget),
	"PriorityClass":       judgeAs(priorityClass),
	"NetworkPolicy":       judgeAs(func(*faults, *networkingv1.NetworkPolicy) {}),
	"ClusterRole":         judgeAs(clusterRole),
	"RoleBinding":         judgeAs(binding),
	"ClusterRoleBinding":  judgeAs(binding),
}

// Judges reports whether Object knows a kind.
func Judges(kind string) bool { return judges[kind] != nil }

// Object returns why the API server refuses an object of such a kind, as far as this package knows.
func Object(u *unstructured.Unstructured) k8sfield.ErrorList { return judges[u.GetKind()](u.Object) }

func judgeAs[T any](judge func(*faults, *T)) func(map[string]any) k8sfield.ErrorList {
	return func(content map[string]any) k8sfield.ErrorList {
		var object T
		data, _ := json.Marshal(content) // it was decoded from JSON
		if err := json.Unmarshal(data, &object); err != nil {
			path := "kind"
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				path = wrong.Field
			}
			return k8sfield.ErrorList{{Type: k8sfield.ErrorTypeTypeInvalid, Field: path, Detail: secret.Words(err, data)}}
		}
		var f faults
		judge(&f, &object)
		return f.list
	}
}

type path = *k8sfield.Path

var spec = k8sfield.NewPath("spec")

// faults collects those of one object. They hold no value of a Secret.
type faults struct{ list k8sfield.ErrorList }

// refuse adds a fault if a condition holds.
func (f *faults) refuse(holds bool, at path, why string) {
	if holds {
		f.list = append(f.list, k8sfield.Invalid(at, k8sfield.OmitValueType{}, why))
	}
}

// ask adds the first complaint of one of apimachinery's validators.
func (f *faults) ask(at path, value string, validator func(string) []string) {
	if complaints := validator(value); len(complaints) > 0 {
		f.list = append(f.list, k8sfield.Invalid(at, value, complaints[0]))
	}
}

// once adds a fault if a value has been seen.
func (f *faults) once(at path, value string, seen sets.Set[string]) {
	if seen.Has(value) {
		f.list = append(f.list, k8sfield.Duplicate(at, value))
	}
	seen.Insert(value)
}

// oneOf takes an empty value for the default.
func oneOf[T ~string](f *faults, at path, value T, allowed ...T) {
	if value != "" && !slices.Contains(allowed, value) {
		f.list = append(f.list, k8sfield.NotSupported(at, string(value), allowed))
	}
}

func (f *faults) portNumber(at path, port int32) {
	f.refuse(len(validation.IsValidPortNum(int(port))) > 0, at, "must be between 1 and 65535")
}

func (f *faults) port(at path, port intstr.IntOrString) {
	if port.Type == intstr.String {
		f.ask(at, port.StrVal, validation.IsValidPortName)
	} else {
		f.portNumber(at, port.IntVal)
	}
}

func (f *faults) protocol(at path, protocol corev1.Protocol) {
	oneOf(f, at, protocol, corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
}

func (f *faults) amount(at path, amount *intstr.IntOrString) {
	if amount != nil && amount.Type == intstr.String {
		f.ask(at, amount.StrVal, validation.IsValidPercent)
	}
}

func (f *faults) selector(at path, s *metav1.LabelSelector) {
	f.list = append(f.list,
		metavalidation.ValidateLabelSelector(s, metavalidation.LabelSelectorValidationOptions{}, at)...)
}

// setFields counts the pointers of a struct that are not nil.
func setFields(choices any) (n int) {
	for _, value := range reflect.ValueOf(choices).Fields() {
		if !value.IsNil() {
			n++
		}
	}
	return n
}
