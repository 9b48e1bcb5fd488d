package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

func manifestsOf(t *testing.T, args ...string) (objects []*unstructured.Unstructured) {
	stdout, err := exec.CommandContext(t.Context(),
		"olmlabel", append([]string{"plan", "-o", "manifests"}, args...)...).Output()
	testutil.Check(t, err)
	for _, text := range yamledit.Split(stdout) {
		u := &unstructured.Unstructured{}
		testutil.Check(t, yaml.Unmarshal(text, u))
		objects = append(objects, u)
	}
	return objects
}

func TestManifestsHaveTheLabelsThatTheBundleDelivers(t *testing.T) {
	dir := testutil.Lamp().With("{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: hunter-2}}").
		Write(t, t.TempDir())
	labelled := func(args ...string) (kinds []string) {
		for _, u := range manifestsOf(t, append(args, "--label=team=a", dir)...) {
			testutil.Matches(t, u.GetName(), "^(|shop|kube-system)$", u.GetNamespace())
			testutil.Same(t, "a placeholder or a secret", false, regexp.MustCompile("<[hnt]|hunter").MatchString(fmt.Sprint(u)))
			if u.GetLabels()["team"] == "a" {
				kinds = append(kinds, u.GetKind())
			}
		}
		return sets.List(sets.New(kinds...))
	}
	edited := []string{"ClusterServiceVersion", "CustomResourceDefinition", "Deployment", "Secret"}
	testutil.Same(t, "without a pin", edited, labelled("--edit-only", "--install-namespace=shop"))
	testutil.Same(t, "with one", true, sets.New(labelled("--namespace=shop")...).HasAll("ClusterRole", "Role", "Service"))
}

// recording is what a real OLM has made of a public bundle.
type recording struct {
	Bundle, InstallMode, Namespace, CertProvider string
	TargetNamespaces                             []string
	Objects                                      []recordedObject
}

type recordedObject struct {
	Kind, Namespace, Name, GenerateName string
	Rules                               []rbacv1.PolicyRule
	RoleRef                             rbacv1.RoleRef
	Subjects                            []rbacv1.Subject
}

func (o recordedObject) String() string {
	for i := range o.Subjects {
		o.Subjects[i].APIGroup = "" // the API server fills it in
	}
	return fmt.Sprintln(o.Kind, o.Namespace, cmp.Or(o.GenerateName, o.Name), o.Rules, o.RoleRef.Kind, o.RoleRef.Name,
		o.Subjects)
}

func TestManifestsAreWhatTheRealOLMsMade(t *testing.T) {
	root, _ := testutil.PublicBundles(t)
	for olm, folder := range map[string]string{"v0": "recorded", "v1": "recorded-v1"} {
		for name, text := range testutil.ReadTree(t, filepath.Join(os.Getenv("OLMLABEL_SHARED"), folder)) {
			var r recording
			testutil.Check(t, json.Unmarshal([]byte(text), &r))
			if len(r.Objects) == 0 { // OLM v1 refuses the bundle
				continue
			}
			mode := r.InstallMode
			if mode == "SingleNamespace" || mode == "MultiNamespace" {
				mode += "=" + strings.Join(r.TargetNamespaces, ",")
			}
			args := []string{"--olm=" + olm, "--install-mode=" + mode, "--install-namespace=" + r.Namespace}
			if r.CertProvider != "" {
				args = append(args, "--cert-provider="+r.CertProvider)
			}
			recordedKinds := sets.New[string]()
			want := sets.New[string]()
			for _, o := range r.Objects {
				recordedKinds.Insert(o.Kind)
				want.Insert(o.String())
			}
			got := sets.New[string]()
			for _, u := range manifestsOf(t, append(args, filepath.Join(root, r.Bundle))...) {
				o := recordedObject{Namespace: u.GetNamespace(), Name: u.GetName(), GenerateName: u.GetGenerateName()}
				data, _ := u.MarshalJSON()
				testutil.Check(t, json.Unmarshal(data, &o))
				if recordedKinds.Has(o.Kind) {
					got.Insert(o.String())
				}
			}
			testutil.Same(t, folder+"/"+name, sets.List(want.Difference(got)), sets.List(got.Difference(want)))
		}
	}
}
