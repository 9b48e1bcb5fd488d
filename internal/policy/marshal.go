package policy

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/diag"
	"github.com/olmlabel/olmlabel/internal/findings"
)

// Marshal returns the policies' objects as one stream, in yaml or json.
func Marshal(policies []*Policy, format string) (string, error) {
	var out strings.Builder
	seen := map[string]*Policy{}
	for _, p := range policies {
		if other := seen[p.Name]; other != nil {
			return "", diag.Errorf(diag.Pos{File: p.bundle}, "give only the newest: a policy serves all versions", "%s is of the same package", other.bundle)
		}
		seen[p.Name] = p
		for _, o := range p.Objects {
			text, err := findings.Indented(o)
			if format == "yaml" && err == nil {
				var data []byte
				data, err = yaml.JSONToYAML([]byte(text))
				text = "---\n" + string(data)
			}
			if err != nil {
				return "", err
			}
			out.WriteString(text)
		}
	}
	return out.String(), nil
}
