package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/policy/mutation"
	"github.com/olmlabel/olmlabel/internal/report/output"
)

// Marshal returns the policies' objects as one stream, in yaml or json. command is the one that asked for them.
func Marshal(policies []*Policy, format, command string) (string, error) {
	var out strings.Builder
	seen := map[string]*Policy{}
	for _, p := range policies {
		if other := seen[p.Name]; other != nil {
			return "", finding.Errorf(finding.Pos{File: p.source}, "give only the newest: a policy serves all versions",
				"%s is of the same package", other.source)
		}
		seen[p.Name] = p
		comment := finding.Printable(p.header(command))
		for _, o := range p.Objects {
			text, err := output.JSON(o)
			if format == "yaml" && err == nil {
				text, err = compactYAML(text)
				text = "---\n" + comment + text
				comment = ""
			}
			if err != nil {
				return "", err
			}
			out.WriteString(text)
		}
	}
	return out.String(), nil
}

// header says what the policy does, and how it was made.
func (p *Policy) header(command string) string {
	var what []string
	for _, slot := range field.Slots {
		if keys := p.keys[slot]; len(keys) > 0 {
			what = append(what, slot.Key()+" "+strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", "))
		}
	}
	return fmt.Sprintf(`# Adds to the objects that %s: %s.
# It changes or removes only what it added, which it records in managedFields. If it fails, the request goes on.
# Made by: %s
`, p.whose, strings.Join(what, "; "), command)
}

// oneLine lists the keys whose values, or whose items, read best on one line.
var oneLine = []string{
	"resourceRules", "objectSelector", "namespaceSelector", "paramKind", "paramRef", "labels", "rules",
}

// compactYAML keeps the order of the JSON's keys, and writes each expression of several lines as a block.
func compactYAML(asJSON string) (string, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(asJSON), &doc); err != nil {
		return "", err
	}
	root := doc.Content[0]
	root.Content = slices.Concat(root.Content[2:4], root.Content[:2], root.Content[4:]) // apiVersion, then kind
	restyle(root, "")
	var out strings.Builder
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	enc.CompactSeqIndent()
	err := enc.Encode(root)
	return out.String(), err
}

// yaml11Bool matches what Kubernetes' YAML 1.1 takes for a boolean, and the encoder does not.
var yaml11Bool = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$`)

func restyle(n *yaml.Node, key string) {
	switch {
	case n.Kind == yaml.MappingNode && slices.Contains(oneLine, key):
		n.Style = yaml.FlowStyle
	case key == "jsonPatch" && n.Kind == yaml.MappingNode && !strings.Contains(n.Content[1].Value, "\n"):
		n.Style = yaml.FlowStyle
	case n.Kind == yaml.ScalarNode && n.Style != 0 && yaml11Bool.MatchString(n.Value):
		n.Style = yaml.DoubleQuotedStyle
	default:
		n.Style = 0
	}
	for i, child := range n.Content {
		switch {
		case n.Kind != yaml.MappingNode:
			restyle(child, key)
		case i%2 == 0:
			child.Style = 0
		case key == "variables" && n.Content[i-1].Value == "name":
			child.Style = 0
			child.LineComment = mutation.Meanings[child.Value]
		default:
			restyle(child, n.Content[i-1].Value)
		}
	}
}
