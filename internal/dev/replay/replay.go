// Package replay serves, as an API server does, what the real OLMs made of the fixtures. "make record" rewrites that.
package replay

import (
	"bytes"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

// The recordings.
const (
	// Plain has, on OLM v0, testdata/shop in shop-system for all namespaces, and testdata/wiki in docs for its own.
	// On OLM v1 it has testutil.Lamp, in lamp.
	Plain = "plain"
	// Expanded has testdata/golden/shop in shop-system.
	Expanded = "expanded"
)

// Read returns the objects of a recording, with each pair of texts replaced.
func Read(t testing.TB, recording string, replacements ...string) (objects []*unstructured.Unstructured) {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	data, err := os.ReadFile(filepath.Join(filepath.Dir(here), "..", "..", "..", "testdata",
		"recorded", recording+".jsonl"))
	testutil.Check(t, err)
	for pair := range slices.Chunk(replacements, 2) {
		data = bytes.ReplaceAll(data, []byte(pair[0]), []byte(pair[1]))
	}
	for line := range bytes.Lines(data) {
		u := &unstructured.Unstructured{}
		testutil.Check(t, u.UnmarshalJSON(line))
		objects = append(objects, u)
	}
	return objects
}

// Cluster answers discovery, get, list and merge patch. It runs no controller and no policy.
type Cluster struct {
	Kubeconfig string
	Objects    []*unstructured.Unstructured
	// Conflicts is how many patches are still to be refused.
	Conflicts int
	// Expiries is how many lists are still to be cut short with a continue token that has expired.
	Expiries int
	// Refuse, if set, gives the status code for a verb on a resource, or 0 to answer. Hangup ends the connection.
	Refuse func(verb, resource string) int
	// Denies, if set, stands for an admission rule. It is asked about the outcome of each patch.
	Denies func(*unstructured.Unstructured) bool
	// Patched lists the objects that were. Requests counts all but discovery.
	Patched  []string
	Requests int

	t  testing.TB
	mu sync.Mutex
}

// Hangup is a result of Refuse.
const Hangup = -1

// Serve starts a cluster on loopback, until the test ends.
func Serve(t testing.TB, objects []*unstructured.Unstructured) *Cluster {
	c := &Cluster{t: t, Objects: objects}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.Kubeconfig = Kubeconfig(t, server.URL)
	return c
}

// Kubeconfig returns a file that points at a server.
func Kubeconfig(t testing.TB, server string) string {
	config := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], " +
		"clusters: [{name: c, cluster: {server: '" + server + "'}}]}"
	return filepath.Join(testutil.Tree{"config": config}.Write(t, t.TempDir()), "config")
}

// Find returns an object, to read or to change.
func (c *Cluster) Find(kind, name string) *unstructured.Unstructured {
	c.t.Helper()
	for _, u := range c.Objects {
		if u.GetKind() == kind && u.GetName() == name {
			return u
		}
	}
	c.t.Fatalf("the cluster has no %s %s", kind, name)
	return nil
}

// Remove deletes the objects of a kind that have a name, or all if that is "".
func (c *Cluster) Remove(kind, name string) {
	c.Objects = slices.DeleteFunc(c.Objects, func(u *unstructured.Unstructured) bool {
		return u.GetKind() == kind && (name == "" || u.GetName() == name)
	})
}

// Add applies the objects of a YAML stream. Each replaces the object of its kind, namespace and name.
func (c *Cluster) Add(stream string) {
	c.t.Helper()
	for document := range bytes.SplitSeq([]byte(stream), []byte("\n---\n")) {
		var fields map[string]any
		testutil.Check(c.t, yaml.Unmarshal(document, &fields))
		if fields == nil {
			continue
		}
		added := &unstructured.Unstructured{Object: fields}
		c.Objects = slices.DeleteFunc(c.Objects, func(u *unstructured.Unstructured) bool {
			return u.GetKind() == added.GetKind() && u.GetNamespace() == added.GetNamespace() && u.GetName() == added.GetName()
		})
		c.Objects = append(c.Objects, added)
	}
}
