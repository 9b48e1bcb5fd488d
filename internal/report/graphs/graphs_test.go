package graphs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/dev/checked"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/report/graphs"
)

func render(t *testing.T, entries []declcfg.ChannelEntry, from, format string) string {
	dir := testutil.WriteCatalog(t, testutil.CatalogOf("a", entries))
	state, err := new(history.Reader).Open(t.Context(), config.Inputs{}, []string{dir})
	testutil.Check(t, err)
	all, err := state.Packages()
	testutil.Check(t, err)
	channels, err := graphs.Choose(all, nil, from)
	testutil.Check(t, err)
	text, err := graphs.Render(channels, format)
	testutil.Check(t, err)
	return text
}

var withAStrandedRelease = []declcfg.ChannelEntry{
	{Name: "a.v1.0.0"},
	{Name: "a.v1.1.0", Replaces: "a.v1.0.0"},
	{Name: "a.v1.1.1", Replaces: "a.v1.1.0"},
	{Name: "a.v1.2.0", Skips: []string{"a.v1.1.0", "a.v1.1.1"}, SkipRange: "<1.0.0"},
	{Name: "a.v1.3.0", Replaces: "a.v1.2.0"},
	{Name: "a.v2.0.0", Replaces: "a.v1.3.0"},
}

func TestText(t *testing.T) {
	testutil.Same(t, "all ways", `a, channel stable, on OLM v0: 5 of 6 releases reach 2.0.0
  1.0.0
      stranded: only a.v1.1.0 follows it, and a.v1.2.0 skips that
  1.1.0, 1.1.1 -> 1.2.0 -> 1.3.0 -> 2.0.0

4 steps not checked; --bundles or --pull gives their files.
`, render(t, withAStrandedRelease, "", "text"))
	for from, want := range map[string]string{
		"1.1.0":    `: 1.1.0 reaches 2.0.0\n  1.1.0 -> 1.2.0 -> 1.3.0 -> 2.0.0\n`,
		"a.v1.0.0": `: 1.0.0 does not reach 2.0.0\n`,
		"0.9.0":    `has no such release, .* 0.9.0 reaches 2.0.0\n`,
	} {
		testutil.Matches(t, "from "+from, want, render(t, withAStrandedRelease, from, "text"))
	}
}

func TestJSONAndMermaid(t *testing.T) {
	testutil.Matches(t, "JSON", `(?s)"head": "a.v2.0.0".*"version": "1.0.0",\s+"next": "",\s+"reachesHead": false.*`+
		`"version": "1.1.0",\s+"next": "a.v1.2.0",\s+"reachesHead": true`, render(t, withAStrandedRelease, "", "json"))
	testutil.Matches(t, "Mermaid", `(?s)^flowchart.*"1.1.0, 1.1.1".*"1.0.0 \(stranded\)"\]:::stranded.*"2.0.0 \(head\)"`,
		render(t, withAStrandedRelease, "", "mermaid"))
}

func TestALongChannelStaysShort(t *testing.T) {
	for _, skipRange := range []string{"", "<1.%d.0"} {
		var entries []declcfg.ChannelEntry
		for i := range 200 {
			e := declcfg.ChannelEntry{Name: fmt.Sprintf("a.v1.%d.0", i), Replaces: fmt.Sprintf("a.v1.%d.0", i-1)}
			if skipRange != "" {
				e.SkipRange = fmt.Sprintf(skipRange, i)
			}
			entries = append(entries, e)
		}
		for _, format := range []string{"text", "mermaid"} {
			text := render(t, entries, "", format)
			testutil.Same(t, text, true, strings.Count(text, "\n") < 12 && strings.Contains(text, "1.199.0"))
		}
	}
}

func TestReleasesThatAreStrandedForOneReasonShareARow(t *testing.T) {
	entries := []declcfg.ChannelEntry{
		{Name: "a.v1.0.0"},
		{Name: "a.v1.0.1"},
		{Name: "a.v1.1.0", Skips: []string{"a.v1.0.0", "a.v1.0.1"}},
		{Name: "a.v1.2.0", Skips: []string{"a.v1.1.0"}},
	}
	testutil.Matches(t, "text", `\n  1.0.0, 1.0.1\n +stranded: only a.v1.1.0 follows`, render(t, entries, "", "text"))
	testutil.Matches(t, "Mermaid", `"1.0.0, 1.0.1 \(stranded\)"\]:::stranded`, render(t, entries, "", "mermaid"))
}

func TestEachChartIsWithinMermaidsLimits(t *testing.T) {
	var all declcfg.DeclarativeConfig
	for i := range 260 {
		all.Merge(new(checked.Channel(t, fmt.Sprint("p", i),
			"[{name: v1.0.0}, {name: v1.1.0, replaces: v1.0.0}, {name: v1.2.0, replaces: v1.1.0}]")))
	}
	state, err := new(history.Reader).Open(t.Context(), config.Inputs{}, []string{testutil.WriteCatalog(t, all)})
	testutil.Check(t, err)
	packages, err := state.Packages()
	testutil.Check(t, err)
	channels, err := graphs.Choose(packages, nil, "")
	testutil.Check(t, err)
	text, err := graphs.Render(channels, "mermaid")
	testutil.Check(t, err)
	testutil.Same(t, "one chart for each package", 260, strings.Count(text, "```mermaid\nflowchart"))
	testutil.Matches(t, "the notice", "Markdown with 260", graphs.MermaidNotice(channels))
}
