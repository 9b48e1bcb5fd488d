package bundle

import (
	"fmt"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// Declarations say in Go what the config file's keys of the same names do.
type Declarations struct {
	Deployments                     []ForDeployment
	Permissions, ClusterPermissions []ForEntry
	Objects                         []ForObjects
	APIs                            []ForAPI
}

// ForDeployment holds the values for one of the CSV's deployments, and for its pods.
type ForDeployment struct {
	Name                        string
	Labels, PodLabels           map[string]string
	Annotations, PodAnnotations map[string]string
	// Optional lets the declaration match nothing.
	Optional bool
}

// ForEntry holds the values for the roles and bindings of an account's entries.
type ForEntry struct {
	ServiceAccount string
	// Index picks one of the account's entries, from 0. If it is nil, all get the values.
	Index               *int
	Labels, Annotations map[string]string
	// Optional lets the declaration match nothing.
	Optional bool
}

// ForAPI holds the values for a CRD or an APIService, and for the roles that OLM makes for it.
type ForAPI struct {
	// Name is a glob, as for path.Match.
	Name                string
	Labels, Annotations map[string]string
	// Optional lets the declaration match nothing.
	Optional bool
}

// ForObjects holds the values for objects of one kind. A later ForObjects wins.
type ForObjects struct {
	Kind string
	// Name is a glob, as for path.Match. If it is empty, every name matches.
	Name                string
	Labels, Annotations map[string]string
	// ImagePullSecrets are added to those that a ServiceAccount has.
	ImagePullSecrets []string
	// Skip says whether the objects inherit nothing. If it is nil, that stays as it was.
	Skip *bool
	// Optional lets the declaration match nothing.
	Optional bool
}

// placeOf stands for a declaration's file and line in errors.
func placeOf(list string, i int) strict.At {
	return strict.At{Pos: finding.Pos{File: fmt.Sprintf("Options.Declarations.%s[%d]", list, i)}}
}

func texts(at strict.At, values map[string]string) config.Values {
	out := config.Values{}
	for k, v := range values {
		out[k] = strict.Text{Value: v, Pos: at.Pos}
	}
	return out
}

func (d Declarations) places() (p config.Places) {
	for i, c := range d.Deployments {
		at := placeOf("Deployments", i)
		p.Deployments = append(p.Deployments, config.Deployment{
			At: at, Name: c.Name, Labels: texts(at, c.Labels), PodLabels: texts(at, c.PodLabels),
			Annotations: texts(at, c.Annotations), PodAnnotations: texts(at, c.PodAnnotations), Optional: c.Optional,
		})
	}
	p.Permissions = entries("Permissions", d.Permissions)
	p.ClusterPermissions = entries("ClusterPermissions", d.ClusterPermissions)
	for i, c := range d.APIs {
		at := placeOf("APIs", i)
		p.APIs = append(p.APIs, config.API{
			At: at, Name: c.Name, Labels: texts(at, c.Labels), Annotations: texts(at, c.Annotations), Optional: c.Optional,
		})
	}
	for i, c := range d.Objects {
		at := placeOf("Objects", i)
		o := config.Object{
			At:          at,
			Kind:        c.Kind,
			Name:        c.Name,
			Labels:      texts(at, c.Labels),
			Annotations: texts(at, c.Annotations),
			Skip:        c.Skip,
			Optional:    c.Optional,
		}
		for _, name := range c.ImagePullSecrets {
			o.PullSecrets = append(o.PullSecrets, strict.Text{Value: name, Pos: at.Pos})
		}
		p.Objects = append(p.Objects, o)
	}
	return p
}

func entries(list string, declared []ForEntry) (out []config.Entry) {
	for i, c := range declared {
		at := placeOf(list, i)
		out = append(out, config.Entry{
			At:             at,
			ServiceAccount: c.ServiceAccount,
			Index:          c.Index,
			Labels:         texts(at, c.Labels),
			Annotations:    texts(at, c.Annotations),
			Optional:       c.Optional,
		})
	}
	return out
}

func plain(values config.Values) map[string]string {
	if len(values) == 0 {
		return nil
	}
	out := map[string]string{}
	for k, v := range values {
		out[k] = v.Value
	}
	return out
}

func declarationsOf(p config.Places) (d Declarations) {
	for _, c := range p.Deployments {
		d.Deployments = append(d.Deployments, ForDeployment{
			c.Name,
			plain(c.Labels),
			plain(c.PodLabels),
			plain(c.Annotations),
			plain(c.PodAnnotations),
			c.Optional,
		})
	}
	d.Permissions = forEntries(p.Permissions)
	d.ClusterPermissions = forEntries(p.ClusterPermissions)
	for _, c := range p.APIs {
		d.APIs = append(d.APIs, ForAPI{c.Name, plain(c.Labels), plain(c.Annotations), c.Optional})
	}
	for _, c := range p.Objects {
		o := ForObjects{
			Kind: c.Kind, Name: c.Name, Labels: plain(c.Labels), Annotations: plain(c.Annotations),
			Skip: c.Skip, Optional: c.Optional,
		}
		for _, name := range c.PullSecrets {
			o.ImagePullSecrets = append(o.ImagePullSecrets, name.Value)
		}
		d.Objects = append(d.Objects, o)
	}
	return d
}

func forEntries(declared []config.Entry) (out []ForEntry) {
	for _, c := range declared {
		out = append(out, ForEntry{c.ServiceAccount, c.Index, plain(c.Labels), plain(c.Annotations), c.Optional})
	}
	return out
}
