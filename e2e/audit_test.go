package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/report"
)

func (f *fleet) audit() {
	f.requireListIsTheCluster()
	f.requireLeastAccess()
	f.requireLeftoversReached()
}

func (f *fleet) list(args ...string) []report.Row {
	var out struct{ Objects []report.Row }
	testutil.Check(f.t, json.Unmarshal(f.run(0, "", append(args, "--all", "--list", "-o", "json")...), &out))
	return out.Objects
}

// requireListIsTheCluster compares --list with all that has a package's name in its own.
func (f *fleet) requireListIsTheCluster() {
	listed := map[key]string{}
	for _, row := range f.list() {
		listed[key{row.Kind, row.Namespace, row.Name}] = row.Operator
	}
	for pkg, tr := range map[string]*trial{"store": f.store, "right": f.right, "xtend": f.extension.trial} {
		for _, u := range tr.objects(plain) {
			if got := listed[key{u.GetKind(), u.GetNamespace(), u.GetName()}]; got != pkg {
				f.t.Errorf("%s is of %s, and the list says %q", keyOf(u), pkg, got)
			}
		}
	}
}

// grant applies what --print-rbac prints, after an edit of its rules. It returns the flag that acts as that account.
func (f *fleet) grant(edit func([]rbacv1.PolicyRule) []rbacv1.PolicyRule, args ...string) string {
	t := f.t
	documents := strings.Split(string(f.run(0, "Secret", append(args, "--print-rbac")...)), "---\n")
	var role rbacv1.ClusterRole
	testutil.Check(t, yaml.Unmarshal([]byte(documents[3]), &role))
	role.Rules = edit(role.Rules)
	edited, err := yaml.Marshal(role)
	testutil.Check(t, err)
	applyObject(t, f.c, parse(t, string(edited)))
	applyObject(t, f.c, parse(t, documents[4]))
	time.Sleep(time.Second) // the authorizer has a cache

	account := parse(t, documents[2])
	config, err := clientcmd.LoadFromFile(f.c.Kubeconfig())
	testutil.Check(t, err)
	config.AuthInfos["e2e"].Impersonate = "system:serviceaccount:" + account.GetNamespace() + ":" + account.GetName()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	testutil.Check(t, clientcmd.WriteToFile(*config, file))
	return "--kubeconfig=" + file
}

func (f *fleet) requireLeastAccess() {
	whole := func(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule { return rules }
	args := f.cronJobArgs()
	asAdmin := f.run(1, "", args...) // one operator has a policy of its own, with another value
	withoutSecrets := f.run(1, "Secrets were not checked", append(args, f.grant(whole, args...))...)
	testutil.Same(f.t, "errors without Secrets", false, strings.Contains(string(withoutSecrets), "cannot-run"))
	reader := f.grant(whole, append(args, "--secrets")...)
	testutil.Same(f.t, "the report of the CronJob's account", string(asAdmin),
		string(f.run(1, "", append(args, reader)...)))

	fix := []string{"--package=store,xtend", "--fix", "--label=by-hand=1"}
	f.run(2, `you may not patch the kind \w+ of the API group`, append(fix, reader)...)
	patcher := f.grant(func(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
		return slices.DeleteFunc(rules, func(r rbacv1.PolicyRule) bool { return slices.Contains(r.Verbs, "escalate") })
	}, fix...)
	f.run(2, `escalation prevention refuses the patch`, append(fix, patcher)...)
	f.run(0, `no applied policy gives .* by-hand`, append(fix, f.grant(whole, fix...))...)
}

// cronJobArgs has the API server check the example, and returns the flags that it runs verify with.
func (f *fleet) cronJobArgs() []string {
	var job batchv1.CronJob
	data, err := os.ReadFile(filepath.Join("..", "examples", "verify-cronjob.yaml"))
	testutil.Check(f.t, errors.Join(err, yaml.UnmarshalStrict(data, &job)))
	testutil.Check(f.t, f.c.CreateNamespace(f.t.Context(), job.Namespace))
	_, err = f.c.Kube.BatchV1().CronJobs(job.Namespace).Create(f.t.Context(), &job, dryRun)
	testutil.Check(f.t, err)
	pod := job.Spec.JobTemplate.Spec.Template.Spec
	f.run(0, "name: "+pod.ServiceAccountName+"\n *namespace: "+job.Namespace, "--print-rbac")
	return slices.DeleteFunc(pod.Containers[0].Args[1:], func(arg string) bool {
		return strings.HasPrefix(arg, "--config")
	})
}

func (f *fleet) requireLeftoversReached() {
	t := f.t
	f.grow.uninstall()
	f.grow.requireIdle()
	var left []string
	for _, row := range f.list() {
		if row.LeftBehind && row.Operator == "grow" {
			left = append(left, row.Name)
		}
	}
	for _, name := range []string{"shades.grow.example.com", "shades.grow.example.com-v1-admin", "grow-viewer"} {
		if !slices.Contains(left, name) {
			t.Errorf("%s is not among what was left behind: %v", name, left)
		}
	}

	policies := f.c.Client("admissionregistration.k8s.io/"+policyVersion(), "MutatingAdmissionPolicy", "")
	if *liveKyverno != "" {
		policies = f.c.Client("policies.kyverno.io/v1", "MutatingPolicy", "")
	}
	testutil.Check(t, policies.DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	awaitLabels(t, f.c, ownedBy("any.v1.0.0"), func(got map[string]string) bool { return got[teamKey] == "" })
	before := len(f.c.Objects())
	f.config = filepath.Join(testutil.Tree{"c.yaml": "formatVersion: 1\nspread: none\n"}.Write(t, t.TempDir()), "c.yaml")
	f.run(0, `removed `+teamKey+` from CustomResourceDefinition shades.grow`, "--all", "--verbose", "--remove="+teamKey)
	f.store.requireIdle()
	for _, u := range f.c.Objects() {
		if u.GetLabels()[teamKey] != "" && !isScaffolding(u) {
			t.Errorf("%s still has %s", keyOf(u), teamKey)
		}
	}
	testutil.Same(t, "no object is deleted", before, len(f.c.Objects()))
}

func policyVersion() string {
	if programs().NeedsPolicyGate() {
		return "v1beta1"
	}
	return "v1"
}
