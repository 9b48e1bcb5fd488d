package bundle

import (
	"cmp"
	"slices"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/sdk"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Options say which labels to add and how far to go for them. Each is the flag of the same name.
type Options struct {
	// Labels are install-level labels. They win over the CSV's. Config.Apply puts a file's over them, so set
	// those that should win over the file after that call. A value may use {{.Version}}, {{.Package}} and {{.Name}}.
	Labels map[string]string
	// Annotations are install-level annotations, and rank as Labels do.
	Annotations map[string]string
	// Declarations are for what is below the install level. They win over a Config's.
	Declarations Declarations
	// Spread says how far the labels that a deployment already has travel. The default is SpreadWebhooks.
	Spread Spread
	// Namespace pins the bundle: it will be installed there and nowhere else.
	Namespace string
	// AnyNamespace accepts that objects whose stand-ins need a namespace stay unlabelled.
	AnyNamespace bool
	// EditOnly adds no manifests, which keeps the bundle fit for OLM v1.
	EditOnly bool
	// ServiceAccounts also ships the accounts that deployments use, which bundle validation rejects.
	ServiceAccounts bool
	// Pods passes install and deployment labels on to pod templates.
	Pods bool
	// SkipKinds lists kinds that inherit no labels.
	SkipKinds []string
	// FromManifests holds the values that operator-sdk dropped.
	FromManifests *Manifests
	// OLM will install the bundle. The default is OLMv0.
	OLM OLM
	// CertProvider and InstallMode count only on OLMv1. The defaults are CertManager and AllNamespaces.
	CertProvider CertProvider
	InstallMode  InstallMode

	// Profile names the profile that Config.Apply lays over the rest of its file. LastOptions returns the last run's.
	Profile string

	// rest holds what only a config file or a lock file can set.
	rest config.Settings
}

// Spread is how far a deployment's labels travel.
type Spread string

// The choices.
const (
	// SpreadNone copies a deployment's own labels nowhere.
	SpreadNone Spread = config.SpreadNone
	// SpreadWebhooks copies a deployment's own labels to the objects that OLM makes for its webhooks.
	SpreadWebhooks Spread = config.SpreadWebhooks
	// SpreadRBAC also copies those labels to the deployment's account, and to that account's roles and bindings.
	SpreadRBAC Spread = config.SpreadRBAC
)

// OLM is a generation of the Operator Lifecycle Manager.
type OLM string

// The generations.
const (
	OLMv0 OLM = "v0"
	OLMv1 OLM = "v1"
)

// CertProvider makes the certificates of webhooks on OLM v1.
type CertProvider string

// The providers. ServiceCA is OpenShift's.
const (
	CertManager CertProvider = olm.CertManager
	ServiceCA   CertProvider = olm.ServiceCA
)

func (o Options) settings() config.Settings {
	s := o.rest
	s.Options = config.Options{
		Labels: o.Labels, Namespace: o.Namespace, AnyNamespace: o.AnyNamespace, EditOnly: o.EditOnly,
		ServiceAccounts: o.ServiceAccounts, Pods: o.Pods, SkipKinds: slices.Clone(o.SkipKinds),
		OLM: string(o.OLM), CertProvider: string(o.CertProvider), InstallMode: o.InstallMode.mode.String(),
		Annotations: o.Annotations, Spread: string(o.Spread),
	}
	s.Profile = o.Profile
	s.Places = o.Declarations.places()
	s.Manifests = cmp.Or(o.FromManifests, &Manifests{}).stream
	return s
}

func optionsOf(s config.Settings) Options {
	o := Options{
		Labels: s.Labels, Namespace: s.Namespace, AnyNamespace: s.AnyNamespace, EditOnly: s.EditOnly,
		ServiceAccounts: s.ServiceAccounts, Pods: s.Pods, SkipKinds: s.SkipKinds, rest: s,
		OLM: OLM(s.OLM), CertProvider: CertProvider(s.CertProvider), InstallMode: InstallMode{s.Mode()},
		Annotations: s.Annotations, Spread: Spread(s.Spread), Declarations: declarationsOf(s.Places),
		Profile: s.Profile,
	}
	if s.Manifests != nil {
		o.FromManifests = &Manifests{s.Manifests}
	}
	return o
}

// Validate checks what can be checked without a bundle. Plan and Expand call it.
func (o Options) Validate() error { return public(finding.BadDeclaration, o.settings().Validate()) }

// Manifests is the kustomize output that a bundle was generated from.
type Manifests struct{ stream *sdk.Stream }

// ParseManifests reads a stream of YAML documents. The name is used in messages.
func ParseManifests(name string, data []byte) (*Manifests, error) {
	stream, err := sdk.Parse(name, data)
	if err != nil {
		return nil, public(finding.BadDeclaration, err)
	}
	return &Manifests{stream}, nil
}

// Config is an olmlabel.yaml file.
type Config struct{ file *config.File }

// ParseConfig reads a config file. The name is used in messages, and to find its fromManifests.
func ParseConfig(name string, data []byte) (*Config, error) {
	file, err := config.Parse(name, data)
	if err != nil {
		return nil, public(finding.BadDeclaration, err)
	}
	return &Config{file}, nil
}

// Apply returns opts with the file's settings for b's package over them. What opts had from an earlier
// config file, by way of LastOptions, is taken out first, unless this one is only for checks.
func (c *Config) Apply(opts Options, b *Bundle) (Options, error) {
	s, err := c.file.Apply(b.loaded.Release.Package, opts.settings())
	return optionsOf(s), public(finding.BadDeclaration, err)
}

// InstallMode is how an OperatorGroup scopes the operator. The zero value stands for every mode that
// the CSV supports, and on OLMv1 for AllNamespaces.
type InstallMode struct{ mode olm.InstallMode }

// ParseInstallMode reads AllNamespaces, OwnNamespace, SingleNamespace=a or MultiNamespace=a,b.
// Without the names, a plan shows UnknownTarget in their place.
func ParseInstallMode(s string) (InstallMode, error) {
	mode, err := olm.ParseInstallMode(finding.Pos{File: "--install-mode"}, s)
	return InstallMode{mode}, public(finding.BadDeclaration, err)
}
