package e2e

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// Each upgrade that check calls broken must fail on the real OLM, and each harmless twin must succeed.
// One Bulb is stored and the mode is AllNamespaces, so a warning counts as broken too.
func TestPredictedUpgrades(t *testing.T) {
	t.Parallel()
	for i, c := range testutil.Upgrades(t) {
		for side, olm := range []string{"v0", "v1"} {
			t.Run(c.Name+" on "+olm, func(t *testing.T) {
				if olm == "v0" && !*v0Upgrades {
					t.Skip(`each takes a minute; run "make e2e-upgrades"`)
				}
				t.Parallel()
				name := fmt.Sprintf("brk%02d%s", i, olm)
				was := newRelease(t, testutil.WithoutWebhook(c.Old).Replacing(t, "lamp", name))
				now := newRelease(t, testutil.WithoutWebhook(c.New).Replacing(t, "lamp", name, "1.0.0", "2.0.0"))
				prediction, _, code := tryProgram(t, *olmlabel, "check", "--strict", "--olm="+olm, "--previous",
					was.dirs[plain], now.dirs[plain])

				attempt := upgradeOnV0
				if olm == "v1" {
					attempt = upgradeOnV1
				}
				refusal := attempt(t, name, side, was, now)
				crds := started[side].Client("apiextensions.k8s.io/v1", "CustomResourceDefinition", "")
				crd, err := crds.Get(t.Context(), "bulbs."+name+".example.com", metav1.GetOptions{})
				if apierrors.IsNotFound(err) || (err == nil && crd.GetDeletionTimestamp() != nil) {
					refusal += "the CRD is deleted"
				}
				if (refusal != "") != (code != 0) {
					t.Errorf("OLM says %q, and check:\n%s", refusal, prediction)
				}
				t.Logf("OLM says: %.300s", cmp.Or(refusal, "upgraded"))
			})
		}
	}
}

func storeBulb(t *testing.T, c *cluster.Cluster, name string) {
	bulb := parse(t, "{apiVersion: "+name+".example.com/v1, kind: Bulb, metadata: {name: one}, spec: {watts: 9}}")
	testutil.Check(t, cluster.Eventually(t.Context(), time.Minute, func() error {
		_, err := c.Client(bulb.GetAPIVersion(), "Bulb", name).Create(t.Context(), bulb, metav1.CreateOptions{})
		return err
	}))
}

func upgradeOnV0(t *testing.T, name string, side int, was, now release) (refusal string) {
	tr := newTrialOn(t, name, name, "AllNamespaces", side)
	tr.subscribe(was, now)
	tr.install(0)
	storeBulb(t, started[side], name)
	refusal, err := started[side].TryUpgrade(t.Context(), name, tr.csvs[1])
	testutil.Check(t, err)
	return refusal
}

func upgradeOnV1(t *testing.T, name string, side int, was, now release) (refusal string) {
	tr := newExtensionTrial(t, name, "AllNamespaces", side)
	tr.offer(was, now)
	tr.install(0)
	storeBulb(t, started[side], name)
	refusal, err := started[side].TryExtension(t.Context(), tr.extension, tr.versions[1])
	testutil.Check(t, err)
	return refusal
}
