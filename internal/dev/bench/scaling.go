//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

// shape is the size of a made-up bundle.
type shape struct {
	files, kilobytes, entries, deployments int
	json                                   bool
}

func (s shape) csv() string {
	// The bytes go into the CSV, which is the one large file that must be parsed in full.
	var csv strings.Builder
	csv.WriteString("apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata:\n" +
		"  name: big.v1.0.0\nspec:\n  version: 1.0.0\n  links:\n")
	for i := 0; csv.Len() < s.kilobytes<<10; i++ {
		fmt.Fprintf(&csv, "  - name: Page %d of the manual\n    url: https://example.com/the/manual\n", i)
	}
	csv.WriteString("  installModes:\n  - {type: AllNamespaces, supported: true}\n  install:\n    strategy: deployment\n" +
		"    spec:\n      deployments:\n")
	for i := range s.deployments {
		fmt.Fprintf(&csv, "      - name: big%d\n        spec:\n          selector: {matchLabels: {app: big%[1]d}}\n", i)
		fmt.Fprintf(&csv,
			"          template:\n            metadata:\n              labels:\n                app: big%d\n", i)
	}
	for _, field := range []string{"permissions", "clusterPermissions"} {
		fmt.Fprintf(&csv, "      %s:\n", field)
		for i := range s.entries / 2 {
			fmt.Fprintf(&csv,
				"      - serviceAccountName: big\n        rules:\n        - {apiGroups: [a], resources: [%s%d], verbs: [get]}\n",
				field, i)
		}
	}
	if !s.json {
		return csv.String()
	}
	asJSON, _ := yaml.YAMLToJSON([]byte(csv.String())) // olmlabel would refuse an empty file
	return string(asJSON)
}

func (b *bench) makeBundle(s shape) string {
	dir := filepath.Join(b.fresh(), "manifests")
	b.write(filepath.Join(dir, "csv.yaml"), s.csv())
	for i := range s.files {
		text := fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%d\ndata:\n  key: value\n", i)
		b.write(filepath.Join(dir, fmt.Sprint(i, ".yaml")), text)
	}
	return filepath.Dir(dir)
}

func (b *bench) write(file, text string) {
	b.err = errors.Join(b.err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644))
}

// life times the commands of a bundle's life, in the order of the table's columns.
func (b *bench) life(s shape) []cost {
	dir := b.makeBundle(s)
	plain := b.copyOf(dir)
	step := func(args ...string) func() cost {
		return func() cost { return b.run(*olmlabel, append(args, dir)...) }
	}
	return inTurns(5,
		func() cost { return b.run(*olmlabel, "init", "--config", b.fresh(), dir) },
		step(labelled("expand", "--pods")...),
		step(labelled("expand", "--pods")...),
		step("check"),
		step("diff", plain),
		step("revert"),
	)
}

// fleetScaling grows the config of the policy for all operators.
func (b *bench) fleetScaling() {
	policy := func(namespaces int) func() cost {
		text := "formatVersion: 1\nlabels: {cost: none}\nnamespaces:\n"
		for i := range namespaces {
			text += fmt.Sprintf("  team%[1]d: {labels: {cost: c%[1]d}}\n", i)
		}
		config := b.fresh()
		b.write(config, text)
		return func() cost { return b.run(*olmlabel, "policy", "--all", "--config", config) }
	}
	costs := inTurns(5, policy(50), policy(500))
	fmt.Printf("\n`policy --all` with 50 namespaces: %s; with 500, %.1f times as long.\n\n",
		costs[0], ratio(costs[1], costs[0]))
}

func (b *bench) scaling() {
	fmt.Print("\n| Grows | From | To | `init` | `expand` | A second `expand` | `check` | `diff` | `revert` |\n")
	fmt.Print("|---|---|---|---|---|---|---|---|---|\n")
	for _, axis := range []struct {
		name string
		from int
		of   func(n int) shape
	}{
		{"files", 200, func(n int) shape { return shape{files: n, deployments: 1} }},
		{"kB in the CSV", 300, func(n int) shape { return shape{kilobytes: n, deployments: 1} }},
		{"permission entries", 80, func(n int) shape { return shape{entries: n, deployments: 1} }},
		{"deployments", 200, func(n int) shape { return shape{deployments: n} }},
		{"deployments, in JSON", 200, func(n int) shape { return shape{deployments: n, json: true} }},
	} {
		small := b.life(axis.of(axis.from))
		large := b.life(axis.of(10 * axis.from))
		fmt.Printf("| %s | %d | %d |", axis.name, axis.from, 10*axis.from)
		for i := range small {
			fmt.Printf(" %.2f s, then %.1f times that |", small[i].time.Seconds(), ratio(large[i], small[i]))
		}
		fmt.Println()
	}
}
