//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// shares prints how many of the planned objects get a label by each route.
func (b *bench) shares(root string) {
	dirs := bundlesIn(root)
	fmt.Print("| Route | Bundles | Objects | Labelled |\n|---|---|---|---|\n")
	for _, route := range []string{
		"--namespace=ns", "--namespace=ns --service-accounts", "--any-namespace", "--edit-only",
		"--olm=v1 --namespace=ns", "--olm=v1 --edit-only",
	} {
		var bundles, objects, labelled, hooks int
		for _, dir := range dirs {
			var out struct {
				Bundles []struct {
					InstallModes []string
					Objects      []struct {
						Kind, Namespace string
						Labels          map[string]string
					}
				}
			}
			text, _ := exec.Command(*olmlabel,
				slices.Concat([]string{"plan", "-ojson", "--label=share=x", dir}, strings.Fields(route))...).Output()
			if json.Unmarshal(text, &out) != nil { // OLM v1 cannot install it
				continue
			}
			for _, o := range out.Bundles[0].Objects {
				// One mode at a time.
				if slices.Contains(out.Bundles[0].InstallModes, "AllNamespaces") && o.Namespace == "<target>" {
					continue
				}
				if objects++; o.Labels["share"] != "" {
					labelled++
				}
				if strings.HasSuffix(o.Kind, "WebhookConfiguration") || o.Kind == "APIService" || o.Namespace == "kube-system" {
					hooks++
				}
			}
			bundles++
		}
		fmt.Printf("| `%s` | %d | %d | %.0f%% |\n", route, bundles, objects, 100*float64(labelled)/float64(objects))
		if route == "--edit-only" {
			fmt.Printf("| those that Kyverno sees | %d | %d | %.0f%% |\n",
				bundles, objects, 100-100*float64(hooks)/float64(objects))
		}
	}
	fmt.Println()
}
