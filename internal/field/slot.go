package field

import (
	"slices"
)

// Slot is a field of an object on a cluster, or of a Deployment's pod template.
type Slot struct {
	*Field
	Pods bool
}

// Slots lists every slot: an object's own first, then those of a pod template.
var Slots = []Slot{{Field: Labels}, {Field: Annotations}, {Field: PullSecrets}, {Labels, true}, {Annotations, true}}

// Key is the slot's name in the config file.
func (s Slot) Key() string {
	if s.Pods {
		return s.PodName
	}
	return s.Name
}

// InObject returns the path to the slot in an object on a cluster.
func (s Slot) InObject() []string {
	if s.Pods {
		return slices.Clip(s.Paths[Pods])
	}
	return slices.Clip(s.Paths[Manifest])
}
