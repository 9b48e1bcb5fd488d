//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// kustomization labels what expand edits: the manifests' own metadata.
func (b *bench) kustomization(dir string) {
	text := "labels:\n- pairs: {example.com/team: payments}\nresources:\n"
	files, err := os.ReadDir(filepath.Join(dir, "manifests"))
	for _, f := range files {
		text += fmt.Sprintf("- %q\n", "manifests/"+f.Name())
	}
	b.err = errors.Join(b.err, err, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(text), 0o644))
}

func (b *bench) public(root string) {
	all := bundlesIn(root)

	// The three take turns, so that a busy moment slows all alike.
	var ours, theirs, copies cost
	var dirs []string
	for _, dir := range all {
		b.kustomization(dir)
		built, err := run(*kustomize, "build", dir, "-o", b.fresh())
		if err != nil {
			continue
		}
		dirs = append(dirs, dir)
		theirs.add(built)
		ours.add(b.expand(dir))
		copies.add(b.run("cp", "-r", dir, b.fresh()))
	}
	if len(dirs) == 0 {
		b.err = errors.Join(b.err, errors.New("kustomize built no bundle"))
		return
	}
	together := median(3, func() cost { return b.expand(dirs...) })
	oneCopy := median(3, func() cost { return b.run("cp", "-r", root, b.fresh()) })

	fmt.Printf("%d of %d bundles; kustomize refuses the others.\n\n| Run | Time | Peak memory | Speed against kustomize "+
		"|\n|---|---|---|---|\n", len(dirs), len(all))
	row := func(name string, c cost) { fmt.Printf("| %s | %s | %.1f |\n", name, c, ratio(theirs, c)) }
	row("`kustomize build`, a process for each", theirs)
	row("`olmlabel expand`, a process for each", ours)
	row("`cp -r`, a process for each", copies)
	row("`olmlabel expand`, one call", together)
	row("`cp -r`, one call", oneCopy)
	fmt.Print("\n| Bundles in one call | Time | Peak memory |\n|---|---|---|\n")

	many := filepath.Join(b.work, "many")
	b.run("mkdir", many)
	for n := 1; n <= 4; n++ {
		b.run("cp", "-r", root, filepath.Join(many, fmt.Sprint(n)))
		if n != 3 {
			fmt.Printf("| %d | %s |\n", n*len(all), b.expand(many))
		}
	}
}
