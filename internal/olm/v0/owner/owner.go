// Package owner marks an object as a CSV's, the two ways that OLM does.
package owner

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels that name the owning CSV.
const (
	NameLabel      = "olm.owner"
	NamespaceLabel = "olm.owner.namespace"
)

// HashLabel holds the hash by which OLM knows a role or binding for that of a permissions entry.
const HashLabel = "olm.permissions.hash"

// Labels returns the labels by which OLM finds, copies and deletes a CSV's objects.
func Labels(csv, namespace string) map[string]string {
	return map[string]string{
		NameLabel:        csv,
		"olm.owner.kind": v1alpha1.ClusterServiceVersionKind,
		NamespaceLabel:   namespace,
	}
}

// UnknownUID stands for the CSV's uid, which OLM fills in. Bundle validation rejects an empty one.
const UnknownUID = "00000000-0000-0000-0000-000000000000"

// References returns a non-blocking reference to the CSV.
func References(apiVersion, csv string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion:         apiVersion,
		Kind:               v1alpha1.ClusterServiceVersionKind,
		Name:               csv,
		UID:                UnknownUID,
		Controller:         new(false),
		BlockOwnerDeletion: new(false),
	}}
}
