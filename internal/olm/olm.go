// Package olm describes what an OLM creates for a bundle. Each OLM is a Target, in a package below this one.
package olm

import (
	"cmp"
	"errors"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/manifest"
)

// Placeholders for what is not known: the install namespace, and each target namespace.
const (
	UnknownNamespace = "<namespace>"
	UnknownTarget    = "<target>"
)

// Who makes webhook certificates on OLM v1.
const (
	CertManager = "cert-manager"
	ServiceCA   = "service-ca"
)

// The annotations that ask OpenShift for a serving certificate in a Secret, and for its CA.
const (
	ServingCertKey = "service.beta.openshift.io/serving-cert-secret-name"
	InjectCAKey    = "service.beta.openshift.io/inject-cabundle"
)

// Install is a bundle, as its author wrote it, and how it is installed.
type Install struct {
	*manifest.Snapshot
	// Namespace is empty if it is not known.
	Namespace string
	Modes     []v1alpha1.InstallModeType
	// Targets are the namespaces that the operator watches, if they are known and few.
	Targets []string
	// CertProvider is CertManager if it is empty.
	CertProvider string
}

// ShownNamespace returns the install namespace, or its placeholder.
func (in Install) ShownNamespace() string { return cmp.Or(in.Namespace, UnknownNamespace) }

// Object returns an object in the install namespace, or in none if its kind has none.
func (in Install) Object(purpose Purpose, apiVersion, kind, name string) *Object {
	o := &Object{Purpose: purpose, APIVersion: apiVersion, Kind: kind, Name: name, Aggregable: kind == "ClusterRole"}
	if !manifest.Kinds[kind].ClusterScoped {
		o.Namespace = in.ShownNamespace()
	}
	return o
}

// StandInFor returns the object that a stand-in is for.
func (in Install) StandInFor(purpose Purpose, s StandIn) *Object {
	apiVersion, kind := s.Manifest.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	o := in.Object(purpose, apiVersion, kind, s.Manifest.GetName())
	o.StandIn = &s
	return o
}

// Generator returns one sort of object.
type Generator func(Install) ([]*Object, error)

// Generate runs the generators, and pairs their objects with the bundle's manifests. The other manifests follow.
func Generate(in Install, generators ...Generator) (out []*Object, err error) {
	var errs []error
	for _, generate := range generators {
		objects, err := generate(in)
		out = append(out, objects...)
		errs = append(errs, err)
	}
	listed := map[manifest.ID]bool{}
	for _, o := range out {
		if o.Namespace == "" || o.Namespace == in.ShownNamespace() {
			listed[o.ID()] = true
			o.Files = in.Original.Files(o.ID())
		}
	}
	for _, m := range in.Original.All {
		if listed[m.ID] {
			continue
		}
		o := in.Object(Shipped, m.APIVersion, m.ID.Kind, m.ID.Name)
		if m.HasGenerateName {
			o.Name = ""
			o.GenerateName = m.ID.Name
		}
		if !manifest.Kinds[m.ID.Kind].Shippable {
			o.Obstacle = KindNotAllowed
		}
		listed[m.ID] = true
		o.Files = in.Original.Files(m.ID)
		out = append(out, o)
	}
	return out, errors.Join(errs...)
}

// Workloads is the generator of the Deployments, which every OLM creates alike.
func Workloads(in Install) (out []*Object, _ error) {
	for _, d := range Deployments(in.CSV) {
		o := in.Object(Workload, "apps/v1", "Deployment", d.Name)
		o.Drops = map[*field.Field]Obstacle{field.Annotations: "a CSV has no field for a Deployment's annotations"}
		o.Deployment = d
		out = append(out, o)
	}
	return out, nil
}
