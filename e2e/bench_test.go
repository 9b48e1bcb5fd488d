package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/replay"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// crowd is a real API server without controllers. It holds renamed copies of what OLM made of testdata/wiki.
type crowd struct {
	*cluster.Cluster
	b         *testing.B
	operators int
}

func newCrowd(b *testing.B, number int) *crowd {
	bare := programs()
	bare.Bare = true
	dir := filepath.Join(*workDir, fmt.Sprint("bench-", number))
	testutil.Check(b, os.RemoveAll(dir))
	c, err := cluster.Start(bare, dir, number)
	b.Cleanup(c.Stop)
	testutil.Check(b, err)
	return &crowd{Cluster: c, b: b}
}

func plannedNames(b *testing.B, name, namespace string) (names []string) {
	dir := testutil.ReadTree(b, filepath.Join("..", "testdata", "wiki")).Replacing(b, "wiki", name).Write(b, b.TempDir())
	var out struct{ Bundles []bundle.Plan }
	text := runOlmlabel(b, "plan", "-o", "json", "--install-mode=OwnNamespace", "--namespace="+namespace, dir)
	testutil.Check(b, json.Unmarshal(text, &out))
	for _, o := range out.Bundles[0].Objects {
		if o.Origin != "manifest" {
			names = append(names, o.Name)
		}
	}
	return names
}

func (c *crowd) growTo(operators int) {
	recorded := plannedNames(c.b, "wiki", "docs")
	for ; c.operators < operators; c.operators++ {
		name := fmt.Sprintf("wk%02d", c.operators)
		var replacements []string
		for i, planned := range plannedNames(c.b, name, name) { // the hashes follow the name
			if strings.HasPrefix(planned, name+".v1.0.0-") {
				replacements = append(replacements, recorded[i], planned)
			}
		}
		testutil.Check(c.b, c.CreateNamespace(c.b.Context(), name))
		for _, u := range replay.Read(c.b, replay.Plain, append(replacements, "wiki", name, "docs", name)...) {
			if strings.Contains(u.GetNamespace()+u.GetName(), name) {
				c.create(u)
			}
		}
	}
}

func (c *crowd) create(u *unstructured.Unstructured) {
	u.SetResourceVersion("")
	unstructured.RemoveNestedField(u.Object, "spec", "clusterIP")
	unstructured.RemoveNestedField(u.Object, "spec", "clusterIPs")
	unstructured.RemoveNestedField(u.Object, "type") // a Secret was recorded without its data
	client := c.Client(u.GetAPIVersion(), u.GetKind(), u.GetNamespace())
	created, err := client.Create(c.b.Context(), u, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		testutil.Check(c.b, err)
	}
	if err == nil && u.GroupVersionKind().Group == "operators.coreos.com" && u.Object["status"] != nil {
		created.Object["status"] = u.Object["status"]
		_, err = client.UpdateStatus(c.b.Context(), created, metav1.UpdateOptions{})
		testutil.Check(c.b, err)
	}
}

func timed(step func()) time.Duration {
	start := time.Now()
	step()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

// reads returns how many get and list requests the API server has had, but for those of its own loops.
func (c *crowd) reads() (count int) {
	text, err := c.Kube.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(c.b.Context())
	testutil.Check(c.b, err)
	series := regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="(\w+)",scope.*verb="(GET|LIST)".*\} (\d+)$`)
	for _, m := range series.FindAllStringSubmatch(string(text), -1) {
		if n, _ := strconv.Atoi(m[3]); !slices.Contains([]string{"leases", "namespaces", "servicecidrs"}, m[1]) {
			count += n
		}
	}
	return count
}

func BenchmarkVerify(b *testing.B) {
	c := newCrowd(b, 1)
	measure := func(operators int) float64 {
		c.growTo(operators)
		var times []time.Duration
		const runs = 7
		before := c.reads()
		for range runs {
			times = append(times, timed(func() {
				report, _, _ := tryProgram(b, *olmlabel, "verify", "--all", teamLabel, "--kubeconfig", c.Kubeconfig())
				testutil.Matches(b, "the report", fmt.Sprintf(`\n%d bundles: `, operators), string(report))
			}))
		}
		b.ReportMetric(float64((c.reads()-before)/runs), fmt.Sprint("requests-for-", operators))
		b.ReportMetric(median(times), fmt.Sprint("s-for-", operators))
		return median(times)
	}
	few := measure(5)
	b.ReportMetric(measure(50)/few, "times-as-long")
}

// BenchmarkPolicyCost writes to two API servers in turn. Both hold 50 operators, and one has the policy.
func BenchmarkPolicyCost(b *testing.B) {
	without := newCrowd(b, 1)
	with := newCrowd(b, 2)
	without.growTo(50)
	with.growTo(50)
	measure := func(name string, labels map[string]string, key, want string) {
		var times [2][]time.Duration
		for i := range 2000 {
			side := []*crowd{without, with}[i%2]
			object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(name, i), Labels: labels}}
			times[i%2] = append(times[i%2], timed(func() {
				got, err := side.Kube.CoreV1().ConfigMaps("wk49").Create(b.Context(), object, metav1.CreateOptions{})
				testutil.Check(b, err)
				testutil.Same(b, "the policy acts", side == with && labels != nil, got.Labels[key] == want)
			}))
		}
		b.ReportMetric(1000*median(times[1]), "ms-for-"+name)
		b.ReportMetric(median(times[1])/median(times[0]), "times-as-long-for-"+name)
	}
	olms := ownedBy("wk49.v1.0.0")
	olms["olm.owner.namespace"] = "wk49"

	applyUntil(b, with.Cluster, ownedBy("any.v1.0.0"), hasCost("0"), "--all", "--label="+costKey+"=0")
	measure("olm-plain", olms, costKey, "0")

	config := strings.Replace(configForAll, "COST", "1", 1)
	config = strings.Replace(config, "twin-b", "wk49", 1)
	dir := testutil.Tree{"c.yaml": config}.Write(b, b.TempDir())
	applyUntil(b, with.Cluster, ownedBy("any.v1.0.0"), hasCost("1"), "--all", "--config", filepath.Join(dir, "c.yaml"))
	measure("olm-looked-up", olms, packageKey, "wk49")
	measure("unrelated", nil, packageKey, "wk49")
}
