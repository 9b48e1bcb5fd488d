package e2e

import (
	stdcmp "cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
)

const (
	// quiet is how long a state must last to count: OLM goes on working after the CSV has succeeded.
	quiet = 2 * time.Second
	// catchUp is how long the clusters get to reach the expected state.
	catchUp = time.Minute
)

func (tr *trial) snapshot(side int) snapshot {
	out := snapshot{}
	for _, u := range tr.objects(side) {
		k := keyOf(u)
		if _, twice := out[k]; twice {
			k.Name += " (again)"
		}
		out[k] = normalize(u)
	}
	return out
}

// settle waits until the clusters are at rest and check finds nothing, and otherwise returns its findings.
func (tr *trial) settle(timeout time.Duration, check func(plain, expanded snapshot) []string) error {
	var last [2]snapshot
	var since time.Time
	return cluster.Eventually(tr.t.Context(), timeout, func() error {
		if now := [2]snapshot{tr.snapshot(plain), tr.snapshot(expanded)}; !reflect.DeepEqual(now, last) {
			last = now
			since = time.Now()
		}
		if findings := check(last[plain], last[expanded]); len(findings) > 0 {
			slices.Sort(findings)
			return errors.New(strings.Join(findings, "\n"))
		}
		if time.Since(since) < quiet {
			return errors.New("the objects keep changing")
		}
		return nil
	})
}

// promises returns the plan of a release by object, with the names that depend on the namespace filled in.
func (tr *trial) promises(i int) map[key]bundle.Object {
	tr.t.Helper()
	r := tr.releases[i]
	named := release{dirs: r.dirs, flags: []string{"--namespace=" + tr.namespace}}.plan(tr.t, tr.mode)
	out := map[key]bundle.Object{}
	for n, o := range r.plan(tr.t, tr.mode) {
		if o.Namespace == bundle.UnknownNamespace {
			o.Namespace = tr.namespace
		}
		if strings.HasSuffix(o.Name, "<hash>") {
			o.Name = named[n].Name
		}
		if r.flags == nil { // never expanded, so what its CSV declares goes nowhere
			o = bundle.Object{
				Kind:         o.Kind,
				Namespace:    o.Namespace,
				Name:         o.Name,
				GenerateName: o.GenerateName,
				Origin:       o.Origin,
				InstallModes: o.InstallModes,
			}
		}
		out[key{o.Kind, o.Namespace, stdcmp.Or(o.Name, o.GenerateName)}] = o
	}
	return out
}

// differences is the core of the suite: both clusters must hold exactly the planned objects, equal in
// everything but the promised labels.
func (tr *trial) differences(i int) func(plain, expanded snapshot) []string {
	return tr.differencesFrom(tr.promises(i), i)
}

func (tr *trial) differencesFrom(promises map[key]bundle.Object, i int) func(plain, expanded snapshot) []string {
	var earlier map[key]bundle.Object
	if i > 0 {
		earlier = tr.promises(i - 1)
	}
	tr.needless = needlessRoles(tr.t, tr.releases[i], tr.namespace)
	return func(plain, expanded snapshot) (out []string) {
		for k, got := range expanded {
			original, ok := tr.needlessCopy(k)
			if ok && !labels.SelectorFromSet(promises[original].Labels).Matches(labels.Set(got.Labels)) {
				out = append(out, fmt.Sprintf("%s: lacks the labels of its original: %v", k, got.Labels))
			}
			if i > 0 && strings.Contains(fmt.Sprint(k, got.Labels, got.Owners), tr.csvs[i-1]) {
				out = append(out, fmt.Sprintf("%s: still belongs to %s", k, tr.csvs[i-1]))
			}
		}
		for side, have := range []snapshot{plain, expanded} {
			for k := range have {
				_, optional := tr.needlessCopy(k)
				if _, ok := promises[k]; !ok && !optional {
					out = append(out, fmt.Sprintf("%s: not planned, but on the %s cluster", k, sideNames[side]))
				}
			}
		}
		for k, promise := range promises {
			want, onPlain := plain[k]
			got, onExpanded := expanded[k]
			if !onPlain || !onExpanded {
				if _, optional := tr.needlessCopy(k); !optional {
					out = append(out,
						fmt.Sprintf("%s: planned; on the plain cluster: %v, on the expanded one: %v", k, onPlain, onExpanded))
				}
				continue
			}
			want = tr.withLabels(k, want, promise, earlier[k], i)
			want.Labels = withoutTimedLabels(promise, want.Labels)
			got.Labels = withoutTimedLabels(promise, got.Labels)
			if !reflect.DeepEqual(want, got) {
				out = append(out, fmt.Sprintf("%s (-plain and promised +expanded):\n%s", k, cmp.Diff(want, got)))
			}
		}
		return out
	}
}

// withoutTimedLabels drops the labels of OLM's on which two installs of one plain bundle differ.
func withoutTimedLabels(o bundle.Object, labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	if o.InstallModes != nil { // a copy has this one only if OLM had put it on the original by then
		maps.DeleteFunc(labels, func(k, _ string) bool { return strings.HasPrefix(k, "operators.coreos.com/") })
	}
	// OLM adds it when it happens to apply a manifest twice.
	if o.Origin == "" && strings.HasPrefix(o.Kind, "ClusterRole") {
		delete(labels, "olm.owner")
	}
	return labels
}

// withLabels turns a plain object into what the expanded one should be. The two exceptions here are
// documented limits.
func (tr *trial) withLabels(k key, o object, promise, earlier bundle.Object, i int) object {
	o.Labels = maps.Clone(o.Labels)
	o.PodLabels = maps.Clone(o.PodLabels)
	// OLM applies over these two, and so keeps the labels of a stand-in that is no longer shipped.
	appliedOver := k.Kind == "Service" || strings.HasSuffix(k.Name, ":auth-delegator")
	if appliedOver && earlier.Delivery == bundle.StandIn && promise.Delivery != bundle.StandIn {
		maps.Copy(o.Labels, earlier.Labels)
	}
	// A Role or RoleBinding for any namespace cannot have the labels and the subject that name one.
	if promise.Delivery == bundle.StandIn &&
		strings.HasPrefix(k.Kind, "Role") &&
		slices.Contains(tr.releases[i].flags, "--any-namespace") {
		for _, label := range []string{"olm.owner", "olm.owner.kind", "olm.owner.namespace", "olm.permissions.hash"} {
			delete(o.Labels, label)
		}
		o.Body = strings.Replace(o.Body, fmt.Sprintf(",\n   \"namespace\": %q", tr.namespace), "", 1)
	}
	return o.with(promise)
}

// with returns the object with what a plan promises.
func (o object) with(promise bundle.Object) object {
	o.Labels = labels.Merge(o.Labels, promise.Labels)
	if promise.Pods != nil {
		o.PodLabels = labels.Merge(o.PodLabels, promise.Pods.Labels)
	}
	none := &bundle.ValueSet{}
	o.Annotations = labels.Merge(o.Annotations, stdcmp.Or(promise.Annotations, none).Values)
	o.PodAnnotations = labels.Merge(o.PodAnnotations, stdcmp.Or(promise.PodAnnotations, none).Values)
	o.PullSecrets = labels.Merge(o.PullSecrets, stdcmp.Or(promise.ImagePullSecrets, none).Values)
	return o
}

func (tr *trial) requireOnlyPromisedLabels(i int) {
	tr.t.Helper()
	if err := tr.settle(catchUp, tr.differences(i)); err != nil {
		tr.t.Fatalf("with %s installed:\n%v", tr.csvs[i], err)
	}
	if tr.requireSameAccess() == 0 {
		tr.t.Fatalf("with %s installed, no request is allowed, so the probes show nothing", tr.csvs[i])
	}
}

func (tr *trial) requireSameAccess() (granted int) {
	tr.t.Helper()
	diffs, granted := tr.accessDifferences()
	if len(diffs) > 0 {
		tr.t.Fatal(strings.Join(diffs, "\n"))
	}
	return granted
}

// leftovers finds what the expanded bundle leaves and the plain one does not, once the garbage
// collector is done.
func leftovers(plain, expanded snapshot) (out []string) {
	for k, o := range plain {
		// OLM copies a CSV's wrong apiVersion into references, and those are never collected.
		if slices.ContainsFunc(o.Owners, func(owner string) bool {
			return strings.Contains(owner, " in operators.coreos.com/")
		}) {
			out = append(out, fmt.Sprintf("%s: not collected on the plain cluster", k))
		}
	}
	for k := range expanded {
		if _, ok := plain[k]; !ok {
			out = append(out, fmt.Sprintf("%s: left by the expanded bundle only", k))
		}
	}
	return out
}

func (tr *trial) requireSameLeftovers() {
	tr.t.Helper()
	if err := tr.settle(catchUp, leftovers); err != nil {
		tr.t.Fatalf("after uninstall:\n%v", err)
	}
	tr.requireSameAccess()
}
