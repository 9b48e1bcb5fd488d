package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/targets"
)

// Choices are the options that have a single value. A nil field leaves the option to a lower source.
type Choices struct {
	Namespace       *strict.Text `json:"namespace"`
	AnyNamespace    *bool        `json:"anyNamespace"`
	EditOnly        *bool        `json:"editOnly"`
	ServiceAccounts *bool        `json:"serviceAccounts"`
	Pods            *bool        `json:"pods"`
	OLM             *strict.Text `json:"olm"`
	CertProvider    *strict.Text `json:"certProvider"`
	InstallMode     *strict.Text `json:"installMode"`
	Spread          *strict.Text `json:"spread"`
}

// Word declares an option that takes one of a few words. Its flag, precedence and validation derive from this.
type Word struct {
	// Key is its name in the config file.
	Key, Flag, Usage string
	Allowed          []string

	// what completes `"x" is not ...`. Without it, the word is an install mode.
	what string
	// of returns its place in both spellings.
	of func(*Choices, *Options) (**strict.Text, *string)
}

// Words lists the options that take a word.
var Words = []Word{
	{
		Key:     "installMode",
		Flag:    "install-mode",
		Usage:   "on OLM v1, the one `mode`: AllNamespaces, OwnNamespace or SingleNamespace=a (default: AllNamespaces)",
		Allowed: []string{"AllNamespaces", "OwnNamespace", "SingleNamespace=", "MultiNamespace="},
		of:      func(c *Choices, o *Options) (**strict.Text, *string) { return &c.InstallMode, &o.InstallMode },
	},
	{
		Key:     "spread",
		Flag:    "spread",
		Usage:   "how `far` to copy a deployment's own labels: none, webhooks or rbac (default: webhooks)",
		Allowed: []string{SpreadNone, SpreadWebhooks, SpreadRBAC},
		what:    "a way to spread labels",
		of:      func(c *Choices, o *Options) (**strict.Text, *string) { return &c.Spread, &o.Spread },
	},
	{
		Key:     "olm",
		Flag:    "olm",
		Usage:   "the `OLM` that will install the bundle: " + strings.Join(targets.Names(), " or ") + " (default: v0)",
		Allowed: targets.Names(),
		what:    "an OLM",
		of:      func(c *Choices, o *Options) (**strict.Text, *string) { return &c.OLM, &o.OLM },
	},
	{
		Key:     "certProvider",
		Flag:    "cert-provider",
		Usage:   "on OLM v1, `who` makes webhook certificates: cert-manager or service-ca (default: cert-manager)",
		Allowed: []string{olm.CertManager, olm.ServiceCA},
		what:    "a certificate provider",
		of:      func(c *Choices, o *Options) (**strict.Text, *string) { return &c.CertProvider, &o.CertProvider },
	},
}

// Switch is a choice that is on or off.
type Switch struct {
	Key, Flag, Usage string

	of func(*Choices, *Options) (**bool, *bool)
}

// Switches lists the options that are on or off.
var Switches = []Switch{
	{
		Key:   "serviceAccounts",
		Flag:  "service-accounts",
		Usage: `also label the accounts that deployments use; "bundle validate" rejects the result`,
		of:    func(c *Choices, o *Options) (**bool, *bool) { return &c.ServiceAccounts, &o.ServiceAccounts },
	},
	{
		Key:   "pods",
		Flag:  "pods",
		Usage: "pass install and deployment labels and annotations on to pod templates",
		of:    func(c *Choices, o *Options) (**bool, *bool) { return &c.Pods, &o.Pods },
	},
}

func (w Word) in(c *Choices) **strict.Text {
	choice, _ := w.of(c, &Options{})
	return choice
}

func (s Switch) in(c *Choices) **bool {
	choice, _ := s.of(c, &Options{})
	return choice
}

// Of returns the choice, or nil if it is open.
func (w Word) Of(c Choices) *strict.Text { return *w.in(&c) }

// Of returns the choice, or nil if it is open.
func (s Switch) Of(c Choices) *bool { return *s.in(&c) }

// Set makes the choice, as its flag does.
func (w Word) Set(c *Choices, value string) {
	*w.in(c) = &strict.Text{Value: value, Pos: finding.Pos{File: "--" + w.Flag}}
}

// Set makes the choice.
func (s Switch) Set(c *Choices, value bool) { *s.in(c) = &value }

// IsOn reports whether a switch is set, and true.
func IsOn(choice *bool) bool { return choice != nil && *choice }

func (c Choices) hasRoute() bool {
	return c.Namespace != nil || IsOn(c.AnyNamespace) || IsOn(c.EditOnly)
}

// withoutFalseRoutes is for choices that all sections have had their say in. A false has then done its job.
func (c Choices) withoutFalseRoutes() Choices {
	if !IsOn(c.AnyNamespace) {
		c.AnyNamespace = nil
	}
	if !IsOn(c.EditOnly) {
		c.EditOnly = nil
	}
	return c
}

// over is the one rule by which a source wins over a lower one. The three routes are one choice, but a false takes
// back only its own route.
func (c Choices) over(lower Choices) Choices {
	if IsOn(c.EditOnly) { // which rules out accounts
		lower.ServiceAccounts = nil
	}
	if !c.hasRoute() {
		c.Namespace = lower.Namespace
		c.AnyNamespace = cmp.Or(c.AnyNamespace, lower.AnyNamespace)
		c.EditOnly = cmp.Or(c.EditOnly, lower.EditOnly)
	}
	for _, w := range Words {
		*w.in(&c) = cmp.Or(*w.in(&c), *w.in(&lower))
	}
	for _, s := range Switches {
		*s.in(&c) = cmp.Or(*s.in(&c), *s.in(&lower))
	}
	return c
}

// reset returns choices that put back the default wherever c has a say.
func (c Choices) reset() (out Choices) {
	if c.hasRoute() {
		out.Namespace = &strict.Text{}
	}
	for _, w := range Words {
		if *w.in(&c) != nil {
			w.Set(&out, "")
		}
	}
	for _, s := range Switches {
		if *s.in(&c) != nil {
			s.Set(&out, false)
		}
	}
	return out
}

// choose puts the choices over the options.
func (o *Options) choose(c Choices) {
	c = c.over(o.choices())
	o.Namespace = cmp.Or(c.Namespace, &strict.Text{}).Value
	o.AnyNamespace = IsOn(c.AnyNamespace)
	o.EditOnly = IsOn(c.EditOnly)
	for _, w := range Words {
		choice, option := w.of(&c, o)
		*option = (*choice).Value
	}
	for _, s := range Switches {
		choice, option := s.of(&c, o)
		*option = IsOn(*choice)
	}
}

// choices spells the options as choices, each at its flag.
func (o *Options) choices() Choices {
	c := Choices{Namespace: &strict.Text{Value: o.Namespace}, AnyNamespace: new(o.AnyNamespace)}
	c.EditOnly = new(o.EditOnly)
	for _, w := range Words {
		_, option := w.of(&c, o)
		w.Set(&c, *option)
	}
	for _, s := range Switches {
		_, option := s.of(&c, o)
		s.Set(&c, *option)
	}
	return c
}

func (c Choices) validateWords() error {
	var errs []error
	for _, w := range Words {
		if choice := *w.in(&c); choice != nil && choice.Value != "" {
			errs = append(errs, w.validate(*choice))
		}
	}
	return errors.Join(errs...)
}

func (w Word) validate(choice strict.Text) error {
	if w.what == "" {
		_, err := olm.ParseInstallMode(choice.Pos, choice.Value)
		return err
	}
	if !slices.Contains(w.Allowed, choice.Value) {
		return finding.Errorf(choice.Pos, "use "+strings.Join(w.Allowed, " or "), "%q is not %s", choice.Value, w.what)
	}
	return nil
}
