package lock

import "github.com/olmlabel/olmlabel/internal/config/strict"

// The types in this file are the format, and no other package has a say in it. A field's tag "since"
// names the first format that has it.

// Lock is the file's content. OLM and opm take a file in metadata/ for theirs if it has a top-level
// kind, annotations, dependencies or properties, so those names must never be used here. It holds no
// hash of the author's files, so that it changes only when the labels do.
type Lock struct {
	FormatVersion int    `json:"formatVersion"`
	CSV           string `json:"csv"`
	// Version holds the CSV's version, and its spelling in a label if that differs. It is set only if something
	// that the run wrote holds the release. It is plain text, so that a bump of all files keeps it true.
	Version []string `json:"version,omitempty" since:"3"`
	// Unfinished is set while files are being replaced. The lists then cover the old state and the new.
	Unfinished bool    `json:"unfinished,omitempty"`
	Options    options `json:"options,omitzero"`
	// Profile names the one that is part of Config.
	Profile string   `json:"profile,omitempty" since:"3"`
	Config  *section `json:"config,omitempty"`
	// Declared is what a Go program declared below the install level.
	Declared  places      `json:"declared,omitzero" since:"2"`
	Recovered []recovered `json:"recovered,omitempty"`
	StandIns  []StandIn   `json:"standIns,omitempty"`
	Edits     []Edit      `json:"edits,omitempty"`
	// Texts holds each long value that several edits added. It is empty in memory.
	Texts []string `json:"texts,omitempty" since:"3"`
}

type options struct {
	Labels          map[string]string `json:"labels,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	AnyNamespace    bool              `json:"anyNamespace,omitempty"`
	EditOnly        bool              `json:"editOnly,omitempty"`
	ServiceAccounts bool              `json:"serviceAccounts,omitempty"`
	Pods            bool              `json:"pods,omitempty"`
	SkipKinds       []string          `json:"skipKinds,omitempty"`
	OLM             string            `json:"olm,omitempty" since:"2"`
	CertProvider    string            `json:"certProvider,omitempty" since:"2"`
	InstallMode     string            `json:"installMode,omitempty" since:"2"`
	Spread          string            `json:"spread,omitempty" since:"2"`
	Annotations     map[string]string `json:"annotations,omitempty" since:"2"`
}

type values = map[string]strict.Text

type section struct {
	choices
	SkipKinds     []strict.Text  `json:"skipKinds,omitempty"`
	FromManifests string         `json:"fromManifests,omitempty"`
	Labels        values         `json:"labels,omitempty"`
	Annotations   values         `json:"annotations,omitempty" since:"2"`
	Overwrite     []strict.Text  `json:"overwrite,omitempty" since:"3"`
	SpreadKeys    *[]strict.Text `json:"spreadKeys,omitempty" since:"3"`
	places
}

type places struct {
	Deployments        []deployment `json:"deployments,omitempty"`
	Permissions        []entry      `json:"permissions,omitempty"`
	ClusterPermissions []entry      `json:"clusterPermissions,omitempty"`
	APIs               []api        `json:"apis,omitempty" since:"3"`
	Objects            []object     `json:"objects,omitempty" since:"2"`
}

type choices struct {
	Namespace       *strict.Text `json:"namespace,omitempty"`
	AnyNamespace    *bool        `json:"anyNamespace,omitempty"`
	EditOnly        *bool        `json:"editOnly,omitempty"`
	ServiceAccounts *bool        `json:"serviceAccounts,omitempty"`
	Pods            *bool        `json:"pods,omitempty"`
	OLM             *strict.Text `json:"olm,omitempty" since:"2"`
	CertProvider    *strict.Text `json:"certProvider,omitempty" since:"2"`
	InstallMode     *strict.Text `json:"installMode,omitempty" since:"2"`
	Spread          *strict.Text `json:"spread,omitempty" since:"2"`
}

type deployment struct {
	strict.At
	Name           string `json:"name"`
	Labels         values `json:"labels,omitempty"`
	PodLabels      values `json:"podLabels,omitempty"`
	Annotations    values `json:"annotations,omitempty" since:"2"`
	PodAnnotations values `json:"podAnnotations,omitempty" since:"2"`
	Optional       bool   `json:"optional,omitempty" since:"3"`
}

type entry struct {
	strict.At
	ServiceAccount string `json:"serviceAccountName"`
	Index          *int   `json:"index,omitempty"`
	Labels         values `json:"labels,omitempty"`
	Annotations    values `json:"annotations,omitempty" since:"2"`
	Optional       bool   `json:"optional,omitempty" since:"3"`
}

type api struct {
	strict.At
	Name        string `json:"name"`
	Labels      values `json:"labels,omitempty"`
	Annotations values `json:"annotations,omitempty"`
	Optional    bool   `json:"optional,omitempty"`
}

type object struct {
	strict.At
	Kind        string        `json:"kind"`
	Name        string        `json:"name,omitempty"`
	Labels      values        `json:"labels,omitempty"`
	Annotations values        `json:"annotations,omitempty"`
	PullSecrets []strict.Text `json:"imagePullSecrets,omitempty"`
	Skip        *bool         `json:"skip,omitempty"`
	Optional    bool          `json:"optional,omitempty" since:"3"`
}

type recovered struct {
	Kind           string            `json:"kind"`
	ServiceAccount string            `json:"serviceAccountName"`
	Index          int               `json:"index,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
	Annotations    map[string]string `json:"annotations,omitempty" since:"2"`
	PullSecrets    map[string]string `json:"imagePullSecrets,omitempty" since:"2"`
}

// StandIn is a file that the run created.
type StandIn struct {
	strict.At
	File string `json:"file"`
	Print
}

// Print holds a standin.Print.
type Print struct {
	Exact       string `json:"fingerprint"`
	Versionless string `json:"versionless,omitempty" since:"3"`
	VersionAt   []int  `json:"versionAt,omitempty" since:"3"`
}

// Edit is a map that the run changed. Kind, Name and Deployment find it again after a rename or a move.
type Edit struct {
	strict.At
	File       string `json:"file"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Deployment string `json:"deployment,omitempty"`
	// Path is dotted, with list indexes as steps.
	Path string `json:"path"`
	// AddedTexts holds further added keys, each with its value's index in Texts. It is empty in memory.
	AddedTexts map[string]int `json:"addedTexts,omitempty" since:"3"`
	Undo
}

// Undo holds a yamledit.Undo.
type Undo struct {
	Added     map[string]string `json:"added,omitempty"`
	Quoted    []string          `json:"quoted,omitempty"`
	Created   int               `json:"created,omitempty"`
	Was       string            `json:"was,omitempty"`
	Unshared  bool              `json:"unshared,omitempty"`
	Inherited []string          `json:"inherited,omitempty" since:"3"`
	Replaced  map[string]string `json:"replaced,omitempty" since:"3"`
}
