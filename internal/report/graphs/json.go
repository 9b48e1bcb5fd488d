package graphs

import (
	"cmp"

	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/report/findings"
)

type graphJSON struct {
	// OLM is that of the first package. A config file can choose another for each.
	OLM      string         `json:"olm"`
	Packages []*packageJSON `json:"packages"`
}

type packageJSON struct {
	Name           string        `json:"name"`
	OLM            string        `json:"olm"`
	DefaultChannel string        `json:"defaultChannel,omitempty"`
	Channels       []channelJSON `json:"channels"`
}

type channelJSON struct {
	Name       string      `json:"name"`
	Template   string      `json:"template,omitempty"`
	Head       string      `json:"head"`
	Deprecated bool        `json:"deprecated,omitempty"`
	Entries    []entryJSON `json:"entries"`
}

type entryJSON struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Deprecated bool   `json:"deprecated,omitempty"`
	// Next is empty if the OLM stays on the release.
	Next string `json:"next"`
	// ReachesHead goes by the edges. CutOff is set if a step on that way always fails.
	ReachesHead bool `json:"reachesHead"`
	CutOff      bool `json:"cutOff,omitempty"`
	// LookedInto and Findings are about the step to Next.
	LookedInto bool            `json:"lookedInto"`
	Findings   []findings.JSON `json:"findings"`
}

func jsonOf(channels []Channel) graphJSON {
	out := graphJSON{Packages: []*packageJSON{}}
	packages := map[*history.Walks]*packageJSON{}
	for _, c := range channels {
		out.OLM = cmp.Or(out.OLM, c.OLM)
		if packages[c.Walks] == nil {
			packages[c.Walks] = &packageJSON{Name: c.Walks.Name, OLM: c.OLM, DefaultChannel: c.Walks.DefaultChannel}
			out.Packages = append(out.Packages, packages[c.Walks])
		}
		packages[c.Walks].Channels = append(packages[c.Walks].Channels, c.json())
	}
	return out
}

func (c Channel) json() channelJSON {
	out := channelJSON{Name: c.Name, Template: c.Source, Deprecated: c.Deprecated, Entries: []entryJSON{}}
	if c.Head != nil {
		out.Head = c.Head.Name
	}
	arrive := c.arrivals()
	for _, r := range c.Shown {
		e := entryJSON{Name: r.Name, Version: r.VersionText(), Deprecated: r.Deprecated, Findings: []findings.JSON{}}
		e.ReachesHead = c.ReachesHead(r)
		e.CutOff = e.ReachesHead && !arrive.Has(r)
		if step := c.step(r); step != nil {
			e.Next = step.To.Name()
			e.LookedInto = step.HasFiles()
			e.Findings = findings.AsJSON(step.Findings)
		}
		out.Entries = append(out.Entries, e)
	}
	return out
}
