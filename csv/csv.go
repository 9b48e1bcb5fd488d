// Package csv reads a ClusterServiceVersion and the labels that it declares.
package csv

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// CSV holds the parts of a ClusterServiceVersion that decide what OLM creates.
type CSV struct {
	// File is the name given to Parse.
	File string
	// APIVersion is as written, even if wrong: OLM copies it into owner references.
	APIVersion string
	Name       string
	// Version is spec.version, and may be empty.
	Version string
	// SuggestedNamespace is only a hint: nothing makes users install there.
	SuggestedNamespace string
	// InstallModes lists the supported modes.
	InstallModes []v1alpha1.InstallModeType

	// Labels is the install level.
	Labels             Labels
	Permissions        []Permission
	ClusterPermissions []Permission
	Deployments        []Deployment
	Webhooks           []Webhook
	// APIServices and CRDs are the owned ones.
	APIServices []API
	CRDs        []API

	Warnings []Warning
}

// Warning is something doubtful in the CSV that does not stop it from being read.
type Warning struct {
	// Name is the same for all warnings of one sort.
	Name      string
	Line      int
	Text, Fix string
}

// Permission is an entry of permissions or clusterPermissions.
type Permission struct {
	// Field is the entry's place, such as "permissions[0]".
	Field          string
	ServiceAccount string
	// Index counts the account's entries in this list, from 0.
	Index int
	// Rules keeps the difference between nil and empty, which OLM's hashes depend on.
	Rules  []rbacv1.PolicyRule
	Labels Labels
}

// Deployment is an entry of deployments.
type Deployment struct {
	Name string
	Line int
	// ServiceAccount is the pod's serviceAccountName, and may be empty.
	ServiceAccount string
	Selector       metav1.LabelSelector
	// Labels joins label and labels, without those that no other object may carry.
	Labels    Labels
	PodLabels Labels
}

// Webhook is an entry of webhookdefinitions.
type Webhook struct {
	Type          v1alpha1.WebhookAdmissionType `json:"type"`
	GenerateName  string                        `json:"generateName"`
	Deployment    string                        `json:"deploymentName"`
	ContainerPort int32                         `json:"containerPort"`
	TargetPort    *intstr.IntOrString           `json:"targetPort"`
	Line          int                           `json:"-"`
}

// API is an owned CRD or APIService. A CRD has only a name and a version.
type API struct {
	Name          string `json:"name"`
	Group         string `json:"group"`
	Version       string `json:"version"`
	Deployment    string `json:"deploymentName"`
	ContainerPort int32  `json:"containerPort"`
	Line          int    `json:"-"`
}
