package config_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"k8s.io/apimachinery/pkg/labels"
)

const tenants = `labels: {from: top, top: "1"}
namespaces:
  "*": {labels: {from: any, any: "1"}}
  "team-*": {labels: {from: teams, tenant: "{{.Namespace}}"}}
  team-b: {labels: {from: name}}
`

func labelsOf(t *testing.T, in config.Inputs) string {
	s, err := in.Resolve("lamp", config.Settings{})
	testutil.Check(t, err)
	all := labels.Set{}
	for key, text := range s.Section.Labels {
		all[key] = text.Value
	}
	return all.String()
}

func TestANameWinsOverAGlobAndALongGlobOverAShortOne(t *testing.T) {
	for namespace, want := range map[string]string{
		"":       "from=top,top=1",
		"other":  "any=1,from=any,top=1",
		"team-a": "any=1,from=teams,tenant={{.Namespace}},top=1",
		"team-b": "any=1,from=name,tenant={{.Namespace}},top=1",
	} {
		in := config.Inputs{File: fixture.Config(t, tenants), InstalledIn: namespace}
		testutil.Same(t, "on a cluster, in "+namespace, want, labelsOf(t, in))

		in = config.Inputs{File: fixture.Config(t, tenants)}
		in.Namespace = &strict.Text{Value: namespace}
		testutil.Same(t, "pinned by a flag to "+namespace, want, labelsOf(t, in))
	}
}

func TestTheConfigsOwnPinPicksTheTenant(t *testing.T) {
	in := config.Inputs{File: fixture.Config(t, tenants+"packages: {lamp: {namespace: team-b}}")}
	testutil.Matches(t, "the labels", "from=name", labelsOf(t, in))
}

func TestAGlobThatCanMatchNoNamespaceIsRefused(t *testing.T) {
	for key, want := range map[string]string{"Team-*": "can match no namespace", "team-[a": "is not a glob"} {
		_, err := config.Parse("c.yaml", fmt.Appendf(nil, "formatVersion: 1\nnamespaces:\n  %q: {pods: true}\n", key))
		testutil.Matches(t, key, "c.yaml:3.*"+want, fmt.Sprint(err))
	}
}
