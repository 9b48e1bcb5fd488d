package manifest

import (
	"regexp"
	"slices"
	"strings"
)

// shortNames are those that kubectl knows.
var shortNames = map[string][]string{
	"Certificate":              {"cert", "certs"},
	"ClusterServiceVersion":    {"csv", "csvs"},
	"ConfigMap":                {"cm"},
	"CustomResourceDefinition": {"crd", "crds"},
	"Deployment":               {"deploy"},
	"NetworkPolicy":            {"netpol"},
	"OperatorCondition":        {"condition"},
	"PodDisruptionBudget":      {"pdb"},
	"PodMonitor":               {"pmon"},
	"PriorityClass":            {"pc"},
	"PrometheusRule":           {"promrule"},
	"Service":                  {"svc"},
	"ServiceAccount":           {"sa"},
	"ServiceMonitor":           {"smon"},
	"VerticalPodAutoscaler":    {"vpa"},
}

var versionPrefix = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?(\.|$)`)

// KindOf reads a kind as kubectl does: in any case, in the plural or by a short name, and perhaps with a version and
// a group after it. others are kinds besides those of Kinds. It returns "" for an unknown one.
func KindOf(word string, others ...ID) string {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	group = versionPrefix.ReplaceAllString(group, "")
	var known []ID
	for _, kind := range OperatorKinds() {
		known = append(known, ID{Group: Kinds[kind].Group, Kind: kind})
	}
	for _, id := range append(known, others...) {
		kind := strings.ToLower(id.Kind)
		plurals := []string{kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
		isNamed := name == kind || slices.Contains(plurals, name) || slices.Contains(shortNames[id.Kind], name)
		if isNamed && strings.HasPrefix(id.Group, group) {
			return id.Kind
		}
	}
	return ""
}
