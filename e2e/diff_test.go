package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	authv1 "k8s.io/api/authorization/v1"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/upgrade/access"
)

// Each right that diff calls gained or lost must flip in the API server's answers, and no other answer may.
func TestDiffAgreesWithTheAuthorizer(t *testing.T) {
	if !*v0Upgrades {
		t.Skip(`each upgrade takes a minute; run "make e2e-upgrades"`)
	}
	t.Parallel()
	for i, c := range testutil.AccessChanges(t) {
		for side, olm := range []string{"v0", "v1"} {
			t.Run(c.Name+" on "+olm, func(t *testing.T) {
				t.Parallel()
				name := fmt.Sprintf("sar%d%s", i, olm)
				was := newRelease(t, c.Old.Replacing(t, "lamp", name))
				now := newRelease(t, c.New.Replacing(t, "lamp", name, "1.0.0", "2.0.0"))
				var install func(int)
				if olm == "v0" {
					tr := newTrialOn(t, name, name, "AllNamespaces", side)
					tr.subscribe(was, now)
					install = tr.install
				} else {
					tr := newExtensionTrial(t, name, "AllNamespaces", side)
					tr.offer(was, now)
					install = tr.install
				}
				q := newQuestions(t, started[side], name)
				install(0)
				before := q.settled()
				install(1)
				out, _, _ := tryProgram(t, *olmlabel, "diff", "-ojson", "--olm="+olm, "--namespace="+name, was.dirs[plain],
					now.dirs[plain])
				var report struct{ Access []access.Right }
				testutil.Check(t, json.Unmarshal(out, &report))
				q.requireAsReported(before, report.Access)
			})
		}
	}
}

// questions holds every combination of a few subjects, verbs and resources, each asked about the whole cluster.
type questions struct {
	t *testing.T
	c *cluster.Cluster
	// users holds the user that stands for each of diff's subjects.
	users  map[string]string
	probes []probe
}

func newQuestions(t *testing.T, c *cluster.Cluster, name string) *questions {
	q := &questions{t: t, c: c, users: map[string]string{
		"ServiceAccount " + name:       "system:serviceaccount:" + name + ":" + name,
		"ServiceAccount other/" + name: "system:serviceaccount:other:" + name,
		"ClusterRole view":             "viewer-" + name,
	}}
	// Kubernetes' controllers make the roles view, edit and admin, which this binding refers to.
	applyObject(t, c, parse(t, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
		metadata: {name: viewer-%s, labels: {%s: "true"}}, roleRef: {kind: ClusterRole, name: view},
		subjects: [{kind: User, name: viewer-%[1]s}]}`, name, scaffoldingLabel)))
	resources := map[string]string{
		"nodes": "", "secrets": "", "namespaces": "", "leases": "coordination.k8s.io", "dimmers": name + ".example.com",
	}
	for _, user := range q.users {
		for resource, group := range resources {
			for _, verb := range []string{"get", "list", "watch", "delete"} {
				q.probes = append(q.probes,
					probe{user: user, resource: authv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource}})
			}
		}
	}
	return q
}

func (q *questions) ask() map[probe]bool {
	answers := map[probe]bool{}
	for _, p := range q.probes {
		answer, err := allowed(q.t.Context(), q.c, p)
		testutil.Check(q.t, err)
		answers[p] = answer
	}
	return answers
}

// settled waits until the controllers that aggregate and copy roles have had their turn.
func (q *questions) settled() map[probe]bool {
	for answers := q.ask(); ; {
		time.Sleep(3 * time.Second)
		again := q.ask()
		if maps.Equal(answers, again) {
			return again
		}
		answers = again
	}
}

func (q *questions) requireAsReported(before map[probe]bool, rights []access.Right) {
	want := maps.Clone(before)
	for _, r := range rights {
		for _, verb := range r.Verbs {
			p := probe{user: q.users[r.Subject],
				resource: authv1.ResourceAttributes{Verb: verb, Group: r.APIGroup, Resource: r.Resource}}
			testutil.Same(q.t, fmt.Sprint(r.Change, " ", p, " is asked, and was allowed"),
				[]bool{true, r.Change != access.Gained}, []bool{slices.Contains(q.probes, p), before[p]})
			want[p] = r.Change != access.Lost
		}
	}
	testutil.Same(q.t, "the report has a right", true, len(rights) > 0)
	testutil.Check(q.t, cluster.Eventually(q.t.Context(), time.Minute, func() error {
		var wrong []string
		for p, answer := range q.settled() {
			if answer != want[p] {
				wrong = append(wrong, fmt.Sprintf("%s: %v", p, answer))
			}
		}
		if len(wrong) > 0 {
			return fmt.Errorf("the API server answers otherwise than %+v:\n%s", rights, strings.Join(wrong, "\n"))
		}
		return nil
	}))
}
