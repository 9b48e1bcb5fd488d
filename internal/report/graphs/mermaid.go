package graphs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/graph"
)

// markup matches each character that Mermaid or HTML could take for more than text.
var markup = regexp.MustCompile(`[^\w .,:()+/-]`)

func quoted(text string) string {
	return `"` + markup.ReplaceAllStringFunc(text, func(char string) string {
		return fmt.Sprintf("#%d;", []rune(char)[0])
	}) + `"`
}

// picture is a flowchart with one subgraph for each channel. It draws the same rows as the text.
type picture struct {
	out          strings.Builder
	nodes, links int
}

// Mermaid draws no larger chart, and a chart cannot raise these limits.
const (
	mostEdges      = 500
	mostCharacters = 50_000
)

func fits(chart string) bool {
	return len(chart) <= mostCharacters && strings.Count(chart, " -->") <= mostEdges
}

// charts returns one chart if that fits. Otherwise each package has its own, or else each of its channels.
func charts(channels []Channel) (out []string) {
	whole := chartOf(channels)
	if fits(whole) || len(channels) == 1 {
		return []string{whole}
	}
	isOnePackage := channels[0].Walks == channels[len(channels)-1].Walks
	for len(channels) > 0 {
		n := 1
		for !isOnePackage && n < len(channels) && channels[n].Walks == channels[0].Walks {
			n++
		}
		out = append(out, charts(channels[:n])...)
		channels = channels[n:]
	}
	return out
}

// mermaid returns several charts as blocks of Markdown.
func mermaid(channels []Channel) string {
	all := charts(channels)
	if len(all) == 1 {
		return all[0]
	}
	return "```mermaid\n" + strings.Join(all, "```\n\n```mermaid\n") + "```\n"
}

// MermaidNotice says what Mermaid's limits have done to the output, or returns "".
func MermaidNotice(channels []Channel) string {
	all := charts(channels)
	switch {
	case slices.ContainsFunc(all, func(chart string) bool { return !fits(chart) }):
		return "One channel alone is over Mermaid's limit of 500 edges or 50,000 characters; --from shows a part of it."
	case len(all) > 1:
		return fmt.Sprintf("One chart would be over Mermaid's limits, so this is Markdown with %d.", len(all))
	}
	return ""
}

func chartOf(channels []Channel) string {
	p := &picture{}
	p.out.WriteString("flowchart TB\n")
	for i, c := range channels {
		fmt.Fprintf(&p.out, "  subgraph c%d[%s]\n    direction TB\n", i, quoted(c.Walks.Name+", "+c.Title()+", OLM "+c.OLM))
		p.channel(c)
		p.out.WriteString("  end\n")
	}
	p.out.WriteString("  classDef head fill:#d4f4dd,stroke:#1a7f37,color:#000\n")
	p.out.WriteString("  classDef stranded fill:#ffd8d8,stroke:#cf222e,color:#000\n")
	return p.out.String()
}

func (p *picture) node(text, class string) string {
	p.nodes++
	id := fmt.Sprint("n", p.nodes)
	fmt.Fprintf(&p.out, "    %s[%s]%s\n", id, quoted(text), strings.TrimSuffix(":::"+class, ":::"))
	return id
}

// link marks a failing step with its check's name, so that colour is not the only sign.
func (p *picture) link(from, to, text string, failure *finding.Problem) {
	if failure != nil {
		text = failureWords[failure.Level()] + ": " + failure.Name()
	}
	arrow := "-->"
	if text != "" {
		arrow += "|" + quoted(text) + "|"
	}
	fmt.Fprintf(&p.out, "    %s %s %s\n", from, arrow, to)
	if failure != nil {
		fmt.Fprintf(&p.out, "    linkStyle %d stroke:#cf222e,stroke-width:3px\n", p.links)
	}
	p.links++
}

func (p *picture) channel(c Channel) {
	ids := map[*graph.Release]string{}
	id := func(r *graph.Release) string {
		switch {
		case ids[r] != "":
			return ids[r]
		case c.isStranded(r):
			ids[r] = p.node(label(r)+" (stranded)", "stranded")
		case c.Head != nil && r == c.Head.Release:
			ids[r] = p.node(label(r)+" (head)", "head")
		default:
			ids[r] = p.node(label(r), "")
		}
		return ids[r]
	}
	rows := c.rows()
	// A row's releases share one node, and the rows that lead to any of them end there.
	for _, r := range rows {
		if len(r.from) == 1 {
			continue
		}
		text := few(r.from, ", ")
		class := ""
		if len(r.onward) == 0 {
			text += " (stranded)"
			class = "stranded"
		}
		shared := p.node(text, class)
		for _, release := range r.from {
			ids[release] = shared
		}
	}
	for _, r := range rows {
		from := id(r.from[0])
		onward := r.onward
		if len(onward) > 3 {
			p.link(from, id(onward[len(onward)-1]), fmt.Sprintf("%d steps", len(onward)), nil)
			continue
		}
		for _, next := range onward {
			p.link(from, id(next), "", r.failure)
			from = id(next)
		}
	}
	if c.Head != nil && slices.Contains(c.Shown, c.Head.Release) {
		id(c.Head.Release)
	}
}
