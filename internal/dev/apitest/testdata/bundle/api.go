// The released API of package bundle. A blank field stands for unexported ones.
package bundle

import (
	"io/fs"
)

type Bundle struct {
	_ []int
}

func Load(dir string) (*Bundle, error)                { panic("") }
func LoadFS(name string, fsys fs.FS) (*Bundle, error) { panic("") }

type Config struct {
	_ *int
}

func ParseConfig(name string, data []byte) (*Config, error)      { panic("") }
func (c *Config) Apply(opts Options, b *Bundle) (Options, error) { panic("") }
func (b *Bundle) Expand(opts Options) (*Result, error)           { panic("") }
func (b *Bundle) Revert() (*Result, error)                       { panic("") }

type InstallMode struct {
	_ []int
}

func ParseInstallMode(s string) (InstallMode, error) { panic("") }

type Options struct {
	Labels          map[string]string
	Namespace       string
	AnyNamespace    bool
	EditOnly        bool
	ServiceAccounts bool
	Pods            bool
	SkipKinds       []string
	FromManifests   *Manifests
	_               []int
}
type Manifests struct {
	_ *int
}

func ParseManifests(name string, data []byte) (*Manifests, error) { panic("") }
func (o Options) Validate() error                                 { panic("") }
func (b *Bundle) LastOptions() (Options, bool)                    { panic("") }

const (
	UnknownNamespace = "<namespace>"
	UnknownTarget    = "<target>"
)
const FromManifest = "manifest"

type Plan struct {
	Path         string            `json:"path"`
	CSV          string            `json:"csv"`
	Package      string            `json:"package,omitempty"`
	Version      string            `json:"version,omitempty"`
	InstallModes []string          `json:"installModes,omitempty"`
	PinnedTo     string            `json:"pinnedTo,omitempty"`
	Labels       map[string]string `json:"labels,omitempty"`
	SkipKinds    []string          `json:"skipKinds,omitempty"`
	Objects      []Object          `json:"objects"`
	Warnings     []Warning         `json:"warnings,omitempty"`
}
type Warning struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}
type Object struct {
	APIVersion             string   `json:"apiVersion"`
	Kind                   string   `json:"kind"`
	Namespace              string   `json:"namespace,omitempty"`
	Name                   string   `json:"name,omitempty"`
	GenerateName           string   `json:"generateName,omitempty"`
	NameDependsOnNamespace bool     `json:"nameDependsOnNamespace,omitempty"`
	InstallModes           []string `json:"installModes,omitempty"`
	Origin                 string   `json:"origin,omitempty"`
	Delivery               Delivery `json:"delivery"`
	File                   string   `json:"file,omitempty"`
	LabelSet
	Pods *LabelSet `json:"pods,omitempty"`
}
type LabelSet struct {
	Labels     map[string]string `json:"labels"`
	Missing    map[string]string `json:"missing"`
	Reason     string            `json:"reason,omitempty"`
	Conflicts  []string          `json:"conflicts,omitempty"`
	Sources    map[string]string `json:"sources,omitempty"`
	Overridden map[string]string `json:"overridden,omitempty"`
	Skipped    map[string]string `json:"skipped,omitempty"`
}
type Delivery string

const (
	Edit       Delivery = "edit"
	StandIn    Delivery = "stand-in"
	Inherited  Delivery = "inherited"
	Unneeded   Delivery = "unneeded"
	Withheld   Delivery = "withheld"
	Impossible Delivery = "impossible"
)

func (b *Bundle) Plan(opts Options, mode InstallMode) (*Plan, error) { panic("") }

type Result struct {
	Plan    *Plan
	Retired []string
	_       []int
}
type Change struct {
	Path          string
	Before, After []byte
}

func (r *Result) Changes() []Change          { panic("") }
func (r *Result) FS() (fs.FS, error)         { panic("") }
func (r *Result) Write() error               { panic("") }
func (r *Result) WriteCopy(dir string) error { panic("") }
