package config

import (
	"errors"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// Values maps keys to values, which may be templates.
type Values = map[string]strict.Text

// Fields holds the values that are declared for one place.
type Fields struct {
	Values  map[*field.Field]Values
	ForPods bool
}

func fields(labels, annotations Values) Fields {
	return Fields{Values: map[*field.Field]Values{field.Labels: labels, field.Annotations: annotations}}
}

// Places holds what is declared below the install level.
type Places struct {
	Deployments        []Deployment `json:"deployments"`
	Permissions        []Entry      `json:"permissions"`
	ClusterPermissions []Entry      `json:"clusterPermissions"`
	APIs               []API        `json:"apis"`
	Objects            []Object     `json:"objects"`
}

// then returns both, so that later wins.
func (p Places) then(later Places) Places {
	return Places{
		Deployments:        slices.Concat(p.Deployments, later.Deployments),
		Permissions:        slices.Concat(p.Permissions, later.Permissions),
		ClusterPermissions: slices.Concat(p.ClusterPermissions, later.ClusterPermissions),
		APIs:               slices.Concat(p.APIs, later.APIs),
		Objects:            slices.Concat(p.Objects, later.Objects),
	}
}

// Deployment declares values for one of the CSV's deployments.
type Deployment struct {
	strict.At
	Name           string `json:"name"`
	Labels         Values `json:"labels"`
	PodLabels      Values `json:"podLabels"`
	Annotations    Values `json:"annotations"`
	PodAnnotations Values `json:"podAnnotations"`
	// Optional lets the entry match nothing.
	Optional bool `json:"optional"`
}

// Fields returns what is for the Deployment, and what is for its pods.
func (d Deployment) Fields() (own, pods Fields) {
	return fields(d.Labels, d.Annotations), Fields{fields(d.PodLabels, d.PodAnnotations).Values, true}
}

// Entry declares values for an account's entries of permissions or clusterPermissions.
type Entry struct {
	strict.At
	ServiceAccount string `json:"serviceAccountName"`
	// Index picks one of the account's entries, from 0. Without it, all get the values.
	Index       *int   `json:"index"`
	Labels      Values `json:"labels"`
	Annotations Values `json:"annotations"`
	// Optional lets the entry match nothing.
	Optional bool `json:"optional"`
}

// Fields returns what is for the entry's role and binding.
func (e Entry) Fields() Fields { return fields(e.Labels, e.Annotations) }

// API declares values for a CRD or an APIService, and for the roles that OLM makes for it.
type API struct {
	strict.At
	// Name is a glob.
	Name        string `json:"name"`
	Labels      Values `json:"labels"`
	Annotations Values `json:"annotations"`
	// Optional lets the entry match nothing.
	Optional bool `json:"optional"`
}

// Fields returns what is for the API's objects.
func (a API) Fields() Fields { return fields(a.Labels, a.Annotations) }

// Object declares values for the objects of one kind whose names match a glob.
type Object struct {
	strict.At
	Kind string `json:"kind"`
	// Name is empty for all of that kind.
	Name        string        `json:"name"`
	Labels      Values        `json:"labels"`
	Annotations Values        `json:"annotations"`
	PullSecrets []strict.Text `json:"imagePullSecrets"`
	// Skip says whether the objects inherit nothing. If it is nil, that stays as it was.
	Skip *bool `json:"skip"`
	// Optional lets the entry match nothing.
	Optional bool `json:"optional"`
}

// Fields returns what is for the objects.
func (o Object) Fields() Fields {
	out := fields(o.Labels, o.Annotations)
	secrets := Values{}
	for _, name := range o.PullSecrets {
		secrets[name.Value] = strict.Text{Pos: name.Pos}
	}
	out.Values[field.PullSecrets] = secrets
	return out
}

func (p Places) validate() error {
	var errs []error
	for _, api := range p.APIs {
		errs = append(errs, Glob(api.Name).validate(api.Pos))
		if api.Name == "" {
			errs = append(errs,
				finding.Errorf(api.Pos, `add one, such as name: "*.example.com"`, "an entry of apis has no name"))
		}
	}
	for _, o := range p.Objects {
		errs = append(errs, Glob(o.Name).validate(o.Pos))
		switch {
		case o.Kind == "":
			errs = append(errs,
				finding.Errorf(o.Pos, "add one, such as kind: ServiceAccount", "an entry of objects has no kind"))
		case len(o.Labels)+len(o.Annotations)+len(o.PullSecrets) == 0 && o.Skip == nil:
			errs = append(errs,
				finding.Errorf(o.Pos, "add labels, annotations, imagePullSecrets or skip",
					"this entry of objects declares nothing"))
		}
	}
	return errors.Join(errs...)
}
