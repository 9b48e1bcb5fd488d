package install

import (
	"regexp"
	"strconv"

	"github.com/olmlabel/olmlabel/internal/history"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
)

// offeredOn returns the versions of OpenShift whose catalogs get the bundle. Without the annotation, that is all.
func offeredOn(b *history.Bundle) (_ openshift.Range, isStated bool) {
	return openshift.ParseRange(b.Annotations[openshift.Key])
}

var kubeMinor = regexp.MustCompile(`^[vV]?1\.(\d{1,4})`)

// minKubeVersion returns the minor version, or 0.
func minKubeVersion(b *history.Bundle) (minor int) {
	if m := kubeMinor.FindStringSubmatch(b.Current.CSV.Text("spec", "minKubeVersion")); m != nil {
		minor, _ = strconv.Atoi(m[1]) // the pattern allows only a few digits
	}
	return minor
}
