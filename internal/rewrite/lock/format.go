package lock

import "github.com/olmlabel/olmlabel/internal/config/strict"

// The types in this file are the format, and no other package has a say in it. Each earlier format
// has some of these fields, so the same types read it.

// format is the one that is written. It has each record on one line, so that git cannot merge a part of one record
// into another. No record refers to another line.
const format = 4

// Lock is the file's content. OLM and opm take a file in metadata/ for theirs if it has a top-level
// kind, annotations, dependencies or properties, so those names must never be used here. It holds no
// hash of the author's files, so that it changes only when the labels do.
type Lock struct {
	FormatVersion int    `json:"formatVersion"`
	CSV           string `json:"csv"`
	// Version holds the CSV's version, and its spelling in a label if that differs. It is set only if something
	// that the run wrote holds the release. It is plain text, so that a bump of all files keeps it true.
	Version []string `json:"version,omitempty"`
	// Unfinished is set while files are being replaced. The lists then cover the old state and the new.
	Unfinished bool    `json:"unfinished,omitempty"`
	Options    options `json:"options,omitzero"`
	// Profile names the one that is part of Config.
	Profile string   `json:"profile,omitempty"`
	Config  *section `json:"config,omitempty"`
	// Declared is what a Go program declared below the install level.
	Declared  places      `json:"declared,omitzero"`
	Recovered []recovered `json:"recovered,omitempty"`
	StandIns  []StandIn   `json:"standIns,omitempty"`
	Edits     []Edit      `json:"edits,omitempty"`
	// Texts is format 3's. It holds each long value that several edits added, and is empty in memory.
	Texts []string `json:"texts,omitempty"`
}

type options struct {
	Labels          map[string]string `json:"labels,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	AnyNamespace    bool              `json:"anyNamespace,omitempty"`
	EditOnly        bool              `json:"editOnly,omitempty"`
	ServiceAccounts bool              `json:"serviceAccounts,omitempty"`
	Pods            bool              `json:"pods,omitempty"`
	SkipKinds       []string          `json:"skipKinds,omitempty"`
	OLM             string            `json:"olm,omitempty"`
	CertProvider    string            `json:"certProvider,omitempty"`
	InstallMode     string            `json:"installMode,omitempty"`
	Spread          string            `json:"spread,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

type values = map[string]strict.Text

type section struct {
	choices
	SkipKinds     []strict.Text  `json:"skipKinds,omitempty"`
	FromManifests string         `json:"fromManifests,omitempty"`
	Labels        values         `json:"labels,omitempty"`
	Annotations   values         `json:"annotations,omitempty"`
	Overwrite     []strict.Text  `json:"overwrite,omitempty"`
	SpreadKeys    *[]strict.Text `json:"spreadKeys,omitempty"`
	places
}

type places struct {
	Deployments        []deployment `json:"deployments,omitempty"`
	Permissions        []entry      `json:"permissions,omitempty"`
	ClusterPermissions []entry      `json:"clusterPermissions,omitempty"`
	APIs               []api        `json:"apis,omitempty"`
	Objects            []object     `json:"objects,omitempty"`
}

type choices struct {
	Namespace       *strict.Text `json:"namespace,omitempty"`
	AnyNamespace    *bool        `json:"anyNamespace,omitempty"`
	EditOnly        *bool        `json:"editOnly,omitempty"`
	ServiceAccounts *bool        `json:"serviceAccounts,omitempty"`
	Pods            *bool        `json:"pods,omitempty"`
	OLM             *strict.Text `json:"olm,omitempty"`
	CertProvider    *strict.Text `json:"certProvider,omitempty"`
	InstallMode     *strict.Text `json:"installMode,omitempty"`
	Spread          *strict.Text `json:"spread,omitempty"`
}

type deployment struct {
	strict.At
	Name           string `json:"name"`
	Labels         values `json:"labels,omitempty"`
	PodLabels      values `json:"podLabels,omitempty"`
	Annotations    values `json:"annotations,omitempty"`
	PodAnnotations values `json:"podAnnotations,omitempty"`
	Optional       bool   `json:"optional,omitempty"`
}

type entry struct {
	strict.At
	ServiceAccount string `json:"serviceAccountName"`
	Index          *int   `json:"index,omitempty"`
	Labels         values `json:"labels,omitempty"`
	Annotations    values `json:"annotations,omitempty"`
	Optional       bool   `json:"optional,omitempty"`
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
	Optional    bool          `json:"optional,omitempty"`
}

type recovered struct {
	Kind           string            `json:"kind"`
	ServiceAccount string            `json:"serviceAccountName,omitempty"`
	Index          int               `json:"index,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
	Annotations    map[string]string `json:"annotations,omitempty"`
	PullSecrets    map[string]string `json:"imagePullSecrets,omitempty"`
}

// StandIn is a file that the run created.
type StandIn struct {
	strict.At
	File string `json:"file"`
	Print
	// Digest covers what the print leaves out, such as the name. So a branch that changes the file changes this record
	// too, and no merge can keep the file without a record.
	Digest string `json:"digest,omitempty"`
}

// Print holds a standin.Print.
type Print struct {
	Exact       string `json:"fingerprint"`
	Versionless string `json:"versionless,omitempty"`
	VersionAt   []int  `json:"versionAt,omitempty"`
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
	Undo
	// AddedLong holds further added keys, each with the digest of its long value.
	AddedLong map[string]string `json:"addedLong,omitempty"`
	// AddedTexts is format 3's. It holds further added keys, each with its value's index in Texts, and is empty in memory.
	AddedTexts map[string]int `json:"addedTexts,omitempty"`
}

// Undo holds a yamledit.Undo.
type Undo struct {
	Added     map[string]string `json:"added,omitempty"`
	Quoted    []string          `json:"quoted,omitempty"`
	Created   int               `json:"created,omitempty"`
	Was       string            `json:"was,omitempty"`
	Unshared  bool              `json:"unshared,omitempty"`
	Inherited []string          `json:"inherited,omitempty"`
	Replaced  map[string]string `json:"replaced,omitempty"`
}
