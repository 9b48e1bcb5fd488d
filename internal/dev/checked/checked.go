// Package checked runs check on a test's files, for the tests of the rules.
package checked

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/check"
	"github.com/olmlabel/olmlabel/internal/dev/fixture"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/finding"
)

// Findings runs a request under a config file that lacks its first line.
func Findings(t testing.TB, request check.Request, configText string, args ...string) []finding.Problem {
	t.Helper()
	request.Inputs.File = fixture.Config(t, configText)
	result, err := request.Run(t.Context(), args)
	testutil.Check(t, err)
	return result.All()
}

// Spell is Findings as lines of "file:line severity name: message | detail".
func Spell(t testing.TB, request check.Request, configText string, args ...string) string {
	t.Helper()
	var out strings.Builder
	for _, f := range Findings(t, request, configText, args...) {
		fmt.Fprintf(&out, "%s:%d %s %s: %s | %s\n",
			filepath.Base(f.Pos.File), f.Pos.Line, f.Level(), f.Name(), f.What, strings.ReplaceAll(f.Detail, "\n", "; "))
	}
	return out.String()
}

// Bundle is Spell for one bundle.
func Bundle(t testing.TB, files testutil.Tree, configText string) string {
	t.Helper()
	return Spell(t, check.Request{}, configText, files.Write(t, t.TempDir()))
}

// Step returns the findings about the upgrade between two bundles.
func Step(t testing.TB, was, now testutil.Tree, configText string) []finding.Problem {
	t.Helper()
	request := check.Request{Previous: []string{was.Write(t, t.TempDir())}}
	return slices.DeleteFunc(Findings(t, request, configText, now.Write(t, t.TempDir())), func(f finding.Problem) bool {
		return f.Subject.Earlier == ""
	})
}

// Review returns what diff makes of two bundles.
func Review(t testing.TB, was, now testutil.Tree, configText string) (*check.Review, error) {
	t.Helper()
	request := check.Request{Previous: []string{was.Write(t, t.TempDir())}}
	request.Inputs.File = fixture.Config(t, configText)
	reviews, err := request.Review(t.Context(), []string{now.Write(t, t.TempDir())})
	if err != nil {
		return nil, err
	}
	return reviews.All[0], nil
}

// Lamps writes each release to a folder of its version's name, and returns the folder above those.
func Lamps(t testing.TB, releases map[string]testutil.Tree) (root string) {
	root = t.TempDir()
	for version, files := range releases {
		files.Replacing(t, "1.0.0", version).Write(t, filepath.Join(root, version))
	}
	return root
}

// Channel returns a package with one channel, whose entries are given in YAML with versions for names.
func Channel(t testing.TB, pkg, entries string) declcfg.DeclarativeConfig {
	var list []declcfg.ChannelEntry
	testutil.Check(t, yaml.Unmarshal([]byte(strings.ReplaceAll(entries, "v1.", pkg+".v1.")), &list))
	return testutil.CatalogOf(pkg, list)
}

// LampCatalog writes such a package for the lamp.
func LampCatalog(t testing.TB, entries string) string {
	return testutil.WriteCatalog(t, Channel(t, "lamp", entries))
}
