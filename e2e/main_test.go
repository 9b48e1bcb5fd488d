// Package e2e tests olmlabel's promise on a real OLM. Run it with "make e2e".
//
// Two clusters run side by side. Each test takes the same steps on both, with the plain bundle on one
// and the expanded bundle on the other, and compares them.
package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"k8s.io/klog/v2"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
)

var (
	olmlabel = flag.String("olmlabel", "", "the olmlabel binary")
	kubeBin  = flag.String("kube-bin", "", "the folder with etcd, kube-apiserver and kube-controller-manager")
	olmBin   = flag.String("olm-bin", "", "the folder with olm, catalog and opm")
	kyverno  = flag.String("kyverno", "", "Kyverno's CLI")
	workDir  = flag.String("work-dir", "",
		"the folder for the clusters' data and logs; its plain/ and expanded/ are replaced")
	public = flag.Bool("public", false, "install the recorded public bundles; goes with -run=Public")

	apiServer    = flag.String("kube-apiserver", "", "a kube-apiserver of 1.36 or later, to run with no feature gate")
	allOperators = flag.Bool("all-operators", false,
		"give one cluster to the policy for all operators; goes with -run=AllOperators, Routine or RequiredLabel")
	manyTenants = flag.Bool("tenants", false, "give one cluster to 30 tenants; goes with -run=ThirtyTenants")
	v0Upgrades  = flag.Bool("v0-upgrades", false,
		"try each predicted upgrade on OLM v0 too; goes with -run=PredictedUpgrades")
	record      = flag.Bool("record", false, "rewrite testdata/recorded; goes with -run=Record")
	liveKyverno = flag.String("live-kyverno", "", "the folder with Kyverno's controller; goes with -run=LiveKyverno")
)

func programs() cluster.Programs {
	return cluster.Programs{Kube: *kubeBin, OLM: *olmBin, APIServer: *apiServer, Kyverno: *liveKyverno}
}

// The two sides of every comparison.
const (
	plain = iota
	expanded
)

var (
	sideNames = [2]string{"plain", "expanded"}
	started   [2]*cluster.Cluster
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *olmlabel == "" || *kubeBin == "" || *olmBin == "" || *workDir == "" {
		fmt.Fprintln(os.Stderr, `these tests need programs that "make e2e" installs and names; run that`)
		os.Exit(1)
	}
	klog.SetLogger(klog.Logger{}) // the watches complain when their cluster stops
	code, err := cluster.Isolate(func() int {
		code := m.Run()
		for _, c := range started {
			if c != nil {
				c.Stop()
			}
		}
		if code != 0 {
			fmt.Println("the clusters' logs are in", *workDir)
		}
		return code
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

var startClusters = sync.OnceValue(func() error {
	return onBoth(func(side int) (err error) {
		if side != plain && (*liveKyverno != "" || *allOperators || *manyTenants) { // these tests compare nothing
			return nil
		}
		dir := filepath.Join(*workDir, sideNames[side])
		err = os.RemoveAll(dir)
		if err == nil {
			started[side], err = cluster.Start(programs(), dir, side+1)
		}
		return err
	})
})

// onBoth takes a step on both sides at once.
func onBoth(step func(side int) error) error {
	var errs [2]error
	var wg sync.WaitGroup
	for side := range errs {
		wg.Go(func() {
			if err := step(side); err != nil {
				errs[side] = fmt.Errorf("%s: %w", sideNames[side], err)
			}
		})
	}
	wg.Wait()
	return errors.Join(errs[:]...)
}
