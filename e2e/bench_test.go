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
		name := fmt.Sprintf("w%03d", c.operators)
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
		testutil.Check(c.b, addEarlierPlans(c.b.Context(), c.Cluster, name))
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

// costs compares two API servers that hold the same operators. Under one policy all operators get the same value,
// and under the other each namespace has its own.
type costs struct {
	b                *testing.B
	oneValue, byHome *crowd
}

func (c costs) growTo(operators, named int) {
	c.oneValue.growTo(operators)
	c.byHome.growTo(operators)
	var namespaces []string
	for i := range named {
		namespaces = append(namespaces, fmt.Sprintf("w%03d", i))
	}
	applyUntil(c.b, c.oneValue.Cluster, ownedBy("any.v1.0.0"), hasCost("one"), "--all", "--label="+costKey+"=one")
	applyUntil(c.b, c.byHome.Cluster, ownedBy("any.v1.0.0"), hasCost("nobody"),
		"--all", "--config", tenantConfig(c.b, namespaces...))
	time.Sleep(3 * time.Second) // the API server reloads its policies every second
}

// measure creates an object on both API servers in turn. want is its cost centre under the policy for tenants.
func (c costs) measure(name string, runs int, u *unstructured.Unstructured, want string) (seconds float64) {
	var times [2][]time.Duration
	for i := range 2 * runs {
		client := []*crowd{c.oneValue, c.byHome}[i%2].Client(u.GetAPIVersion(), u.GetKind(), u.GetNamespace())
		times[i%2] = append(times[i%2], timed(func() {
			got, err := client.Create(c.b.Context(), u, dryRun)
			testutil.Check(c.b, err)
			if i%2 == 1 {
				testutil.Same(c.b, "the cost centre of "+name, want, got.GetLabels()[costKey])
			}
		}))
	}
	c.b.ReportMetric(1000*median(times[0]), "ms-one-value-"+name)
	c.b.ReportMetric(1000*median(times[1]), "ms-tenants-"+name)
	c.b.ReportMetric(median(times[1])/median(times[0]), "times-as-long-"+name)
	return median(times[1])
}

func BenchmarkPolicyCost(b *testing.B) {
	c := costs{b, newCrowd(b, 1), newCrowd(b, 2)}
	const managed = `olm.managed: "true"`
	const owned = managed + ", olm.owner: w029.v1.0.0, olm.owner.kind: ClusterServiceVersion, olm.owner.namespace: w029"
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: probe, %s},
		rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]}`
	crd := parse(b, withLargeCRD(testutil.Lamp())["manifests/bulbs.yaml"])
	crd.SetLabels(map[string]string{"olm.managed": "true"})
	crd.SetAnnotations(map[string]string{"operatorframework.io/installed-alongside-1": "w029/w029.v1.0.0"})
	entryRole := parse(b, fmt.Sprintf(role, "labels: {"+owned+", olm.permissions.hash: a}"))
	// As with the roles for each API, only a search of InstallPlans and Operators finds the operator of this role's owner.
	searchedRole := parse(b, fmt.Sprintf(role, "labels: {"+managed+"}, "+
		"ownerReferences: [{apiVersion: v1, kind: Service, name: w029-operator-service, uid: '1'}]"))
	configMap := func(labels string) *unstructured.Unstructured {
		return parse(b, `{apiVersion: v1, kind: ConfigMap, metadata: {name: probe, namespace: w029, labels: {`+labels+`}}}`)
	}

	c.growTo(tenantCount, tenantCount)
	c.measure("crd-30", 11, crd, "w029")
	c.measure("configmap-30", 500, configMap(owned), "w029")
	c.measure("users-configmap-30", 500, configMap(""), "")
	c.measure("entry-role-30", 100, entryRole, "w029")
	c.measure("searched-role-30", 50, searchedRole, "w029")

	c.growTo(200, tenantCount)
	c.measure("crd-200", 11, crd, "w029")
	c.measure("entry-role-200", 50, entryRole, "w029")
	withLookup := c.measure("searched-role-200", 21, searchedRole, "w029")
	c.growTo(200, 200)
	withSections := c.measure("searched-role-200-all-named", 21, searchedRole, "w029")
	b.ReportMetric(withSections/withLookup, "times-as-long-with-200-sections")
}
