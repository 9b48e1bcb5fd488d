package policy

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	admissionv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/olmlabel/olmlabel/bundle"
	"github.com/olmlabel/olmlabel/internal/source"
	"github.com/olmlabel/olmlabel/internal/testutil"
)

// What the expressions do is tested on a real API server, in the e2e module.

func TestOutputIsOfTheAPITypes(t *testing.T) {
	scheme := runtime.NewScheme()
	testutil.Check(t, admissionv1.AddToScheme(scheme))
	testutil.Check(t, admissionv1beta1.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()

	src, err := source.Ref{Name: filepath.Join("..", "..", "testdata", "wiki")}.Open(t.Context(), nil)
	testutil.Check(t, err)
	b, err := src.Load()
	testutil.Check(t, err)
	files, err := src.Files()
	testutil.Check(t, err)
	for _, version := range APIVersions {
		p, err := Compile(b, files, bundle.Options{}, version)
		testutil.Check(t, err)
		text, err := Marshal([]*Policy{p}, "yaml")
		testutil.Check(t, err)
		docs := strings.Split(text, "---\n")[1:]
		if len(docs) != 4 {
			t.Errorf("%s: got %d documents, want two policies and their bindings", version, len(docs))
		}
		for _, doc := range docs {
			_, gvk, err := decoder.Decode([]byte(doc), nil, nil)
			if err != nil || gvk.Version != version {
				t.Errorf("%s: got %v: %v", version, gvk, err)
			}
		}
	}
}

func TestWhoseNames(t *testing.T) {
	for _, tt := range []struct{ csv, version, ours, others string }{
		{"shop.v1.0.0", "1.0.0", "shop.v1.0.0 shop.v12.3.4-rc.1", "shop-extra.v1.0.0 shop.v1.2-plugin.v1.0.0 shop.vault.v1.0.0 shop.v2-plugin.v1.0.0 my-shop.v1.0.0 shopxv1.0.0"},
		{"k8s-1.2-tools.v0.1.0", "0.1.0", "k8s-1.2-tools.v0.2.0", "k8s-1.3-other.v0.1.0"},
		{"db.4.1.0-7", "4.1.0+7", "db.4.1.0-7 db.4.2.0", "db.x.4.1.0"},
		{"odd.v1.2-x", "1.2.0", "odd.v1.2-x odd.v1.3", "odd.v1.2-y.v1.0.0"},
		{"plain", "1.0.0", "plain", "plain.v2.0.0 plainer"},
	} {
		pattern := regexp.MustCompile(releaseOf(&bundle.Plan{CSV: tt.csv, Version: tt.version}).pattern())
		for want, names := range map[bool]string{true: tt.ours, false: tt.others} {
			for name := range strings.FieldsSeq(names) {
				if pattern.MatchString(name) != want {
					t.Errorf("%s is a version of %s: got %v", name, tt.csv, !want)
				}
			}
		}
	}
}

func TestWhichLabelsStateAVersion(t *testing.T) {
	r := releaseOf(&bundle.Plan{CSV: "shop.v1.0.0", Version: "1.0.0"})
	for label, want := range map[string][2]bool{
		"app.kubernetes.io/version=1.0.0":  {true, true},
		"version=v1.0.0":                   {true, true},
		"csv=shop.v1.0.0":                  {true, true},
		"since=1.0.0":                      {true, false},
		"app.kubernetes.io/version=11.0.0": {true, false},
		"app.kubernetes.io/version=7":      {true, false},
		"helm.sh/chart=db-3.2.1":           {true, false},
		"app.kubernetes.io/version=stable": {false, false},
		"example.com/schema=1.10":          {false, false},
	} {
		k, v, _ := strings.Cut(label, "=")
		if got := [2]bool{r.binds(k, v), r.follows(k, v)}; got != want {
			t.Errorf("%s: binds and follows are %v, want %v", label, got, want)
		}
	}
}
