package openshift_test

import (
	"fmt"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest/openshift"
)

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"v4.12-v4.16": "OpenShift 4.12 to 4.16",
		"=v4.18":      "OpenShift 4.18",
		"v4.9,v4.10":  "OpenShift 4.9 and later",
	} {
		r, _ := openshift.ParseRange(text)
		testutil.Same(t, text, want, r.String())
	}
	testutil.Same(t, "runs",
		"[OpenShift 4.12 to 4.13 OpenShift 4.21 and later]", fmt.Sprint(openshift.Runs([]int{12, 13, 21, 22})))
	testutil.Same(t,
		"a later version counts as the newest", openshift.Kubernetes(openshift.Newest), openshift.Kubernetes(99))
}
