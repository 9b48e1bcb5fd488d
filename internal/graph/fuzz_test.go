package graph_test

import (
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/graph"
)

// Follows tries a range only at its bounds. semver's own answer for each version is the judge.
func FuzzSkipRange(f *testing.F) {
	for _, seed := range []string{"<1.1.0", ">=1.0.0 <1.2.0 || 2.x", "!=1.1.0", ">1.x", "<1.0.0 || || >2.0.0",
		"<1.1.0-rc.1"} {
		f.Add(seed)
	}
	var releases []*graph.Release
	for _, version := range []string{"0.9.0", "1.0.0", "1.0.1", "1.1.0-rc.1", "1.1.0", "1.2.0", "2.0.0", "2.1.0",
		"3.0.0"} {
		releases = append(releases, graph.NewRelease(version, version, "", nil))
	}
	f.Fuzz(func(t *testing.T, text string) {
		head := &graph.Entry{Release: graph.NewRelease("head", "9.0.0", "", nil), SkipRange: text}
		channel := &graph.Channel{Entries: []*graph.Entry{head}}
		ways := channel.Ways(graph.OLM{Choose: func(c *graph.Channel) graph.Choice {
			return graph.Choice{Candidates: c.Entries}
		}}, releases...)
		inRange, err := graph.ParseRange(text)
		for _, r := range releases {
			testutil.Same(t, text+" holds "+r.Name, err == nil && inRange(*r.Version), ways.Next[r] != nil)
		}
	})
}
