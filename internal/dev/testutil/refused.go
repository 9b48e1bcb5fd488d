package testutil

import (
	"regexp"
	"strings"
)

// Refused holds changes to a bundle that OLM v0, opm or "operator-sdk bundle validate" refuses.
var Refused = map[string]func(Tree) Tree{
	"a comment above ---":    adding("# Copyright\n---\n" + configMap),
	"a %YAML line":           adding("%YAML 1.1\n---\n" + configMap),
	"an Ingress":             adding("apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: odd}\n"),
	"a PodMonitor":           adding("apiVersion: monitoring.coreos.com/v1\nkind: PodMonitor\nmetadata: {name: odd}\n"),
	"a namespace":            adding(configMap + "  namespace: ns\n"),
	"a label's value":        adding(configMap + "  labels: {version: 1.0.0+b4}\n"),
	"a label's key":          adding(configMap + "  labels: {a b: c}\n"),
	"a number for a label":   adding(configMap + "  labels: {a: 1}\n"),
	"an annotation's key":    adding(configMap + "  annotations: {a b: c}\n"),
	"a number for data":      adding(configMap + "data: {a: 1}\n"),
	"an owner without a uid": adding(configMap + "  ownerReferences: [{apiVersion: v1, kind: Secret, name: a}]\n"),
	"a name in upper case":   adding(strings.Replace(configMap, "odd", "Odd", 1)),
	"an empty file":          adding(""),
	"one name in both folders": func(t Tree) Tree {
		t["manifests/annotations.yaml"] = configMap
		return t
	},
	"no channel":               replacing("metadata/", `(?m)^.*channels\.v1.*$`, ""),
	"no manifests annotation":  replacing("metadata/", `(?m)^.*manifests\.v1.*$`, ""),
	"another media type":       replacing("metadata/", `registry\+v1`, "plain"),
	"a comment above metadata": replacing("metadata/annotations", `\A`, "# Copyright\n---\n"),
	"a broken dependency": setting("metadata/dependencies.yaml",
		"dependencies:\n- {type: olm.package, value: {packageName: a, version: one}}\n"),
	"another install strategy": replacing("manifests/", `strategy: deployment`, "strategy: helm"),
	"a long name for a webhook": replacing("manifests/", `generateName: validate`,
		"generateName: "+strings.Repeat("v", 60)),
	"a webhook for OLM's kinds": replacing("manifests/", `(?s)(/validate.*?apiGroups: )\[.*?\]`,
		"$1[operators.coreos.com]"),
	"a long name for a Service": replacing("manifests/", `((?:- n|deploymentN)ame): shop-reports`,
		"$1: "+strings.Repeat("r", 56)),
}

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: odd\n"

func adding(manifest string) func(Tree) Tree { return setting("manifests/odd.yaml", manifest) }

func setting(file, content string) func(Tree) Tree {
	return func(t Tree) Tree {
		t[file] = content
		return t
	}
}

func replacing(prefix, pattern, with string) func(Tree) Tree {
	return func(t Tree) Tree {
		for file := range t {
			if strings.HasPrefix(file, prefix) {
				t[file] = regexp.MustCompile(pattern).ReplaceAllString(t[file], with)
			}
		}
		return t
	}
}
