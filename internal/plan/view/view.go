// Package view is a plan as users get it: in JSON, in YAML, in the table and through the library.
package view

import (
	"github.com/olmlabel/olmlabel/internal/plan"
)

// FromManifest is the source of a label that the object had before.
const FromManifest = "manifest"

// Plan is described at bundle.Plan.
type Plan struct {
	Path           string            `json:"path"`
	CSV            string            `json:"csv"`
	Package        string            `json:"package,omitempty"`
	Version        string            `json:"version,omitempty"`
	OLM            string            `json:"olm,omitempty"`
	InstallModes   []string          `json:"installModes,omitempty"`
	PinnedTo       string            `json:"pinnedTo,omitempty"`
	Moved          []string          `json:"moved,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
	SkipKinds      []string          `json:"skipKinds,omitempty"`
	Annotations    map[string]string `json:"annotations,omitempty"`
	UninstalledCSV *Object           `json:"uninstalledCSV,omitempty"`
	Objects        []Object          `json:"objects"`
	Warnings       []Warning         `json:"warnings,omitempty"`
}

// Warning is described at bundle.Warning.
type Warning struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Object is described at bundle.Object.
type Object struct {
	APIVersion             string        `json:"apiVersion"`
	Kind                   string        `json:"kind"`
	Namespace              string        `json:"namespace,omitempty"`
	Name                   string        `json:"name,omitempty"`
	GenerateName           string        `json:"generateName,omitempty"`
	NameDependsOnNamespace bool          `json:"nameDependsOnNamespace,omitempty"`
	InstallModes           []string      `json:"installModes,omitempty"`
	Origin                 string        `json:"origin,omitempty"`
	Delivery               plan.Delivery `json:"delivery"`
	File                   string        `json:"file,omitempty"`
	LabelSet
	Pods             *LabelSet `json:"pods,omitempty"`
	Annotations      *ValueSet `json:"annotations,omitempty"`
	PodAnnotations   *ValueSet `json:"podAnnotations,omitempty"`
	ImagePullSecrets *ValueSet `json:"imagePullSecrets,omitempty"`
	SkippedBy        string    `json:"skippedBy,omitempty"`
}

// ValueSet is described at bundle.ValueSet.
type ValueSet struct {
	Values     map[string]string `json:"values,omitempty"`
	Missing    map[string]string `json:"missing,omitempty"`
	Reason     string            `json:"reason,omitempty"`
	Sources    map[string]string `json:"sources,omitempty"`
	Overridden map[string]string `json:"overridden,omitempty"`
	Skipped    map[string]string `json:"skipped,omitempty"`
}

// LabelSet is described at bundle.LabelSet.
type LabelSet struct {
	Labels     map[string]string `json:"labels"`
	Missing    map[string]string `json:"missing"`
	Reason     string            `json:"reason,omitempty"`
	Conflicts  []string          `json:"conflicts,omitempty"`
	Sources    map[string]string `json:"sources,omitempty"`
	Overridden map[string]string `json:"overridden,omitempty"`
	Skipped    map[string]string `json:"skipped,omitempty"`
}
