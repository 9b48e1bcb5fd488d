package graphs

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
)

// Choose returns the channels of some names, or all. With from, each shows only the way from that version or CSV.
// The release need not be in the channel, nor in the package: a skipRange may still hold it.
func Choose(all []*history.Package, names []string, from string) (out []Channel, err error) {
	var known []string
	for _, p := range all {
		if from != "" {
			p.AssumeRunning(from)
		}
		walks := p.Walk(p.Target)
		for _, w := range walks.Ways {
			known = append(known, w.Name)
			if len(names) == 0 || slices.Contains(names, w.Name) {
				out = append(out, Channel{Ways: w, Walks: walks, Shown: w.From})
			}
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil,
				finding.Errorf(finding.Pos{File: "--channel"}, finding.Suggest(name, known), "there is no channel %q", name)
		}
	}
	if from == "" {
		return out, nil
	}
	return waysFrom(out, from, len(all) == 1)
}

// waysFrom keeps the channels that have a release, or that a cluster can switch to from it.
// If none has it, and there is one package, it keeps all.
func waysFrom(channels []Channel, from string, isOnePackage bool) ([]Channel, error) {
	var having, others []Channel
	for _, c := range channels {
		i := slices.IndexFunc(c.From, func(r *graph.Release) bool { return r.Is(from) })
		if i < 0 {
			continue
		}
		c.IsOneWay = true
		c.Shown = c.Way(c.From[i])
		c.IsSwitch = !slices.Contains(c.Releases(), c.From[i]) && c.Walks.Releases[c.From[i].Name] != nil
		if slices.Contains(c.Releases(), c.From[i]) || (c.IsSwitch && len(c.Shown) > 1) {
			having = append(having, c)
		} else {
			others = append(others, c)
		}
	}
	if len(having) == 0 && isOnePackage {
		having = others
	}
	if len(having) == 0 {
		return nil,
			finding.Errorf(finding.Pos{File: "--from"}, "give a version such as 1.2.3, and name its package with --package",
				"no channel has the release %q", from)
	}
	return having, nil
}

// Steps returns the steps that the channels show, each once.
func Steps(channels []Channel) (steps []*history.Step) {
	seen := sets.New[*history.Step](nil)
	for _, c := range channels {
		for _, r := range c.Shown {
			if step := c.step(r); !seen.Has(step) {
				seen.Insert(step)
				steps = append(steps, step)
			}
		}
	}
	return steps
}
