package graphs

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

const width = 120

func text(channels []Channel) string {
	var parts []string
	unseen := sets.New[*history.Step]()
	for _, c := range channels {
		parts = append(parts, c.text())
		for _, r := range c.Shown {
			if step := c.step(r); step != nil && !step.HasFiles() {
				unseen.Insert(step)
			}
		}
	}
	if len(unseen) > 0 {
		parts = append(parts, finding.Count(len(unseen), "step")+" not checked; --bundles or --pull gives their files.\n")
	}
	return strings.Join(parts, "\n")
}

func (c Channel) title() string {
	title := fmt.Sprintf("%s, channel %s, on OLM %s: ", c.Walks.Name, c.Title(), c.OLM)
	if c.IsSwitch {
		title += "after a switch to it, "
	}
	if c.IsOneWay && c.Walks.Releases[c.Shown[0].Name] == nil {
		title += "the package has no such release, but on a cluster that runs it, "
	}
	arrive := c.arrivals()
	switch {
	case c.Head == nil:
		return title + "it has no head"
	case c.IsOneWay && arrive.Has(c.Shown[0]):
		return title + label(c.Shown[0]) + " reaches " + label(c.Head.Release)
	case c.IsOneWay:
		return title + label(c.Shown[0]) + " does not reach " + label(c.Head.Release)
	}
	return title + fmt.Sprintf("%d of %s reach %s", len(arrive), finding.Count(len(c.Shown), "release"),
		label(c.Head.Release))
}

func (c Channel) text() string {
	out := finding.OneLine(c.title()) + "\n"
	for _, r := range c.rows() {
		way := few(r.from, ", ")
		if c.IsOneWay {
			for _, next := range r.onward {
				way += " -> " + label(next)
			}
		} else if len(r.onward) > 0 {
			way += " -> " + few(r.onward, " -> ")
		}
		out += output.Wrap("  ", "    ", finding.OneLine(way), width)
		if remark := c.remark(r); remark != "" {
			out += output.Wrap("      ", "        ", finding.OneLine(remark), width)
		}
	}
	return out
}

var failureWords = map[finding.Severity]string{finding.Error: "fails", finding.Warning: "fails on some clusters"}

func (c Channel) remark(r *row) string {
	switch {
	case len(r.onward) == 0:
		return "stranded: " + c.WhyStays(r.from[0])
	case r.failure != nil:
		return fmt.Sprintf("%s: %s [%s]", failureWords[r.failure.Level()], r.failure.What, r.failure.Name())
	case c.End(r.from[0]) == nil || (c.Head != nil && slices.Contains(r.from, c.Head.Release)):
		return "the OLM does not settle on the head"
	}
	return ""
}
