// The released API of package csv. A blank field stands for unexported ones.
package csv

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type CSV struct {
	File               string
	APIVersion         string
	Name               string
	Version            string
	SuggestedNamespace string
	InstallModes       []v1alpha1.InstallModeType
	Labels             Labels
	Permissions        []Permission
	ClusterPermissions []Permission
	Deployments        []Deployment
	Webhooks           []Webhook
	APIServices        []API
	CRDs               []API
	Warnings           []Warning
}
type Warning struct {
	Name      string
	Line      int
	Text, Fix string
}
type Permission struct {
	Field          string
	ServiceAccount string
	Index          int
	Rules          []rbacv1.PolicyRule
	Labels         Labels
}
type Deployment struct {
	Name           string
	Line           int
	ServiceAccount string
	Selector       metav1.LabelSelector
	Labels         Labels
	PodLabels      Labels
}
type Webhook struct {
	Type          v1alpha1.WebhookAdmissionType `json:"type"`
	GenerateName  string                        `json:"generateName"`
	Deployment    string                        `json:"deploymentName"`
	ContainerPort int32                         `json:"containerPort"`
	TargetPort    *intstr.IntOrString           `json:"targetPort"`
	Line          int                           `json:"-"`
}
type API struct {
	Name          string `json:"name"`
	Group         string `json:"group"`
	Version       string `json:"version"`
	Deployment    string `json:"deploymentName"`
	ContainerPort int32  `json:"containerPort"`
	Line          int    `json:"-"`
}
type Label struct {
	Value  string
	Source string
	Line   int
}
type Labels map[string]Label

func Merge(levels ...Labels) Labels                       { panic("") }
func (l Labels) Values() map[string]string                { panic("") }
func Parse(file string, data []byte) (*CSV, error)        { panic("") }
func FromNode(file string, root *yaml.Node) (*CSV, error) { panic("") }
