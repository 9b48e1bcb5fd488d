// Package cluster runs a Kubernetes control plane with stock OLM v0 and v1, and plays the part of its nodes.
// It needs Linux, and must be used inside Isolate.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

// Programs says where the binaries are.
type Programs struct {
	// Kube holds etcd, kube-apiserver and kube-controller-manager.
	Kube string
	// OLM holds olm, catalog, opm and operator-controller, and the CRDs of the last.
	OLM string
	// APIServer, if set, is a kube-apiserver of 1.36 or later to run in place of Kube's.
	APIServer string
	// Kyverno, if set, holds its admission controller, its CRDs and its chart's values.yaml.
	Kyverno string
	// Bare leaves out every controller, so that objects stay as they are put there.
	Bare bool
}

// NeedsPolicyGate reports whether MutatingAdmissionPolicy is switched on as a beta API.
// Kyverno 1.17 does not start on an API server that has it.
func (p Programs) NeedsPolicyGate() bool { return p.APIServer == "" && p.Kyverno == "" }

// Cluster is a running control plane.
type Cluster struct {
	Kube    kubernetes.Interface
	OLM     versioned.Interface
	Dynamic dynamic.Interface

	programs Programs
	dir      string
	log      *log.Logger
	stop     context.CancelFunc
	running  sync.WaitGroup
	stores   map[string]cache.Store
	// images maps the name of a bundle image to its folder.
	images sync.Map
	// calls holds "<namespace>/<service><path>" for each request that a backend answered.
	calls sync.Map
}

// Start starts a cluster with its data and logs in dir. Clusters that run together need different
// numbers, from 1. Call Stop even if it fails.
func Start(programs Programs, dir string, number int) (*Cluster, error) {
	ctx, stop := context.WithCancel(context.Background())
	c := &Cluster{programs: programs, dir: dir, stop: stop}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return c, err
	}
	logFile, err := os.Create(c.path("harness.log"))
	if err != nil {
		return c, err
	}
	c.log = log.New(logFile, "", log.Ltime|log.Lmicroseconds)
	if err := c.startAPIServer(ctx, number); err != nil {
		return c, err
	}
	if programs.Bare {
		return c, c.installCRDs(ctx)
	}
	// The garbage collector looks for new kinds only every 30 seconds, so the CRDs come first.
	steps := []func(context.Context) error{c.installCRDs, c.startControllers, c.startV1, c.startKyverno, c.watch}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return c, err
		}
	}
	c.running.Go(func() { c.playNodes(ctx) })
	return c, nil
}

// Stop ends every process of the cluster, and waits for that.
func (c *Cluster) Stop() {
	c.stop()
	c.running.Wait()
}

// Kubeconfig returns the file that makes a client the cluster's admin.
func (c *Cluster) Kubeconfig() string { return c.path("kubeconfig") }

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) startAPIServer(ctx context.Context, number int) error {
	etcd := "http://127.0.0.1:" + freePort()
	peer := "http://127.0.0.1:" + freePort()
	port := freePort()
	token := rand.Text()
	config := &rest.Config{
		Host:           "https://127.0.0.1:" + port,
		BearerToken:    token,
		QPS:            -1,
		WarningHandler: rest.NoWarnings{},
	}
	config.Insecure = true // the API server signs its own certificate
	c.Kube = kubernetes.NewForConfigOrDie(config)
	c.OLM = versioned.NewForConfigOrDie(config)
	c.Dynamic = dynamic.NewForConfigOrDie(config)

	args := []string{
		"--etcd-servers=" + etcd, "--cert-dir=" + c.path("certs"), "--bind-address=127.0.0.1", "--secure-port=" + port,
		"--authorization-mode=RBAC", "--token-auth-file=" + c.path("tokens.csv"),
		"--service-account-issuer=e2e", "--service-account-key-file=" + c.path("accounts.key"),
		"--service-account-signing-key-file=" + c.path("accounts.key"),
		// The API server dials Services for webhooks, so their addresses are on loopback too.
		fmt.Sprintf("--service-cluster-ip-range=127.%d.0.0/16", number),
		"--enable-priority-and-fairness=false",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
	}
	if c.programs.NeedsPolicyGate() {
		args = append(args,
			"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	}
	apiServer := cmp.Or(c.programs.APIServer, filepath.Join(c.programs.Kube, "kube-apiserver"))

	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	err = errors.Join(err,
		os.WriteFile(c.path("accounts.key"), key, 0o600),
		os.WriteFile(c.path("tokens.csv"), []byte(token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{"e2e": {Server: config.Host, InsecureSkipTLSVerify: true}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"e2e": {Token: token}},
			Contexts:       map[string]*clientcmdapi.Context{"e2e": {Cluster: "e2e", AuthInfo: "e2e"}},
			CurrentContext: "e2e",
		}, c.path("kubeconfig")),
		c.serve(ctx, "etcd", filepath.Join(c.programs.Kube, "etcd"),
			"--data-dir="+c.path("etcd"), "--unsafe-no-fsync",
			"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls="+peer),
		c.serve(ctx, "kube-apiserver", apiServer, args...),
	)
	if err != nil {
		return err
	}
	return Eventually(ctx, 2*time.Minute, func() error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

func (c *Cluster) startControllers(ctx context.Context) error {
	return errors.Join(
		c.CreateNamespace(ctx, "olm"),
		c.serve(ctx, "kube-controller-manager", filepath.Join(c.programs.Kube, "kube-controller-manager"),
			"--kubeconfig="+c.path("kubeconfig"), "--secure-port=0", "--leader-elect=false",
			"--kube-api-qps=500", "--kube-api-burst=500",
			"--controllers=garbagecollector,serviceaccount,serviceaccount-token,namespace,clusterrole-aggregation",
			"--service-account-private-key-file="+c.path("accounts.key")),
		c.serve(ctx, "olm", filepath.Join(c.programs.OLM, "olm"), "--namespace=olm"),
		c.serve(ctx, "catalog", filepath.Join(c.programs.OLM, "catalog"), "--namespace=olm", "--writeStatusName=",
			"--install-plan-retry-timeout=30s"),
	)
}
