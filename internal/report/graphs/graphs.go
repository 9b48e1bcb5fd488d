// Package graphs prints the way that an OLM takes from each release of a package: as text, JSON or Mermaid.
package graphs

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Formats lists the output formats, the default first.
var Formats = []string{"text", "json", "mermaid"}

// Channel is a channel with the ways to print.
type Channel struct {
	*graph.Ways
	Walks *history.Walks
	// Shown holds the releases to print, lowest first, or in the order of one way.
	Shown []*graph.Release
	// IsOneWay is set if the user asked for the way from one release.
	IsOneWay bool
	// IsSwitch is set if that release is only in other channels.
	IsSwitch bool
}

// Render returns the channels in a format.
func Render(channels []Channel, format string) (string, error) {
	switch format {
	case "json":
		return output.JSON(jsonOf(channels))
	case "mermaid":
		return mermaid(channels), nil
	}
	return finding.Printable(text(channels)), nil
}

// step returns the one that the OLM takes from a release, or nil.
func (c Channel) step(from *graph.Release) *history.Step {
	if to := c.Next[from]; to != nil {
		return c.Walks.Step(from.Name, to.Name)
	}
	return nil
}

// failure returns the worst finding of the step from a release, or nil if nothing worse than a note is known.
func (c Channel) failure(from *graph.Release) *finding.Problem {
	step := c.step(from)
	if step == nil || len(step.Findings) == 0 {
		return nil
	}
	worst := slices.MinFunc(step.Findings, finding.WorstFirst)
	if worst.Level() == finding.Note {
		return nil
	}
	return &worst
}

// arrivals returns the releases whose way leads to the head, with no step that always fails.
func (c Channel) arrivals() sets.Set[*graph.Release] {
	arrive := sets.New[*graph.Release]()
	if c.Head == nil {
		return arrive
	}
	for r := range c.Through(c.Head.Release) { // the nearest come first
		failure := c.failure(r)
		passes := failure == nil || failure.Level() != finding.Error
		if r == c.Head.Release || (arrive.Has(c.Next[r].Release) && passes) {
			arrive.Insert(r)
		}
	}
	return arrive
}

func (c Channel) isStranded(r *graph.Release) bool { return c.Next[r] == nil && !c.ReachesHead(r) }

// label is a release's version, or its name if the version does not tell it apart.
func label(r *graph.Release) string {
	if r.Version == nil || (len(r.Build) > 0 && len(r.Version.Build) == 0) {
		return r.Name
	}
	return r.VersionText()
}

// row is a group of releases that share their next step, and the steps after it that nothing else joins.
type row struct {
	from []*graph.Release
	// onward is empty for a release on which the OLM stays.
	onward  []*graph.Release
	failure *finding.Problem
}

// rows folds a channel, so that a long one stays readable.
func (c Channel) rows() (rows []*row) {
	type key struct {
		to    *graph.Release
		check *finding.Check
		level finding.Severity
	}
	shared := map[key]*row{}
	stranded := map[string]*row{}
	into := map[*graph.Release]int{}
	for _, r := range c.Shown {
		if c.Next[r] == nil {
			if !c.isStranded(r) {
				continue
			}
			why := c.WhyStays(r)
			if stranded[why] == nil {
				stranded[why] = &row{}
				rows = append(rows, stranded[why])
			}
			stranded[why].from = append(stranded[why].from, r)
			continue
		}
		k := key{to: c.Next[r].Release}
		if failure := c.failure(r); failure != nil {
			k.check = failure.Check
			k.level = failure.Level()
		}
		if shared[k] == nil {
			shared[k] = &row{onward: []*graph.Release{k.to}, failure: c.failure(r)}
			rows = append(rows, shared[k])
			into[k.to]++
		}
		shared[k].from = append(shared[k].from, r)
	}
	return joined(rows, into)
}

// joined appends to each sound row the sound single steps that follow it.
func joined(rows []*row, into map[*graph.Release]int) (out []*row) {
	endingAt := map[*graph.Release]*row{}
	for _, r := range rows {
		isSound := r.failure == nil && len(r.onward) > 0
		earlier := endingAt[r.from[0]]
		if isSound && len(r.from) == 1 && earlier != nil && into[r.from[0]] == 1 {
			earlier.onward = append(earlier.onward, r.onward[0])
			endingAt[r.onward[0]] = earlier
			continue
		}
		if isSound {
			endingAt[r.onward[0]] = r
		}
		out = append(out, r)
	}
	return out
}

// few spells some releases. Of many it names the first two and the last.
func few(releases []*graph.Release, separator string) string {
	var labels []string
	for _, r := range releases {
		labels = append(labels, label(r))
	}
	const most = 5
	if len(labels) > most {
		labels = []string{labels[0], labels[1], fmt.Sprintf("(%d more)", len(labels)-3), labels[len(labels)-1]}
	}
	return strings.Join(labels, separator)
}
