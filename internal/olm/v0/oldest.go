package v0

import (
	"regexp"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
	"github.com/olmlabel/olmlabel/internal/olm"
)

const oldestOpenShift = int(openshift.StandIns)

var oldestKube = openshift.Kubernetes(oldestOpenShift)

var kubeMinor = regexp.MustCompile(`^[vV]?([01])\.(\d+)`)

// statesOldest reports whether a bundle says how old a cluster may be.
func statesOldest(b *manifest.Snapshot) bool {
	_, isStated := openshift.ParseRange(b.Annotations[openshift.Key])
	return isStated || kubeMinor.MatchString(minKubeVersion(b))
}

func minKubeVersion(b *manifest.Snapshot) string {
	return b.Original.CSV.Text("spec", "minKubeVersion")
}

// tooOld returns a problem for each statement of a bundle that admits an OLM too old for stand-ins.
func tooOld(b *manifest.Snapshot) (out []finding.Problem) {
	const harm = "stand-ins need OpenShift 4.15 (OLM 0.28) or later. Before that they are extra objects, " +
		"and OLM's own stay unlabelled"
	openShift, isStated := openshift.ParseRange(b.Annotations[openshift.Key])
	if isStated && openShift.Oldest < oldestOpenShift {
		out = append(out, olm.OldOLM.At(b.AnnotationPos(openshift.Key), "start it at v4.15, or use --edit-only",
			"%s admits OpenShift 4.%d, but %s", openshift.Key, openShift.Oldest, harm))
	}
	if m := kubeMinor.FindStringSubmatch(minKubeVersion(b)); m != nil && (m[1] == "0" || number(m[2]) < oldestKube) {
		out = append(out,
			olm.OldOLM.At(b.Original.CSV.Pos("spec", "minKubeVersion"), "raise it to 1.28.0, or use --edit-only",
				"minKubeVersion %s admits OpenShift 4.14 or older, but %s", minKubeVersion(b), harm))
	}
	return out
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // too many digits give the largest int
	return n
}
