package image

import (
	"archive/tar"
	"bytes"
	"io"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// layer spells entries as "name=content", "name->symlink", "name=>hardlink" and "name/".
func layer(t testing.TB, specs ...string) v1.Layer {
	t.Helper()
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for _, spec := range specs {
		h := tar.Header{Name: spec, Typeflag: tar.TypeDir, Mode: 0o755}
		content := ""
		if name, target, ok := strings.Cut(spec, "->"); ok {
			h = tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		} else if name, target, ok := strings.Cut(spec, "=>"); ok {
			h = tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
		} else if name, text, ok := strings.Cut(spec, "="); ok {
			h = tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o664, Size: int64(len(text))}
			content = text
		}
		testutil.Check(t, w.WriteHeader(&h))
		_, err := io.WriteString(w, content)
		testutil.Check(t, err)
	}
	testutil.Check(t, w.Close())
	l, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(buf.Bytes())), nil
	})
	testutil.Check(t, err)
	return l
}

var bundleLabels = map[string]string{manifest.PackageKey: "shop", "vendor": "Example"}

func imageOf(t testing.TB, labels map[string]string, layers ...v1.Layer) v1.Image {
	t.Helper()
	img, err := mutate.AppendLayers(empty.Image, layers...)
	testutil.Check(t, err)
	img, err = mutate.Config(img, v1.Config{Labels: labels})
	testutil.Check(t, err)
	return img
}

// roundTrip pushes an image to a new registry, and pulls it again.
func roundTrip(t *testing.T, built Built) (*Bundle, error) {
	t.Helper()
	client := &Client{}
	l := Location(Docker + testutil.NewRegistry(t, httptest.NewServer).Host + "/bundle:v1")
	_, err := client.Push(t.Context(), l, built)
	testutil.Check(t, err)
	return client.Pull(t.Context(), l)
}

func requireFiles(t *testing.T, b *Bundle, want ...string) {
	t.Helper()
	var got []string
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		got = append(got, name+"="+string(b.Files[name].Data))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "fix: ") {
		t.Errorf("want an error with %q and a fix, got %v", want, err)
	}
}

func TestLayersLinksAndLabelsSurvive(t *testing.T) {
	b, err := roundTrip(t, imageOf(t, bundleLabels,
		layer(t, "./manifests/", "./manifests/old=1", "metadata/gone=1", "metadata/kept=1", "dir/a=1",
			"was-dir/a=1", "LICENSE=free"),
		layer(t, "/manifests/new=2", "manifests/.wh..wh..opq=", "metadata/.wh.gone=", ".wh.dir=", "was-dir=2"),
		layer(t, "manifests/soft->../LICENSE", "manifests/hard=>manifests/new", "manifests/abs->/metadata/kept",
			"etc/mtab->/proc/mounts"),
	))
	testutil.Check(t, err)
	requireFiles(t, b, "LICENSE=free", "manifests/abs=1", "manifests/hard=2", "manifests/new=2", "manifests/soft=free",
		"metadata/kept=1", "was-dir=2")

	built, err := b.Build(map[string][]byte{
		"manifests/soft":  []byte("own"),
		"manifests/new":   nil,
		"manifests/added": []byte("3"),
	})
	testutil.Check(t, err)
	b, err = roundTrip(t, built)
	testutil.Check(t, err)
	requireFiles(t, b, "LICENSE=free", "manifests/abs=1", "manifests/added=3", "manifests/hard=2", "manifests/soft=own",
		"metadata/kept=1", "was-dir=2")
	v := b.variants[0]
	if !maps.Equal(v.config.Config.Labels, bundleLabels) ||
		v.entries["etc/mtab"].header.Linkname != "/proc/mounts" ||
		b.Files["LICENSE"].Mode != 0o664 {
		t.Errorf("lost a label, a link or a mode: %+v", v)
	}
}

func TestBadImages(t *testing.T) {
	for want, img := range map[string]v1.Image{
		"not a bundle image": imageOf(t, nil, layer(t, "bin/sh=")),
		"this is a catalog": imageOf(t,
			map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}),
		"points outside":           imageOf(t, bundleLabels, layer(t, "manifests/../../x=1")),
		"manifests/a: this is":     imageOf(t, bundleLabels, layer(t, "manifests/a->../../etc/passwd")),
		"manifests/loop: this is":  imageOf(t, bundleLabels, layer(t, "manifests/loop->loop")),
		"manifests: this is":       imageOf(t, bundleLabels, layer(t, "manifests->/etc")),
		"no file of the image":     imageOf(t, bundleLabels, layer(t, "manifests/a=>/etc/passwd")),
		"over the limit of 32 MiB": imageOf(t, bundleLabels, layer(t, "big="+strings.Repeat("0", tree.MaxFileSize+1))),
	} {
		_, err := roundTrip(t, img)
		requireError(t, err, want)
	}
}

func TestIndex(t *testing.T) {
	index := func(second string) v1.ImageIndex {
		on := func(os, arch string, img v1.Image) mutate.IndexAddendum {
			return mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: os, Architecture: arch}}}
		}
		return mutate.AppendManifests(empty.Index,
			on("linux", "arm64", imageOf(t, bundleLabels, layer(t, "manifests/a=1", "arch=arm"))),
			on("linux", "s390x", imageOf(t, bundleLabels, layer(t, second, "arch=z"))),
			on("unknown", "unknown", imageOf(t, nil)))
	}
	_, err := roundTrip(t, index("manifests/a=2"))
	requireError(t, err, "hold different bundles")

	b, err := roundTrip(t, index("manifests/a=1"))
	testutil.Check(t, err)
	built, err := b.Build(map[string][]byte{"manifests/a": []byte("new")})
	testutil.Check(t, err)
	b, err = roundTrip(t, built)
	testutil.Check(t, err)
	requireFiles(t, b, "arch=arm", "manifests/a=new")
	if len(b.index.Manifests) != 2 ||
		b.variants[1].platform.Architecture != "s390x" ||
		string(b.variants[1].entries["arch"].data) != "z" {
		t.Errorf("got %+v", b.index)
	}
}

func TestFolderGivesOnlyTheBundle(t *testing.T) {
	annotations := "annotations: {" + manifest.PackageKey + ": shop, " + "operators.operatorframework.io.test.config.v1" +
		": tests/scorecard/}"
	folder, err := tree.Read("b", fstest.MapFS{
		"manifests/a":                 {},
		"metadata/annotations.yaml":   {Data: []byte(annotations)},
		"tests/scorecard/config.yaml": {},
		"secret.env":                  {},
		"manifests/.swp":              {},
	})
	testutil.Check(t, err)
	b, err := FromFolder(folder, manifest.Annotations(folder.Files))
	testutil.Check(t, err)
	built, err := b.Build(nil)
	testutil.Check(t, err)
	b, err = roundTrip(t, built)
	testutil.Check(t, err)
	requireFiles(t, b, "manifests/a=", "metadata/annotations.yaml="+annotations, "tests/scorecard/config.yaml=")
}
