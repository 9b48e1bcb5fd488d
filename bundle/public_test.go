package bundle_test

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

var portableName = regexp.MustCompile(`^(manifests|metadata)/[a-z0-9][a-z0-9._-]{0,120}\.yaml$`)

// The check package runs the upstream validators on these bundles.
func TestPublicBundles(t *testing.T) {
	root, dirs := testutil.PublicBundles(t)
	for _, dir := range dirs {
		t.Run(strings.TrimPrefix(dir, root+string(filepath.Separator)), func(t *testing.T) {
			t.Parallel()
			before := testutil.ReadTree(t, dir)
			// Running with other labels first shows that undo gives back every byte.
			direct, err := load(t, dir).Expand(pinned)
			testutil.Check(t, err)
			expandDir(t, dir, bundle.Options{
				Labels:          map[string]string{"first": "1.10"},
				Namespace:       "other",
				Pods:            true,
				ServiceAccounts: true,
			})
			expandDir(t, dir, pinned)
			after := testutil.ReadTree(t, dir)
			want := maps.Clone(before)
			for _, c := range direct.Changes() {
				want[c.Path] = string(c.After)
			}
			same(t, "result after an earlier run", want, after)
			same(t, "changes of a second run", nil, expandDir(t, dir, pinned).Changes())

			for file, content := range after {
				if original, ok := before[file]; ok {
					checkOnlyLabelsAdded(t, direct.Plan, file, original, content)
				} else if !portableName.MatchString(file) {
					t.Errorf("%s is not a portable name", file)
				}
			}
			checkPromises(t, direct.Plan, after)
			revertDir(t, dir)
			same(t, "reverted bundle", before, testutil.ReadTree(t, dir))
		})
	}
}

func checkOnlyLabelsAdded(t *testing.T, plan *bundle.Plan, file, before, after string) {
	t.Helper()
	allowed := []string{"labels:", "label:"}
	for _, o := range plan.Objects {
		for k, v := range o.Labels {
			// One bundle has two files for an object. Both get the labels, and the plan names the first.
			if (o.File == file || strings.Contains(before, "  name: "+o.Name+"\n")) && o.Sources[k] != "manifest" {
				allowed = append(allowed, k+": "+v)
			}
		}
	}
	rest := strings.Split(before, "\n")
	for line := range strings.SplitSeq(after, "\n") {
		switch {
		case len(rest) > 0 && (line == rest[0] || (strings.TrimSpace(line) == "labels:" && line+" {}" == rest[0])):
			rest = rest[1:]
		case !slices.Contains(allowed, strings.TrimSpace(line)):
			t.Errorf("%s gained the line %q", file, line)
			return
		}
	}
	if len(rest) > 0 {
		t.Errorf("%s lost the line %q", file, rest[0])
	}
}

// checkPromises reads the files with OLM's parser, and finds the label wherever the plan says it is.
func checkPromises(t *testing.T, plan *bundle.Plan, tree testutil.Tree) {
	t.Helper()
	for _, o := range plan.Objects {
		if o.Labels["example.com/team"]+o.Missing["example.com/team"] != "payments" {
			t.Errorf("%s %s neither gets nor misses the label", o.Kind, o.Name)
		}
		if o.File == "" {
			continue
		}
		var m struct {
			Metadata struct{ Labels map[string]string }
			Spec     struct {
				Install struct {
					Spec struct {
						Deployments []struct {
							Name  string
							Label map[string]string
						}
					}
				}
			}
		}
		testutil.Check(t, yaml.Unmarshal([]byte(tree[o.File]), &m))
		labels := m.Metadata.Labels
		for _, d := range m.Spec.Install.Spec.Deployments {
			if o.Kind == "Deployment" && d.Name == o.Name {
				labels = d.Label
			}
		}
		same(t, o.Kind+" "+o.Name, o.Labels, userLabels(labels))
	}
}
