//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// shape is the size of a made-up bundle.
type shape struct{ files, kilobytes, entries int }

func (b *bench) makeBundle(s shape) string {
	dir := filepath.Join(b.fresh(), "manifests")
	errs := []error{b.err, os.MkdirAll(dir, 0o755)}
	write := func(name, text string) {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for i := range s.files {
		write(fmt.Sprint(i, ".yaml"), fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c%d\ndata:\n  key: value\n", i))
	}
	// The bytes go into the CSV, which is the one large file that must be parsed in full.
	var csv strings.Builder
	csv.WriteString("apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata:\n  name: big.v1.0.0\nspec:\n  links:\n")
	for i := 0; csv.Len() < s.kilobytes<<10; i++ {
		fmt.Fprintf(&csv, "  - name: Page %d of the manual\n    url: https://example.com/the/manual\n", i)
	}
	csv.WriteString("  installModes:\n  - {type: AllNamespaces, supported: true}\n  install:\n    spec:\n      deployments:\n      - name: big\n")
	for _, field := range []string{"permissions", "clusterPermissions"} {
		fmt.Fprintf(&csv, "      %s:\n", field)
		for i := range s.entries / 2 {
			fmt.Fprintf(&csv, "      - serviceAccountName: big\n        rules:\n        - {apiGroups: [a], resources: [%s%d], verbs: [get]}\n", field, i)
		}
	}
	write("csv.yaml", csv.String())
	b.err = errors.Join(errs...)
	return filepath.Dir(dir)
}

func (b *bench) scaling() {
	fmt.Print("\n| Grows | Usual | Time | Peak | Times 10 | Peak | Times 100 | Peak |\n|---|---|---|---|---|---|---|---|\n")
	usual := shape{files: 10, kilobytes: 30, entries: 4}
	for _, axis := range []struct {
		name string
		size func(*shape) *int
	}{
		{"files", func(s *shape) *int { return &s.files }},
		{"kB in the CSV", func(s *shape) *int { return &s.kilobytes }},
		{"permission entries", func(s *shape) *int { return &s.entries }},
	} {
		s := usual
		fmt.Printf("| %s | %d |", axis.name, *axis.size(&s))
		for range 3 {
			dir := b.makeBundle(s)
			fmt.Printf(" %s |", median(7, func() cost { return b.expand(dir) }))
			*axis.size(&s) *= 10
		}
		fmt.Println()
	}
}
